"""Holds the state of some shards' companies in memory, and commits what each batch changes of it.

Whoever made a shard's last commit owns it. A commit names the fence that its writer last saw, and holds only if the
fence is still there. So there is no lease to wait out after a crash, and a writer that wakes from a pause can do no
harm: it learns from the shard's journal what has changed, reads that again, and goes on.

A commit adds a company's rows to its tail, and only a checkpoint writes the sums and samples that they change.
"""

import secrets
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial

from tickerstorm.choices import Choices
from tickerstorm.commit.access import StoreAccess
from tickerstorm.commit.company import CELLS_OF_AN_HOUR
from tickerstorm.commit.context import CommitContext
from tickerstorm.commit.held import HeldCompanies
from tickerstorm.errors import StoreRolledBack
from tickerstorm.index import segments
from tickerstorm.signals.baseline import KEPT_H
from tickerstorm.signals.company_record import company_record_in, digest
from tickerstorm.signals.coverage import Coverage
from tickerstorm.signals.rules import rules_for
from tickerstorm.state.keys import SHARDS, key_of, shard_of
from tickerstorm.state.records import Commit, Fence, Header, JournalEntry
from tickerstorm.state.rows import Entry
from tickerstorm.times import HOUR_MS

CHECKPOINTS_AT_A_TIME = 64
"""While posts keep coming, each refresh ends this many tails, the oldest first."""

_ROLLED_BACK = "has lost commits that it had confirmed, as it can in a failover or a restart"


