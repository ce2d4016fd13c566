"""The embedded store: one SQLite file, which other processes can read and write at the same time."""

import sqlite3
import sys
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import starmap
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec

from tickerstorm.state.records import (
    Cell,
    Commit,
    Fence,
    JournalEntry,
    Span,
    Stream,
    Write,
)
from tickerstorm.store import base
from tickerstorm.store.base import STREAM_CAPS, Store, fence_in, journal_entry_in
from tickerstorm.store.format1 import SqliteFormat1
from tickerstorm.store.interfaces import Counters
from tickerstorm.store.sqlite_file import POLL_S, SqliteFile
from tickerstorm.store.sqlite_posts import SqlitePosts, count, lookup
from tickerstorm.times import HOUR_MS

_columns = attrgetter("series", "company", "key", "value")
_encode = msgspec.json.Encoder().encode


class SqliteStore(SqlitePosts, Store):
    writes_per_commit = sys.maxsize
    """Readers do not wait for a writer."""

    def __init__(self, path: Path) -> None:
        self._file = SqliteFile(path)
        self._select, self._transaction = self._file.select, self._file.transaction
        self.address = self._file.address

    def close(self) -> None:
        self._file.close()

    def header_fields(self) -> dict[str, str]:
        return dict(self._select("SELECT name, value FROM header"))

    def amend(self, fields: Mapping[str, str | None], only_if: tuple[str, str | None]) -> bool:
        with self._transaction(write=True) as db:
            if dict(db.execute("SELECT name, value FROM header")).get(only_if[0]) != only_if[1]:
                return False
            db.executemany("DELETE FROM header WHERE name = ?", [(name,) for name in fields])
            _set(db, **{name: value for name, value in fields.items() if value is not None})
        return True

    def format1(self) -> SqliteFormat1:
        return SqliteFormat1(self._file)

    def observe(self, hours: Collection[int], newest_ms: int) -> None:
        with self._transaction(write=True) as db:
            known_ms = _number(db, "newest_ms")
            new = [hour for hour in hours if db.execute("INSERT OR IGNORE INTO hours VALUES (?)", (hour,)).rowcount]
            if new:
                late = min(new) < known_ms // HOUR_MS
                _set(db, hours=_number(db, "hours") + len(new), revision=_number(db, "revision") + late)
            if newest_ms > known_ms:
                _set(db, newest_ms=newest_ms)

    def observed(self, first_hour: int) -> list[int]:
        return [hour for (hour,) in self._select("SELECT hour FROM hours WHERE hour >= ? ORDER BY hour", first_hour)]

    def once(self, token: str, counters: Counters, messages: Sequence[tuple[Stream, bytes]] = ()) -> bool:
        with self._transaction(write=True) as db:
            used = db.execute("INSERT OR IGNORE INTO used_tokens (token, used) VALUES (?, ?)", (token, time.time()))
            if not used.rowcount:
                return False
            count(db, counters)
            _append(db, messages)
        return True

    def has_used(self, token: str) -> bool:
        return bool(self._select("SELECT 1 FROM used_tokens WHERE token = ?", token))

    def counters(self, group: str) -> dict[str, int]:
        return dict(self._select("SELECT name, CAST(n AS INTEGER) FROM counters WHERE book = ?", group))

    def drop_counters(self, group: str, names: Collection[str]) -> None:
        with self._transaction(write=True) as db:
            db.executemany("DELETE FROM counters WHERE book = ? AND name = ?", [(group, name) for name in names])

    def fences(self, shards: Collection[int], epoch: str) -> dict[int, Fence]:
        with self._file.connection() as db:
            return _fences(db, shards)

    def journal(self, shard: int) -> list[JournalEntry]:
        found = self._select("SELECT entry FROM journal WHERE shard = ? ORDER BY position", shard)
        return [journal_entry_in(data) for (data,) in found]

    def commit(self, commits: Sequence[Commit]) -> list[int]:
        with self._transaction(write=True) as db:
            fences = _fences(db, [commit.shard for commit in commits])
            held = [commit for commit in commits if fences[commit.shard] == commit.after]
            latest = {update.company: _encode(update) for commit in held for update in commit.updates}
            db.executemany(
                "INSERT INTO heads VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET "
                "head = excluded.head, latest = coalesce(excluded.latest, latest)",
                [
                    (company, head, latest.get(company))
                    for commit in held
                    for company, head in commit.company_records.items()
                ],
            )
            _drop(db, [span for commit in held for span in commit.drops])
            _put(db, [write for commit in held for write in commit.writes])
            db.executemany(
                "INSERT OR REPLACE INTO fences VALUES (?, ?)", [(c.shard, _encode(c.entry.fence)) for c in held]
            )
            entries = [(commit.shard, commit.entry.fence.offset, _encode(commit.entry)) for commit in held]
            db.executemany("INSERT OR REPLACE INTO journal VALUES (?, ?, ?)", entries)
            old = [(shard, offset - base.JOURNAL_ENTRIES) for shard, offset, _ in entries]
            db.executemany("DELETE FROM journal WHERE shard = ? AND position <= ?", old)
            updates = [update for commit in held if commit.announced for update in commit.updates]
            _append(db, [("updates", latest[u.company]) for u in updates] + [m for c in held for m in c.messages])
        return [commit.shard for commit in commits if fences[commit.shard] != commit.after]

    def company_records(self, companies: Sequence[str]) -> dict[str, bytes]:
        with self._transaction() as db:
            return lookup(db, "SELECT company, head FROM heads WHERE company", companies)

    def companies(self) -> list[str]:
        return [company for (company,) in self._select("SELECT company FROM heads ORDER BY company")]

    def _latest(self, companies: Sequence[str] | None) -> Iterable[bytes]:
        # Format 1 had them in another table. A later one is left as it is, since a subscriber reads only these.
        if self.header_fields().get("format") != "2":
            self.header()
        query = "SELECT company, latest FROM heads WHERE latest NOT NULL"
        with self._transaction() as db:
            found = dict(db.execute(query)) if companies is None else lookup(db, f"{query} AND company", companies)
        return found.values()

    def pages(self, spans: Sequence[Span], limit: int, reverse: bool = False) -> list[list[Cell]]:
        query = (
            "SELECT company, key, CAST(value AS BLOB) FROM series "
            f"WHERE series = ? AND company = ? AND key >= ? AND key < ? ORDER BY key {'DESC' * reverse} LIMIT {limit:d}"
        )
        with self._transaction() as db:
            return [list(starmap(Cell, db.execute(query, span))) for span in spans]

    def put(self, writes: Sequence[Write]) -> None:
        with self._transaction(write=True) as db:
            _put(db, writes)

    def drop(self, spans: Sequence[Span]) -> None:
        with self._transaction(write=True) as db:
            _drop(db, spans)

    def sweep(self, expired_ms: int, stale_ms: int) -> None:
        with self._transaction(write=True) as db:
            db.execute(
                "DELETE FROM used_tokens WHERE n <= (SELECT max(n) FROM used_tokens) - ? AND used < ?",
                (base.TOKENS_KEPT, expired_ms / 1000 - base.TOKEN_TTL_S),
            )
        self._sweep_texts(expired_ms / 1000)

    def read(self, stream: Stream, after: str, limit: int) -> list[tuple[str, bytes]] | None:
        query = "SELECT CAST(n AS TEXT), data FROM messages WHERE stream = ? AND n >= ? ORDER BY n LIMIT ?"
        if not after:
            return self._select(query, stream, 0, limit)
        found = self._select(query, stream, int(after), limit + 1) if after.isdecimal() and len(after) < 19 else []
        return found[1:] if found and found[0][0] == after else None

    def newest(self, stream: Stream, limit: int) -> list[tuple[str, bytes]]:
        query = "SELECT CAST(n AS TEXT), data FROM messages WHERE stream = ? ORDER BY n DESC LIMIT ?"
        return self._select(query, stream, limit)

    def wait(self, cursors: Mapping[Stream, str], wait_s: float) -> None:
        time.sleep(min(wait_s, POLL_S))

    def notes(self, book: str) -> dict[str, str]:
        return dict(self._select("SELECT name, value FROM notes WHERE book = ?", book))

    def write_notes(self, book: str, notes: Mapping[str, str], drop: Iterable[str] = ()) -> None:
        with self._transaction(write=True) as db:
            db.executemany("INSERT OR REPLACE INTO notes VALUES (?, ?, ?)", [(book, *note) for note in notes.items()])
            db.executemany("DELETE FROM notes WHERE book = ? AND name = ?", [(book, name) for name in drop])

    def swap_note(self, book: str, name: str, old: str | None, new: str) -> bool:
        with self._transaction(write=True) as db:
            found = db.execute("SELECT value FROM notes WHERE book = ? AND name = ?", (book, name)).fetchone()
            if (found[0] if found else None) != old:
                return False
            db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?, ?)", (book, name, new))
        return True


