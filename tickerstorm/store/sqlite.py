"""The embedded store: one SQLite file, which other processes can read and write at the same time."""

import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from tickerstorm.errors import StoreUnavailable, TickerstormError
from tickerstorm.state import Claim, Commit, Header, Key, Stream
from tickerstorm.store.base import DELETED_TTL_S, DELETED_UNSEEN_TTL_S, STREAM_CAPS, TOKEN_TTL_S, Store
from tickerstorm.times import HOUR_MS

_APPLICATION_ID = int.from_bytes(b"TkSt")
_POLL_S = 0.04
_LOCK_WAIT_S = 30
_MAX_VARIABLES = 900


class SqliteStore(Store):
    def __init__(self, path: Path) -> None:
        if not path.parent.is_dir():
            raise TickerstormError(f"Cannot keep a store at {path}: there is no folder {path.parent}.")
        self.address = str(path)
        self._idle: list[sqlite3.Connection] = []
        self._holds_deleted_text = False
        with self._transaction() as db:
            ours = db.execute("PRAGMA application_id").fetchone()[0] == _APPLICATION_ID
            if not ours and db.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise TickerstormError(f"{path} is another program's database: choose another file for the store.")
        if not ours:
            self._make_tables()

    def _make_tables(self) -> None:
        schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
        deadline = time.monotonic() + _LOCK_WAIT_S
        with self._connection() as db:
            # SQLite does not wait for the lock that this takes, which a process starting beside us may hold.
            while db.execute("PRAGMA journal_mode").fetchone()[0] != "wal" and time.monotonic() < deadline:
                with suppress(sqlite3.OperationalError):
                    db.execute("PRAGMA journal_mode = WAL")
                    break
                time.sleep(_POLL_S)
            db.executescript(f"BEGIN IMMEDIATE; {schema} PRAGMA application_id = {_APPLICATION_ID}; COMMIT;")

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            try:
                db = self._idle.pop()
            except IndexError:
                db = sqlite3.connect(self.address, _LOCK_WAIT_S, isolation_level=None, check_same_thread=False)
                db.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA cache_size = -16000")
            try:
                yield db
            finally:
                db.rollback()
                self._idle.append(db)
        except sqlite3.OperationalError as error:
            raise StoreUnavailable(f"Cannot use the store at {self.address}: {error}.") from None
        except sqlite3.DatabaseError as error:
            raise TickerstormError(f"Cannot read {self.address} as a store: {error}.") from None

    @contextmanager
    def _transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        with self._connection() as db:
            db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield db
            db.commit()

    def _select(self, query: str, *values: object) -> list[Any]:
        with self._connection() as db:
            return db.execute(query, values).fetchall()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _header(self) -> dict[str, str]:
        return dict(self._select("SELECT name, value FROM header"))

    def _create(self, fields: Mapping[str, str]) -> None:
        with self._transaction(write=True) as db:
            db.executemany("INSERT OR IGNORE INTO header VALUES (?, ?)", fields.items())

    def _amend(self, fields: Mapping[str, str]) -> None:
        with self._transaction(write=True) as db:
            _set(db, **fields)

    def _latest(self) -> list[bytes]:
        return [data for (data,) in self._select("SELECT latest FROM companies")]

    def observe(self, hours: Collection[int], newest_ms: int) -> None:
        with self._transaction(write=True) as db:
            known_ms = _number(db, "newest_ms")
            new = [hour for hour in hours if db.execute("INSERT OR IGNORE INTO hours VALUES (?)", (hour,)).rowcount]
            if new and min(new) < known_ms // HOUR_MS:
                unsettled_hour = min(*new, _number(db, "unsettled_hour", min(new)))
                _set(db, unsettled_hour=unsettled_hour, revision=_number(db, "revision") + 1)
            _set(db, newest_ms=max(known_ms, newest_ms))

    def observed(self, first_hour: int, last_hour: int) -> list[int]:
        query = "SELECT hour FROM hours WHERE hour BETWEEN ? AND ? ORDER BY hour"
        return [hour for (hour,) in self._select(query, first_hour, last_hour)]

    def settle(self, revision: int) -> None:
        with self._transaction(write=True) as db:
            if _number(db, "revision") == revision:
                db.execute("DELETE FROM header WHERE name = 'unsettled_hour'")

    def claim(self, claims: Sequence[Claim], text_ttl_s: int) -> dict[str, str]:
        expires = time.time() + text_ttl_s
        with self._transaction(write=True) as db:
            known = _lookup(db, "SELECT id, version FROM posts WHERE id", [claim.post_id for claim in claims])
            new = [claim for claim in claims if claim.post_id not in known]
            db.executemany("INSERT INTO posts VALUES (?, ?, ?)", [(c.post_id, c.day, c.version) for c in new])
            texts = [(claim.text_id, claim.day, expires, claim.text) for claim in new]
            db.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?, ?, ?)", texts)
        return known

    def texts(self, text_ids: Sequence[str]) -> dict[str, bytes]:
        query = f"SELECT id, CAST(value AS BLOB) FROM texts WHERE value NOT NULL AND expires > {time.time()} AND id"
        with self._transaction() as db:
            return _lookup(db, query, text_ids)

    def delete_texts(self, text_ids: Sequence[str]) -> None:
        now = time.time()
        with self._transaction(write=True) as db:
            seen = _lookup(db, "SELECT id, 1 FROM texts WHERE id", text_ids)
            marks = [(id, now + (DELETED_TTL_S if id in seen else DELETED_UNSEEN_TTL_S)) for id in text_ids]
            db.executemany("INSERT OR REPLACE INTO texts VALUES (?, NULL, ?, NULL)", marks)
        self._holds_deleted_text |= bool(seen)

    def once(self, token: str, counts: Mapping[str, int], messages: Sequence[tuple[Stream, bytes]] = ()) -> bool:
        with self._transaction(write=True) as db:
            if not db.execute(
                "INSERT OR IGNORE INTO tokens VALUES (?, ?)", (token, time.time() + TOKEN_TTL_S)
            ).rowcount:
                return False
            db.executemany(
                "INSERT INTO counts VALUES (?, ?) ON CONFLICT DO UPDATE SET n = n + excluded.n", counts.items()
            )
            _append(db, messages)
        return True

    def counts(self) -> dict[str, int]:
        return dict(self._select("SELECT fate, n FROM counts"))

    def heads(self, companies: Sequence[str]) -> dict[str, bytes]:
        with self._transaction() as db:
            return _lookup(db, "SELECT company, head FROM companies WHERE company", companies)

    def cells(self, keys: Sequence[Key]) -> dict[Key, bytes]:
        query = "SELECT value FROM cells WHERE kind = ? AND day = ? AND company = ? AND name = ?"
        with self._transaction() as db:
            return {key: value for key in keys for (value,) in db.execute(query, key)}

    def scan(self, kind: str, first_day: int, last_day: int, company: str | None = None) -> Iterator[tuple[Key, bytes]]:
        next_day = "SELECT min(day) FROM cells WHERE kind = ? AND day BETWEEN ? AND ?"
        query = "SELECT company, name, value FROM cells WHERE kind = ? AND day = ?"
        query, only = (f"{query} AND company = ?", (company,)) if company else (query, ())
        with self._transaction() as db:
            while (day := db.execute(next_day, (kind, first_day, last_day)).fetchone()[0]) is not None:
                with closing(db.execute(query, (kind, day, *only))) as found:
                    for owner, name, value in found:
                        yield (kind, day, owner, name), value
                first_day = day + 1

    def commit(self, header: Header, commits: Sequence[Commit]) -> list[str]:
        companies = [commit.update.company for commit in commits]
        with self._transaction(write=True) as db:
            if _number(db, "revision") != header.revision:
                return companies
            seqs = _lookup(db, "SELECT company, seq FROM companies WHERE company", companies)
            lost = []
            states, cells, messages = [], [], []
            new_rows: Counter[int] = Counter()
            for commit in commits:
                update = commit.update
                if seqs.get(update.company, 0) != update.seq - 1:
                    lost.append(update.company)
                    continue
                latest = msgspec.json.encode(update)
                states.append((update.company, update.seq, latest, commit.head))
                cells += [(*key, value) for key, value in commit.cells.items()]
                messages += [("updates", latest), *commit.messages]
                for day, rows in commit.new_rows.items():
                    new_rows[day] += rows
            db.executemany("INSERT OR REPLACE INTO companies VALUES (?, ?, ?, ?)", states)
            db.executemany("INSERT OR REPLACE INTO cells VALUES (?, ?, ?, ?, ?)", cells)
            query = "INSERT INTO days VALUES (?, ?) ON CONFLICT DO UPDATE SET rows = rows + excluded.rows"
            db.executemany(query, new_rows.items())
            _append(db, messages)
        return lost

    def rows_per_day(self) -> dict[int, int]:
        return dict(self._select("SELECT day, rows FROM days"))

    def fold(self, first_day: int) -> None:
        with self._transaction(write=True) as db:
            if first_day > _number(db, "first_day"):
                _set(db, first_day=first_day, revision=_number(db, "revision") + 1)
            for table in ("posts", "texts", "days"):
                db.execute(f"DELETE FROM {table} WHERE day < ?", (first_day,))

    def prune(self, kind: str, first_day: int) -> None:
        with self._transaction(write=True) as db:
            db.execute("DELETE FROM cells WHERE kind = ? AND day < ?", (kind, first_day))

    def sweep(self, now_ms: int) -> None:
        with self._transaction(write=True) as db:
            for table in ("tokens", "texts"):
                db.execute(f"DELETE FROM {table} WHERE expires <= ?", (time.time(),))
        if self._holds_deleted_text:
            # The write-ahead log has the text until it is emptied, which a reader can put off until next time.
            with closing(sqlite3.connect(self.address, timeout=0)) as db, suppress(sqlite3.OperationalError):
                self._holds_deleted_text = bool(db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0])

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
        time.sleep(min(wait_s, _POLL_S))

    def notes(self, book: str) -> dict[str, str]:
        return dict(self._select("SELECT name, value FROM notes WHERE book = ?", book))

    def write_notes(self, book: str, notes: Mapping[str, str], drop: Iterable[str] = ()) -> None:
        with self._transaction(write=True) as db:
            db.executemany("INSERT OR REPLACE INTO notes VALUES (?, ?, ?)", [(book, *note) for note in notes.items()])
            db.executemany("DELETE FROM notes WHERE book = ? AND name = ?", [(book, name) for name in drop])


