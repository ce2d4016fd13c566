"""What a store does. It keeps and compares values; it never works out a figure."""

import heapq
import logging
import secrets
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from operator import attrgetter
from typing import Self

import msgspec

from tickerstorm.errors import StoreDamaged, TickerstormError
from tickerstorm.records import Heartbeat, Mode, Update
from tickerstorm.state.keys import just_after, key_of
from tickerstorm.state.records import (
    FATES,
    FORMAT,
    Cell,
    Claim,
    ClaimRequest,
    Commit,
    Fence,
    Header,
    JournalEntry,
    KeptText,
    Span,
    Stream,
    Write,
    decoded,
)
from tickerstorm.store.format1 import Format1
from tickerstorm.store.migration import MIGRATING, migrate

log = logging.getLogger(__name__)

STREAM_CAPS: dict[Stream, int] = {"updates": 20_000, "alerts": 50_000, "events": 50_000, "dead-letters": 1_000}

JOURNAL_ENTRIES = 32
"""A writer that is further behind in a shard than this reads its companies anew."""

TOKEN_TTL_S = 3600
TOKENS_KEPT = 10_000
"""`once` forgets a token only when it is both this old and this far back, so no outage can outlast one."""

DELETED_TTL_S = 30 * 86_400
DELETED_UNSEEN_TTL_S = 3600
"""Most deletions on a stream are of posts that name no company, so those are remembered only briefly."""

KEPT_MS = 1 << 48
"""A text that outlasts its rows has this added to its time, which puts it after any post that ages out."""

START = ""
"""The cursor before a stream's first message."""

PAGE = 1000

Counters = Mapping[str, Mapping[str, int]]

_update = msgspec.json.Decoder(Update)
_heartbeat = msgspec.json.Decoder(Heartbeat)

claim_in = partial(decoded, msgspec.json.Decoder(Claim))
fence_in = partial(decoded, msgspec.json.Decoder(Fence))
journal_entry_in = partial(decoded, msgspec.json.Decoder(JournalEntry))