def _number(db: sqlite3.Connection, name: str) -> int:
    found = db.execute("SELECT CAST(value AS INTEGER) FROM header WHERE name = ?", (name,)).fetchone()
    return int(found[0]) if found else 0


def _set(db: sqlite3.Connection, **fields: object) -> None:
    db.executemany("INSERT OR REPLACE INTO header VALUES (?, ?)", fields.items())


def _fences(db: sqlite3.Connection, shards: Collection[int]) -> dict[int, Fence]:
    found = dict(db.execute("SELECT shard, fence FROM fences"))
    return {shard: fence_in(found[shard]) if shard in found else Fence() for shard in shards}


def _put(db: sqlite3.Connection, writes: Sequence[Write]) -> None:
    db.executemany("INSERT OR REPLACE INTO series VALUES (?, ?, ?, ?)", map(_columns, writes))


def _drop(db: sqlite3.Connection, spans: Sequence[Span]) -> None:
    db.executemany("DELETE FROM series WHERE series = ? AND company = ? AND key >= ? AND key < ?", spans)


def _append(db: sqlite3.Connection, messages: Iterable[tuple[Any, bytes]]) -> None:
    streams: dict[Stream, list[bytes]] = defaultdict(list)
    for stream, data in messages:
        streams[stream].append(data)
    for stream, new in streams.items():
        last = db.execute("SELECT max(n) FROM messages WHERE stream = ?", (stream,)).fetchone()[0] or 0
        db.executemany("INSERT INTO messages VALUES (?, ?, ?)", [(stream, *pair) for pair in enumerate(new, last + 1)])
        db.execute("DELETE FROM messages WHERE stream = ? AND n <= ?", (stream, last + len(new) - STREAM_CAPS[stream]))
