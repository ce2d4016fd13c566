"""What a store does, part by part. It keeps and compares values; it never works out a figure.

Every part is safe to use from several threads and processes, and every write can be repeated without harm. Any call
raises `StoreUnavailable` while the store is away.
"""

import heapq
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter

import msgspec

from tickerstorm.records import Heartbeat, Update
from tickerstorm.state.keys import just_after, key_of
from tickerstorm.state.records import (
    Cell,
    Claim,
    ClaimRequest,
    Commit,
    Fence,
    JournalEntry,
    KeptText,
    Span,
    Stream,
    Write,
    decoded,
)

PAGE = 1000

Counters = Mapping[str, Mapping[str, int]]
"""By group and name."""

_update = msgspec.json.Decoder(Update)
_heartbeat = msgspec.json.Decoder(Heartbeat)


class HeaderStore(ABC):
    """What a store knows of itself: its header, the hours that it heard, and its counters."""

    address: str
    """Where the store is, with no password in it."""

    @abstractmethod
    def header_fields(self) -> dict[str, str]: ...

    @abstractmethod
    def amend(self, fields: Mapping[str, str | None], only_if: tuple[str, str | None]) -> bool:
        """Sets or removes some of the header's fields together, if one field has this value. Says whether it did."""

    @abstractmethod
    def observe(self, hours: Collection[int], newest_ms: int) -> None:
        """Notes the hours in which a source delivered. A new one before the newest post raises the revision."""

    @abstractmethod
    def observed(self, first_hour: int) -> list[int]:
        """The hours from this one on in which a source delivered, in order."""

    @abstractmethod
    def once(self, token: str, counters: Counters, messages: Sequence[tuple[Stream, bytes]] = ()) -> bool:
        """Adds to counters and sends messages, unless the token was used. Says whether it did."""

    @abstractmethod
    def has_used(self, token: str) -> bool: ...

    @abstractmethod
    def counters(self, group: str) -> dict[str, int]: ...

    @abstractmethod
    def drop_counters(self, group: str, names: Collection[str]) -> None: ...


class PostStore(ABC):
    """Which posts a store has, and their texts."""

    @abstractmethod
    def claim(
        self, requests: Sequence[ClaimRequest], texts: Sequence[KeptText], counted: bool = True
    ) -> dict[str, str]:
        """Records each new post and text, and counts the post as scored. Gives the version of each known post.

        A text under the id of a known post is left out, since it may be another post's.
        """

    def put_texts(self, texts: Sequence[KeptText]) -> None:
        """Records those texts that are missing or have expired, and have not been deleted."""
        self.claim([], texts)

    @abstractmethod
    def texts(self, text_ids: Sequence[str]) -> dict[str, bytes]:
        """Those of the texts that have neither expired nor been deleted."""

    @abstractmethod
    def keep_texts(self, text_ids: Sequence[str]) -> None:
        """Lets texts outlast their rows, as those behind an alert do. An expiry or a deletion still removes them."""

    @abstractmethod
    def release_texts(self, text_ids: Sequence[str], rows_from_ms: int) -> None:
        """Undoes `keep_texts`, and removes those texts that no post after `rows_from_ms` needs."""

    @abstractmethod
    def lift_expiry(self, text_ids: Sequence[str]) -> None:
        """Lets texts that were to expire last as long as their rows."""

    @abstractmethod
    def delete_texts(self, text_ids: Sequence[str]) -> None:
        """Removes texts, and keeps them out if their posts arrive later."""

    @abstractmethod
    def row_count(self) -> int:
        """How many rows the posts that are claimed have."""

    @abstractmethod
    def oldest_claims(self, limit: int) -> list[Claim]:
        """The oldest claims in order. There may be fewer than `limit` though more exist."""

    @abstractmethod
    def forget(self, claims: Sequence[Claim]) -> None:
        """Removes claims, with those of their texts that no later post needs. A deletion stays marked."""


class ShardStore(ABC):
    """The companies' state, which only a commit changes."""

    writes_per_commit: int
    """About the most cells that one shard's commit should write, so that it keeps nobody else waiting."""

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

    def latest(self, companies: Sequence[str] | None = None) -> list[Update]:
        """The newest update of some companies or all."""
        return [decoded(_update, data) for data in self._latest(companies)]

    @abstractmethod
    def _latest(self, companies: Sequence[str] | None) -> Iterable[bytes]: ...


class CellStore(ABC):
    """The companies' history. See `CellReader` for its reads."""

    @abstractmethod
    def companies(self) -> list[str]: ...

    @abstractmethod
    def pages(self, spans: Sequence[Span], limit: int, reverse: bool = False) -> list[list[Cell]]: ...

    def walk(self, span: Span, reverse: bool = False, page: int = PAGE) -> Iterator[Cell]:
        while True:
            (found,) = self.pages([span], page, reverse)
            yield from found
            if len(found) < page:
                return
            span = _rest(span, found, reverse)

    def scan(
        self, series: str, company: str | None, first_ms: int, last_ms: int, reverse: bool = False, page: int = PAGE
    ) -> Iterator[Cell]:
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

    @abstractmethod
    def drop(self, spans: Sequence[Span]) -> None:
        """Removes cells, a few at a time."""


class MessageStore(ABC):
    """The streams that subscribers follow."""

    @abstractmethod
    def read(self, stream: Stream, after: str, limit: int) -> list[tuple[str, bytes]] | None:
        """The messages after a cursor, with their own cursors. None if the stream no longer reaches back to it."""

    @abstractmethod
    def newest(self, stream: Stream, limit: int) -> list[tuple[str, bytes]]:
        """The last messages with their cursors, the newest first."""

    @abstractmethod
    def wait(self, cursors: Mapping[Stream, str], wait_s: float) -> None:
        """Returns when there may be a message after one of the cursors, and after `wait_s` at the latest."""


class NoteStore(ABC):
    """A `Notebook`, in which the heartbeats are kept too."""

    @abstractmethod
    def notes(self, book: str) -> dict[str, str]: ...

    @abstractmethod
    def write_notes(self, book: str, notes: Mapping[str, str], drop: Iterable[str] = ()) -> None: ...

    @abstractmethod
    def swap_note(self, book: str, name: str, old: str | None, new: str) -> bool: ...

    def heartbeats(self) -> list[Heartbeat]:
        """Each source's newest heartbeat, the most recent first."""
        beats = [decoded(_heartbeat, data) for data in self.notes("heartbeats").values()]
        return sorted(beats, key=lambda beat: beat.at, reverse=True)

    def beat(self, heartbeat: Heartbeat) -> None:
        """Keeps a heartbeat, and sends it to whoever listens."""
        self.write_notes("heartbeats", {heartbeat.source.name: msgspec.json.encode(heartbeat).decode()})


class RawStore(HeaderStore, PostStore, ShardStore, CellStore, MessageStore, NoteStore):
    """Every part, whichever format they are in."""


def _rest(span: Span, found: Sequence[Cell], reverse: bool) -> Span:
    return span._replace(high=found[-1].key) if reverse else span._replace(low=just_after(found[-1].key))