def _number(db: sqlite3.Connection, name: str, default: int = 0) -> int:
    found = db.execute("SELECT value FROM header WHERE name = ?", (name,)).fetchone()
    return int(found[0]) if found else default


def _set(db: sqlite3.Connection, **fields: object) -> None:
    db.executemany("INSERT OR REPLACE INTO header VALUES (?, ?)", fields.items())


def _lookup(db: sqlite3.Connection, query: str, keys: Sequence[str]) -> dict[str, Any]:
    """Runs a query for two columns, which ends on the name of the column that is to be among `keys`."""
    found: dict[str, Any] = {}
    for start in range(0, len(keys), _MAX_VARIABLES):
        chunk = keys[start : start + _MAX_VARIABLES]
        found.update(db.execute(f"{query} IN ({','.join('?' * len(chunk))})", chunk))
    return found


def _append(db: sqlite3.Connection, messages: Iterable[tuple[Any, bytes]]) -> None:
    streams: dict[Stream, list[bytes]] = defaultdict(list)
    for stream, data in messages:
        streams[stream].append(data)
    for stream, new in streams.items():
        last = db.execute("SELECT max(n) FROM messages WHERE stream = ?", (stream,)).fetchone()[0] or 0
        db.executemany("INSERT INTO messages VALUES (?, ?, ?)", [(stream, *pair) for pair in enumerate(new, last + 1)])
        db.execute("DELETE FROM messages WHERE stream = ? AND n <= ?", (stream, last + len(new) - STREAM_CAPS[stream]))
