"""Puts any number of inputs in the order of their dates and ids, on disk and so in little memory."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any

from msgspec import msgpack

from tickerstorm.errors import TickerstormError
from tickerstorm.records import Post
from tickerstorm.sources.formats.items import Alive, Deleted, Dropped, Item
from tickerstorm.sources.formats.jetstream import Change

_TYPES = (Post, Change, Deleted, Dropped, Alive)
_DECODERS = [msgpack.Decoder(kind).decode for kind in _TYPES]
_encode = msgpack.Encoder().encode

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_FIRST, _UNDATED, _LAST = 0, 2**62, 2**62 + 1
_HELD_BYTES = 1 << 18


class Sorter:
    """Takes inputs with `add`, then gives them by `items`. Their order depends on nothing but the inputs themselves.

    SQLite does the sorting, in a temporary file that it removes however the process ends. A notice of deletion has
    no date, so it follows every post. So do the posts that are dated `now` for want of a date, which then keep
    their place in the next run.
    """

    def __init__(self, now: datetime) -> None:
        self._now = now
        self._held: list[tuple[Any, ...]] = []
        self._held_bytes = self.count = 0
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(
            """
            PRAGMA journal_mode = OFF;
            PRAGMA cache_size = -16000;
            CREATE TABLE inputs (at_us INTEGER, id TEXT, checksum INTEGER, type INTEGER, data BLOB);
            """
        )

    def add(self, item: Item | Change) -> None:
        if isinstance(item, Post):
            self._hold(_UNDATED if item.created_at == self._now else _us(item.created_at), item.id, item)
        elif isinstance(item, Change):
            self._hold(_us(item.at), item.uri, item)
        elif isinstance(item, Deleted):
            self._hold(_LAST, item.id, item)
        elif isinstance(item, Dropped):
            self._hold(_us(item.at) if item.at else _FIRST, "", Dropped(item.reason, item.at))
        else:
            for hour in item.hours:
                self._hold(hour * 3600 * 10**6, "", Alive([hour]))

    def items(self) -> Iterator[Item | Change]:
        self._write()
        with _room_on_disk():
            self._database.execute("CREATE INDEX in_order ON inputs (at_us, id, checksum)")
            for kind, data in self._database.execute("SELECT type, data FROM inputs ORDER BY at_us, id, checksum"):
                yield _DECODERS[kind](data)

    def close(self) -> None:
        self._database.close()

    def _hold(self, at_us: int, name: str, item: Item | Change) -> None:
        data = _encode(item)
        # Two files may hold one post with different counts, and the same copy must come first each time.
        checksum = 0 if at_us == _UNDATED else zlib.crc32(data)
        self._held.append((at_us, name, checksum, _TYPES.index(type(item)), data))
        self._held_bytes += len(data)
        self.count += 1
        if self._held_bytes > _HELD_BYTES:
            self._write()

    def _write(self) -> None:
        with _room_on_disk():
            self._database.executemany("INSERT INTO inputs VALUES (?, ?, ?, ?, ?)", self._held)
        self._held, self._held_bytes = [], 0


def _us(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


@contextmanager
def _room_on_disk() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise TickerstormError(
            f"The posts cannot be sorted in a temporary file ({error}): "
            "make room, or set TMPDIR (TMP on Windows) to a folder on a larger disk."
        ) from None