class Store(ABC):
    """Safe to use from several threads and processes. Every write can be repeated without harm.

    Any call raises `StoreUnavailable` while the store is away.
    """

    address: str
    """Where the store is, with no password in it."""

    writes_per_commit: int
    """About the most cells that one shard's commit should write, so that it keeps nobody else waiting."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None: ...

    # The header

    def header(self) -> Header | None:
        """None until the first writer has begun. A store of an earlier format is migrated first."""
        fields = self.header_fields()
        if fields.get("format") == "1" or MIGRATING in fields:
            migrate(self, self.format1())
            fields = self.header_fields()
        if "format" not in fields:
            return None
        if fields["format"] != str(FORMAT):
            raise TickerstormError(
                f"The store at {self.address} has format {fields['format']}, and this release reads formats up to "
                f"{FORMAT}: upgrade tickerstorm, or use another store."
            )
        try:
            return msgspec.convert(fields, Header, strict=False)
        except msgspec.ValidationError as error:
            raise StoreDamaged(f"in its header: {error}") from None

    def begin(self, mode: Mode, scorer: str, take: bool = False) -> Header:
        """Makes the store if it is new, refuses a writer of another mode, and reports a change of model or weights."""
        self.check_rights()
        while (header := self.header()) is None:
            new = {"format": str(FORMAT), "epoch": new_epoch(), "mode": mode, "scorer": scorer}
            self.amend(new, only_if=("format", None))
        if header.mode != mode and not take:
            raise TickerstormError(
                f"The store at {self.address} is in {header.mode} mode and this is a {mode} run: "
                "use another store, or mix them with --take-store (TICKERSTORM_TAKE_STORE=true)."
            )
        if header.scorer != scorer:
            log.warning("This store was scored with %s and now with %s: baselines restart.", header.scorer, scorer)
            self.write_notes("store", {"previous_scorer": header.scorer})
        if (header.mode, header.scorer) != (mode, scorer):
            self.amend({"mode": mode, "scorer": scorer}, only_if=("epoch", header.epoch))
        return msgspec.structs.replace(header, mode=mode, scorer=scorer)

    def check_rights(self) -> None:  # noqa: B027
        """Raises `StoreRefused`, naming the right, if a writer would be denied something that it needs."""

    def evictions(self) -> int:
        """How many keys the server has thrown away for lack of memory, among which may be ours."""
        return 0

    @abstractmethod
    def header_fields(self) -> dict[str, str]: ...

    @abstractmethod
    def amend(self, fields: Mapping[str, str | None], only_if: tuple[str, str | None]) -> bool:
        """Sets or removes some of the header's fields together, if one field has this value. Says whether it did."""

    @abstractmethod
    def format1(self) -> Format1:
        """What the first release left in this store."""

    # Posts

    @abstractmethod
    def observe(self, hours: Collection[int], newest_ms: int) -> None:
        """Notes the hours in which a source delivered. A new one before the newest post raises the revision."""

    @abstractmethod
    def observed(self, first_hour: int) -> list[int]:
        """The hours from this one on in which a source delivered, in order."""

    @abstractmethod
    def claim(
        self, requests: Sequence[ClaimRequest], texts: Sequence[KeptText], counted: bool = True
    ) -> dict[str, str]:
        """Records each new post and text, and counts the post as scored. Gives the version of each known post."""

    @abstractmethod
    def texts(self, text_ids: Sequence[str]) -> dict[str, bytes]:
        """Those of the texts that have neither expired nor been deleted."""

    @abstractmethod
    def keep_texts(self, text_ids: Sequence[str]) -> None:
        """Lets texts outlast their rows, as those behind an alert do. An expiry or a deletion still removes them."""

    @abstractmethod
    def delete_texts(self, text_ids: Sequence[str]) -> None:
        """Removes texts, and keeps them out if their posts arrive later."""

    @abstractmethod
    def once(self, token: str, counters: Counters, messages: Sequence[tuple[Stream, bytes]] = ()) -> bool:
        """Adds to counters, given by book and name, and sends messages, unless the token was used. Says if it did."""

    @abstractmethod
    def has_used(self, token: str) -> bool: ...

    @abstractmethod
    def counters(self, book: str) -> dict[str, int]: ...

    @abstractmethod
    def drop_counters(self, book: str, names: Collection[str]) -> None: ...

    def counts(self) -> dict[str, int]:
        """How many inputs met each fate."""
        self.header()
        return self.counters(FATES)

    # Shards

    @abstractmethod
    def fences(self, shards: Collection[int], epoch: str) -> dict[int, Fence]:
        """Raises `StoreRolledBack` if subscribers have had, within `epoch`, a commit that a shard has lost."""

    @abstractmethod
    def journal(self, shard: int) -> list[JournalEntry]:
        """The shard's last commits, the oldest first."""

    @abstractmethod
    def commit(self, commits: Sequence[Commit]) -> list[int]:
        """Writes each commit whole or not at all. Gives the shards whose fence had moved."""

    @abstractmethod
    def company_records(self, companies: Sequence[str]) -> dict[str, bytes]:
        """The running state of those of the companies that have any."""

    @abstractmethod
    def companies(self) -> list[str]:
        """See `CellReader`."""

    def latest(self) -> list[Update]:
        """Each company's newest update."""
        return [decoded(_update, data) for data in self._latest()]

    @abstractmethod
    def _latest(self) -> Iterable[bytes]: ...

    # Cells

    @abstractmethod
    def pages(self, spans: Sequence[Span], limit: int, reverse: bool = False) -> list[list[Cell]]:
        """See `CellReader`."""

    def walk(self, span: Span, reverse: bool = False, page: int = PAGE) -> Iterator[Cell]:
        """See `CellReader`."""
        while True:
            (found,) = self.pages([span], page, reverse)
            yield from found
            if len(found) < page:
                return
            span = _rest(span, found, reverse)

    def scan(
        self, series: str, company: str | None, first_ms: int, last_ms: int, reverse: bool = False, page: int = PAGE
    ) -> Iterator[Cell]:
        """See `CellReader`."""
        bounds = key_of(first_ms), key_of(last_ms + 1)
        if company is not None:
            return self.walk(Span(series, company, *bounds), reverse, page)
        # The company with no id has the alerts about sources.
        spans = [Span(series, owner, *bounds) for owner in ("", *self.companies())]
        # A page of each company is in memory at once.
        page = max(16, page // 16)
        first = min(page, max(4, 4 * PAGE // len(spans)))

        def whole(span: Span, found: list[Cell]) -> Iterator[Cell]:
            yield from found
            if len(found) == first:
                yield from self.walk(_rest(span, found, reverse), reverse, page)

        runs = [
            whole(span, found) for span, found in zip(spans, self.pages(spans, first, reverse), strict=True) if found
        ]
        return heapq.merge(*runs, key=attrgetter("key"), reverse=reverse)

    @abstractmethod
    def put(self, writes: Sequence[Write]) -> None:
        """Writes cells that belong to no company's state, and so need no fence."""

    # Bounds

    @abstractmethod
    def drop(self, spans: Sequence[Span]) -> None:
        """Removes cells from the start of their series, a few at a time."""

    @abstractmethod
    def row_count(self) -> int:
        """How many rows the posts that are claimed have."""

    @abstractmethod
    def oldest_claims(self, limit: int) -> list[Claim]:
        """The oldest claims in order. There may be fewer than `limit` though more exist."""

    @abstractmethod
    def forget(self, claims: Sequence[Claim]) -> None:
        """Removes claims, with those of their texts that no later post needs. A deletion stays marked."""

    @abstractmethod
    def sweep(self, now_ms: int) -> None:
        """Drops what has expired. `now_ms` is the time against which a company is stale."""

    # Messages and notes

    def heartbeats(self) -> list[Heartbeat]:
        """Each source's newest heartbeat, the most recent first."""
        beats = [decoded(_heartbeat, data) for data in self.notes("heartbeats").values()]
        return sorted(beats, key=lambda beat: beat.at, reverse=True)

    def beat(self, heartbeat: Heartbeat) -> None:
        """Keeps a heartbeat, and sends it to whoever listens."""
        self.write_notes("heartbeats", {heartbeat.source.name: msgspec.json.encode(heartbeat).decode()})

    @abstractmethod
    def read(self, stream: Stream, after: str, limit: int) -> list[tuple[str, bytes]] | None:
        """The messages after a cursor, with their own cursors. None if the stream no longer reaches back to it."""

    @abstractmethod
    def newest(self, stream: Stream, limit: int) -> list[tuple[str, bytes]]:
        """The last messages with their cursors, the newest first."""

    @abstractmethod
    def wait(self, cursors: Mapping[Stream, str], wait_s: float) -> None:
        """Returns when there may be a message after one of the cursors, and after `wait_s` at the latest."""

    @abstractmethod
    def notes(self, book: str) -> dict[str, str]:
        """See `Notebook`."""

    @abstractmethod
    def write_notes(self, book: str, notes: Mapping[str, str], drop: Iterable[str] = ()) -> None:
        """See `Notebook`."""

    @abstractmethod
    def swap_note(self, book: str, name: str, old: str | None, new: str) -> bool:
        """See `Notebook`."""


def new_epoch() -> str:
    return secrets.token_hex(3)


def _rest(span: Span, found: Sequence[Cell], reverse: bool) -> Span:
    return span._replace(high=found[-1].key) if reverse else span._replace(low=just_after(found[-1].key))
