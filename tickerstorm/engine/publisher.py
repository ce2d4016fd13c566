"""Puts scored batches into a store: `admit` once for a batch, then `publish` for its companies, in any grouping."""

import logging
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

import msgspec

from tickerstorm.companies import load_registry, load_watchlist
from tickerstorm.engine.steps import DEAD_LETTER, Scored, ScoredBatch
from tickerstorm.records import Mode
from tickerstorm.settings import AlertRule, Settings
from tickerstorm.signals.figures import Coverage
from tickerstorm.signals.head import KEPT_H
from tickerstorm.signals.ledger import Context, Ledger, first_days
from tickerstorm.state import Claim, Entry, Header, Key
from tickerstorm.store import Store
from tickerstorm.times import DAY_MS, HOUR_MS, to_ms

log = logging.getLogger(__name__)

Entries = dict[str, list[Entry]]
"""Each company's rows of one batch."""

SCORED, MALFORMED = "scored", "malformed"
"""With `DEAD_LETTER`, the fates of an input. Any other is a reason for dropping it."""


def scorer_of(settings: Settings, model_version: str) -> str:
    """Names all that makes one run's scores differ from another's."""
    weights = f"{settings.sentiment_weight:g}/{settings.retweet_weight:g}/{settings.follower_weight:g}"
    return (
        f"{model_version}, weights {weights}, {settings.typical_followers} typical followers, "
        f"half-life {settings.half_life_s} s, spam weights {'on' if settings.spam_weights else 'off'}"
    )


class Publisher:
    """Holds no state of its own: any call can be repeated, here or in another process, and changes nothing twice."""

    def __init__(self, store: Store, settings: Settings, mode: Mode, model_version: str) -> None:
        self.store = store
        self.settings = settings
        self.mode = mode
        self.scorer = scorer_of(settings, model_version)
        registry = load_registry(settings)
        self._name_of = cache(registry.name)
        watched = {company.id for company in load_watchlist(settings).values()}
        self._rules = [
            (rule, {registry.resolve(entry).id for entry in rule.companies} or watched) for rule in settings.alerts
        ]
        self._begun = False

    def header(self) -> Header:
        """The store's header. The first call claims the store for this run, as does one that finds it emptied."""
        header = self.store.header() if self._begun else None
        if header is None:
            header = self.store.begin(self.mode, self.scorer, self.settings.take_store)
            self._begun = True
        return header

    def admit(self, batch_id: str, batch: ScoredBatch) -> tuple[Entries, dict[str, int]]:
        """Settles the fate of each input, and counts it. Gives the rows to publish, and those counts.

        `batch_id` is the same for every attempt at a batch, and differs between all batches, also across restarts.
        """
        tally, store = batch.tally, self.store
        first_day = self.header().first_day
        if tally.hours:
            store.observe(tally.hours, tally.newest_ms)
        if tally.deleted:
            store.delete_texts(tally.deleted)
        fates = Counter({**tally.dropped, "deletion": len(tally.deleted), DEAD_LETTER: len(tally.dead)})

        posts: dict[str, tuple[Scored, Claim]] = {}
        for post in batch.posts:
            row = next(iter(post.entries.values())).row
            if row.post_id in posts:
                fates["duplicate"] += 1
            elif row.time_ms // DAY_MS < first_day:
                fates["too-late"] += 1
            else:
                version = f"{row.time_ms} {post.checksum} {batch_id}"
                claim = Claim(row.post_id, row.time_ms // DAY_MS, version, row.original_id or row.post_id, post.text)
                posts[row.post_id] = post, claim
        known = store.claim([claim for _, claim in posts.values()], self.settings.text_retention_s) if posts else {}

        entries: Entries = defaultdict(list)
        for post_id, (post, _) in posts.items():
            fate = SCORED
            if post_id in known:
                time_ms, checksum, claimed_by = known[post_id].split(" ", 2)
                fate = SCORED if claimed_by == batch_id else "duplicate"
                # The same text goes on, since whoever claimed it may have died before committing its rows.
                same = int(checksum) == post.checksum
                for entry in post.entries.values():
                    entry.row.time_ms = int(time_ms)
            if post_id not in known or same:
                for company, entry in post.entries.items():
                    entries[company].append(entry)
            fates[fate] += 1

        counts = dict(+fates)
        if counts and store.once(batch_id, counts, [("dead-letters", msgspec.json.encode(d)) for d in tally.dead]):
            for dead in tally.dead[:3]:
                log.warning("The post %s made the %s step fail, and was set aside: %s", dead.id, dead.step, dead.reason)
        return entries, counts

    def publish(self, entries: Mapping[str, Sequence[Entry]], since_hour: int | None = None) -> None:
        """Commits each company's rows, starting over for a company that another writer got to first.

        A company with no rows has its figures worked out again. Its newest post must not be before `since_hour`.
        """
        if since_hour is None:
            since_hour = min([e.row.time_ms for rows in entries.values() for e in rows], default=0) // HOUR_MS
        companies = list(entries)
        while companies:
            context = self._context(since_hour)
            heads = self.store.heads(companies)
            ledgers = [
                Ledger(context, company, heads.get(company), _in_time(entries[company], context.header))
                for company in companies
            ]
            fetched: dict[Key, bytes | None] = dict.fromkeys(key for ledger in ledgers for key in ledger.wanted())
            if fetched:
                fetched.update(self.store.cells(list(fetched)))
            commits = [commit for ledger in ledgers if (commit := ledger.draft(self.store, fetched))]
            companies = self.store.commit(context.header, commits) if commits else []

    def tidy(self) -> None:
        """Keeps the store within its bounds, and brings figures up to date with hours that were read late."""
        store, header = self.store, self.header()
        if header.unsettled_hour is not None:
            since_hour = header.unsettled_hour
            self.publish({u.company: [] for u in store.latest() if to_ms(u.as_of) >= since_hour * HOUR_MS}, since_hour)
            store.settle(header.revision)

        days = sorted(store.rows_per_day().items())
        excess = sum(rows for _, rows in days) - self.settings.max_rows
        first_day = header.first_day
        for day, rows in days[:-1]:
            if excess > 0:
                first_day, excess = max(first_day, day + 1), excess - rows
        if days and days[0][0] < first_day:
            store.fold(first_day)
        for kind, day in first_days(self.settings, msgspec.structs.replace(header, first_day=first_day)).items():
            store.prune(kind, day)
        store.sweep(int(time.time() * 1000) if self.mode == "live" else header.newest_ms)

    def _context(self, since_hour: int) -> Context:
        header = self.header()
        coverage = Coverage(self.store.observed(since_hour - KEPT_H, 2**31))
        kept = first_days(self.settings, header)
        return Context(self.settings, self.scorer, header, coverage, kept, self._name_of, self._rules_for)

    def _rules_for(self, company: str) -> list[AlertRule]:
        return [rule for rule, companies in self._rules if not companies or company in companies]


def _in_time(entries: Sequence[Entry], header: Header) -> Sequence[Entry]:
    """Leaves out rows whose day was folded after their post was admitted."""
    kept = [entry for entry in entries if entry.row.time_ms >= header.first_day * DAY_MS]
    if len(kept) < len(entries):
        log.warning(
            "%d mentions came too late: their day was folded on their way to the store.", len(entries) - len(kept)
        )
    return kept