class Owner:
    """For one thread. Any call can be repeated, here or in another process, and changes nothing twice."""

    def __init__(self, access: StoreAccess) -> None:
        self._access = access
        self._store = access.store
        settings = access.settings
        self._followed: Choices | None = None
        self._held = HeldCompanies(access.store, settings.max_rows)
        self._epoch = ""
        self._fences: dict[int, Fence] = {}
        self._sure: set[int] = set()
        """The shards in which this writer's last commit held."""
        self._coverage, self._coverage_is = Coverage([]), (0, -1)
        self._tails: dict[str, None] = {}
        """The companies that may have a tail, the oldest first."""
        self._surveyed: set[int] = set()
        """The shards of which `_tails` has every such company, whoever wrote it."""
        self._is_busy = False
        """Whether a post has come since the last refresh."""

    def commit(self, entries: Mapping[str, Sequence[Entry]]) -> None:
        """Commits each company's rows with its figures, update, alerts and events."""
        waiting = {
            company: dict(sorted({key_of(e.row.time_ms, e.row.post_id): e for e in own}.items()))
            for company, own in entries.items()
            if own
        }
        while waiting:
            self._is_busy = True
            with self._minding_losses():
                self._round(waiting)
        self._held.grown_by(sum(map(len, entries.values())))

    def refresh(self, shards: Collection[int] = range(SHARDS)) -> None:
        """Publishes what no post has: every company in a new epoch, and a `buzz` that a late hour has changed.

        It also makes some checkpoints, or all that are due if no post has come since the last call.
        """
        most, self._is_busy = CHECKPOINTS_AT_A_TIME if self._is_busy else None, False
        while True:
            with self._minding_losses():
                header = self._catch_up(shards)
                if self._refresh(shards, header):
                    return self._end_tails(shards, most, header)

    def checkpoint(self, shards: Collection[int] = range(SHARDS)) -> None:
        """Ends every tail in these shards."""
        with self._minding_losses():
            self._end_tails(shards, None, self._catch_up(shards))

    def _end_tails(self, shards: Collection[int], most: int | None, header: Header) -> None:
        """The oldest go first. One that another writer changes meanwhile is left for next time."""
        self._survey(set(shards) - self._surveyed)
        due = [company for company in self._tails if shard_of(company) in shards][:most]
        size = max(1, min(self._store.writes_per_commit // CELLS_OF_AN_HOUR, CHECKPOINTS_AT_A_TIME))
        for start in range(0, len(due), size):
            self._checkpoint(due[start : start + size], header)

    def _follow(self, choices: Choices) -> None:
        self._followed = choices
        self._name_of = cache(choices.registry.name)
        self._rules_for = cache(partial(rules_for, rules=choices.rules, watchlist=frozenset(choices.watchlist)))

    def _survey(self, shards: set[int]) -> None:
        if shards:
            records = self._store.company_records(
                [company for company in self._store.companies() if shard_of(company) in shards]
            )
            self._tails |= {company: None for company, record in records.items() if company_record_in(record).tail}
            self._surveyed |= shards

    def _checkpoint(self, companies: Sequence[str], header: Header) -> None:
        self._held.load(companies)
        commits: dict[int, Commit] = {}
        with self._drafting(companies):
            for company in companies:
                if self._held[company].record.tail:
                    shard = shard_of(company)
                    commit = commits.get(shard) or commits.setdefault(shard, self._draft(shard, header))
                    self._held[company].checkpoint(header.rows_from_ms, commit)
                else:
                    del self._tails[company]
            self._send(list(commits.values()))

    def _round(self, waiting: dict[str, dict[bytes, Entry]]) -> None:
        """Makes one commit for each shard, and takes what has been committed out of `waiting`."""
        shards: dict[int, list[str]] = defaultdict(list)
        for company in waiting:
            shards[shard_of(company)].append(company)
        # A commit checks its own fence, so one that is known need not be read first.
        unsure = shards.keys() - self._sure
        header = self._catch_up(shards, unsure)
        self._held.load(waiting)
        first_ms = min([next(iter(own.values())).row.time_ms for own in waiting.values() if own], default=0)
        context = self._context(header, waiting, first_ms)
        left: dict[str, dict[bytes, Entry]] = {}
        commits = []
        with self._drafting(left):
            for shard, companies in shards.items():
                commit = self._draft(shard, header)
                for company in companies:
                    if (room := self._store.writes_per_commit - len(commit.writes) - len(commit.updates)) > 0:
                        left[company] = waiting[company].copy()
                        self._held[company].take(left[company], context, commit, room)
                commits.append(commit)
            moved = {*self._send([commit for commit in commits if commit.company_records])}
        # Rows that seemed to be stored already are so only if the fence has stayed.
        if unchecked := {commit.shard for commit in commits if not commit.company_records} - unsure:
            self._sure -= unchecked
            moved |= unchecked
        for company, own in left.items():
            if shard_of(company) not in moved:
                waiting[company] = own
                if not own and not self._held[company].record.unsettled:
                    del waiting[company]

    def _refresh(self, shards: Collection[int], header: Header) -> bool:
        due = {
            shard: fence.epoch != header.epoch
            for shard in shards
            if (fence := self._fences[shard]).offset
            and (fence.epoch, fence.revision) != (header.epoch, header.revision)
        }
        if not due:
            return True
        companies = [company for company in self._store.companies() if shard_of(company) in due]
        self._held.load(companies)
        context = self._context(header, companies, header.newest_ms)
        for shard, is_new_epoch in due.items():
            own = [company for company in companies if shard_of(company) == shard]
            size = min(len(own) + 1, self._store.writes_per_commit)
            for start in range(0, len(own) + 1, size):
                some = own[start : start + size]
                commit = self._draft(shard, header, is_last=start + size > len(own))
                with self._drafting(some):
                    for company in some:
                        self._held[company].refresh(context, commit, always=is_new_epoch)
                    if self._send([commit]):
                        return False
        return True

    def _draft(self, shard: int, header: Header, is_last: bool = False) -> Commit:
        """An empty commit. Only the last of a refresh, or a shard's first, says that the shard is up to date."""
        after = self._fences[shard]
        current = is_last or not after.offset
        settled = (header.epoch, header.revision) if current else (after.epoch, after.revision)
        fence = Fence(after.offset + 1, secrets.token_hex(4), *settled)
        return Commit(shard, header.epoch, after, JournalEntry(fence, {}))

    def _send(self, commits: Sequence[Commit]) -> Collection[int]:
        for commit in commits:
            segments.finish(self._store, commit)
        self._sure -= {commit.shard for commit in commits}
        moved = self._store.commit(commits) if commits else ()
        for commit in commits:
            if commit.shard in moved:
                self._held.forget(commit.company_records)
            else:
                self._fences[commit.shard] = commit.entry.fence
                self._sure.add(commit.shard)
                for company in commit.company_records:
                    if self._held[company].record.tail:
                        self._tails[company] = None
                    else:
                        self._tails.pop(company, None)
        return moved

    @contextmanager
    def _drafting(self, companies: Iterable[str]) -> Iterator[None]:
        """State that is ahead of the store must not outlive a commit that failed."""
        try:
            yield
        except BaseException:
            self._held.forget(companies)
            raise

    @contextmanager
    def _minding_losses(self) -> Iterator[None]:
        try:
            yield
        except StoreRolledBack:
            self._access.lost_data(self._epoch, _ROLLED_BACK)

    def _catch_up(self, shards: Collection[int], only: Collection[int] | None = None) -> Header:
        """Lets go of what other writers have changed since this one last looked. Within an epoch, `only` will do."""
        header = self._access.header()
        if header.epoch != self._epoch:
            self._epoch, self._fences, self._coverage_is = header.epoch, {}, (0, -1)
            self._held.forget_shards(range(SHARDS))
            self._surveyed, self._sure = set(), set()
        elif only is not None:
            shards = only
        for shard, fence in self._store.fences(shards, header.epoch).items() if shards else ():
            known = self._fences.get(shard, fence)
            if known != fence:
                journal = self._store.journal(shard)
                seen = {entry.fence.offset: entry.fence for entry in journal}
                if fence.offset <= known.offset or seen.get(known.offset, known) != known:
                    raise StoreRolledBack(_ROLLED_BACK)
                if known.offset + 1 in seen:
                    for entry in journal:
                        if entry.fence.offset > known.offset:
                            self._held.note(entry)
                            self._tails |= dict.fromkeys(entry.changed_from_ms)
                else:
                    self._held.forget_shards([shard])
                    self._surveyed.discard(shard)
            self._fences[shard] = fence
        return header

    def _context(self, header: Header, companies: Iterable[str], first_ms: int) -> CommitContext:
        records = [self._held[company].record for company in companies]
        first_hour = min([first_ms, *(record.counted_ms for record in records if record.counted)]) // HOUR_MS - KEPT_H
        if first_hour < self._coverage_is[0] or header.hours != self._coverage_is[1]:
            self._coverage, self._coverage_is = Coverage(self._store.observed(first_hour)), (first_hour, header.hours)
        if (choices := self._access.choices.get()) is not self._followed:
            self._follow(choices)
        access = self._access
        return CommitContext(
            access.settings,
            digest(access.scorer),
            access.mode,
            header.epoch,
            self._coverage,
            self._held.company_rows,
            self._name_of,
            self._rules_for,
            header.rows_from_ms,
            self._store.keep_texts,
            time.time_ns() // 1_000_000,
        )
