"""What a store does. It keeps and compares values; it never works out a figure."""

import logging
import secrets
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Self

import msgspec

from tickerstorm.errors import TickerstormError
from tickerstorm.records import Heartbeat, Mode, Update
from tickerstorm.state import FORMAT, Claim, Commit, Header, Key, Stream

log = logging.getLogger(__name__)

STREAM_CAPS: dict[Stream, int] = {"updates": 20_000, "alerts": 50_000, "events": 50_000, "dead-letters": 1_000}

TOKEN_TTL_S = 3600
"""How long `once` remembers a token: far longer than a batch is retried."""

DELETED_TTL_S = 30 * 86_400
DELETED_UNSEEN_TTL_S = 3600
"""Most deletions on a stream are of posts that name no company, so those are remembered only briefly."""

START = ""
"""The cursor before a stream's first message."""

_update = msgspec.json.Decoder(Update)


class Store(ABC):
    """Safe to use from several threads and processes. Every write can be repeated without harm.

    Any call raises `StoreUnavailable` while the store is away.
    """

    address: str
    """Where the store is, with no password in it."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def header(self) -> Header | None:
        """None until the first writer has begun."""
        fields = self._header()
        if "format" not in fields:
            return None
        if fields["format"] != str(FORMAT):
            raise TickerstormError(
                f"The store at {self.address} has format {fields['format']}, and this release reads format {FORMAT}: "
                "upgrade tickerstorm, or use another store."
            )
        return msgspec.convert(fields, Header, strict=False)

    def begin(self, mode: Mode, scorer: str, take: bool = False) -> Header:
        """Makes the store if it is new, refuses a writer of another mode, and reports a change of model or weights."""
        while (header := self.header()) is None:
            self._create({"format": str(FORMAT), "epoch": secrets.token_hex(3), "mode": mode, "scorer": scorer})
        if header.mode != mode and not take:
            raise TickerstormError(
                f"The store at {self.address} is in {header.mode} mode and this is a {mode} run: "
                "use another store, or mix them with --take-store (TICKERSTORM_TAKE_STORE=true)."
            )
        if header.scorer != scorer:
            log.warning("This store was scored with %s and now with %s: baselines restart.", header.scorer, scorer)
            self.write_notes("store", {"previous_scorer": header.scorer})
        if (header.mode, header.scorer) != (mode, scorer):
            self._amend({"mode": mode, "scorer": scorer})
        return msgspec.structs.replace(header, mode=mode, scorer=scorer)

    def latest(self) -> list[Update]:
        """Each company's newest update."""
        return [_update.decode(data) for data in self._latest()]

    def heartbeats(self) -> list[Heartbeat]:
        """Each source's newest heartbeat, the most recent first."""
        beats = [msgspec.json.decode(data, type=Heartbeat) for data in self.notes("heartbeats").values()]
        return sorted(beats, key=lambda beat: beat.at, reverse=True)

    def beat(self, heartbeat: Heartbeat) -> None:
        """Keeps a heartbeat, and sends it to whoever listens."""
        self.write_notes("heartbeats", {heartbeat.source.name: msgspec.json.encode(heartbeat).decode()})

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _header(self) -> dict[str, str]: ...

    @abstractmethod
    def _create(self, fields: Mapping[str, str]) -> None:
        """Writes the header's fields together, unless another writer came first."""

    @abstractmethod
    def _amend(self, fields: Mapping[str, str]) -> None: ...

    @abstractmethod
    def _latest(self) -> Iterable[bytes]: ...

    # Posts

    @abstractmethod
    def observe(self, hours: Collection[int], newest_ms: int) -> None:
        """Notes the hours in which a source delivered. A new one before the newest post unsettles the header."""

    @abstractmethod
    def observed(self, first_hour: int, last_hour: int) -> list[int]:
        """The hours in which a source delivered, in order. Both ends are included."""

    @abstractmethod
    def settle(self, revision: int) -> None:
        """Clears `unsettled_hour`, if the header is still at this revision."""

    @abstractmethod
    def claim(self, claims: Sequence[Claim], text_ttl_s: int) -> dict[str, str]:
        """Records each new post and its text. Gives the version that stands for each post that was known."""

    @abstractmethod
    def texts(self, text_ids: Sequence[str]) -> dict[str, bytes]:
        """Those of the texts that have neither expired nor been deleted."""

    @abstractmethod
    def delete_texts(self, text_ids: Sequence[str]) -> None:
        """Removes texts, and keeps them out if their posts arrive later."""

    @abstractmethod
    def once(self, token: str, counts: Mapping[str, int], messages: Sequence[tuple[Stream, bytes]] = ()) -> bool:
        """Adds to the counts and sends the messages, unless the token was used. Says whether it was new."""

    @abstractmethod
    def counts(self) -> dict[str, int]:
        """How many inputs met each fate."""

    # Companies

    @abstractmethod
    def heads(self, companies: Sequence[str]) -> dict[str, bytes]:
        """The running state of those of the companies that have any."""

    @abstractmethod
    def cells(self, keys: Sequence[Key]) -> dict[Key, bytes]:
        """See `CellReader`."""

    @abstractmethod
    def scan(self, kind: str, first_day: int, last_day: int, company: str | None = None) -> Iterator[tuple[Key, bytes]]:
        """See `CellReader`."""

    @abstractmethod
    def commit(self, header: Header, commits: Sequence[Commit]) -> list[str]:
        """Writes each commit whole or not at all. Gives the companies to retry.

        One fails if its company has moved on, and all fail if the header's epoch or revision has.
        """

    # Bounds

    @abstractmethod
    def rows_per_day(self) -> dict[int, int]: ...

    @abstractmethod
    def fold(self, first_day: int) -> None:
        """Closes the days before this one to new posts, then forgets their posts and texts."""

    @abstractmethod
    def prune(self, kind: str, first_day: int) -> None:
        """Drops the cells of one kind from before this day."""

    @abstractmethod
    def sweep(self, now_ms: int) -> None:
        """Drops what has expired. `now_ms` is the time against which a company is stale."""

    # Messages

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
