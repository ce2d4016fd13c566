"""Opens a SQLite file that other processes use at the same time, and turns its errors into ours."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from tickerstorm.errors import StoreDamaged, StoreRefused, StoreUnavailable, TickerstormError

POLL_S = 0.04

_APPLICATION_ID = int.from_bytes(b"TkSt")
_LOCK_WAIT_S = 30
MAX_LOG_BYTES = 16 << 20
"""A write-ahead log that is longer than this is copied into the file, and cut back to this length."""

_PRAGMAS = f"""
    PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA cache_size = -16000;
    PRAGMA wal_autocheckpoint = 0; PRAGMA journal_size_limit = {MAX_LOG_BYTES}
"""

_FREE_SPACE = "free some space on its disk, or lower the setting max_rows"
_CURES = {
    sqlite3.SQLITE_FULL: _FREE_SPACE,
    sqlite3.SQLITE_IOERR: f"if the disk is full, {_FREE_SPACE}",
    sqlite3.SQLITE_READONLY: "let this user write to the file and its folder",
    sqlite3.SQLITE_CANTOPEN: "check that it is a file that this user may write, on a disk that is not full",
}


class SqliteFile:
    def __init__(self, path: Path) -> None:
        if not path.parent.is_dir():
            raise TickerstormError(f"Cannot keep a store at {path}: there is no folder {path.parent}.")
        self.address = str(path)
        self._log = Path(f"{path.resolve()}-wal")
        self._idle: list[sqlite3.Connection] = []
        with self.transaction() as db:
            ours = db.execute("PRAGMA application_id").fetchone()[0] == _APPLICATION_ID
            tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
        if tables and not ours:
            raise TickerstormError(f"{path} is another program's database: choose another file for the store.")
        if "series" not in tables:
            self._make_tables()

    def _make_tables(self) -> None:
        schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
        deadline = time.monotonic() + _LOCK_WAIT_S
        with self.connection() as db:
            # SQLite does not wait for the lock that this takes, which a process starting beside us may hold.
            while db.execute("PRAGMA journal_mode").fetchone()[0] != "wal" and time.monotonic() < deadline:
                try:
                    db.execute("PRAGMA journal_mode = WAL")
                    break
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode & 0xFF in _CURES:
                        raise
                time.sleep(POLL_S)
            db.executescript(f"BEGIN IMMEDIATE; {schema} PRAGMA application_id = {_APPLICATION_ID}; COMMIT;")

    def _connect(self, wait_s: float) -> sqlite3.Connection:
        db = sqlite3.connect(self.address, wait_s, isolation_level=None, check_same_thread=False)
        db.executescript(_PRAGMAS)
        return db

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        try:
            try:
                db = self._idle.pop()
            except IndexError:
                db = self._connect(_LOCK_WAIT_S)
            try:
                yield db
            finally:
                db.rollback()
                self._idle.append(db)
        except sqlite3.DatabaseError as error:
            raise self._ours(error) from None

    def _ours(self, error: sqlite3.DatabaseError) -> TickerstormError:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code in _CURES:
            return StoreRefused(f"Cannot write to the store at {self.address} ({error}): {_CURES[code]}.")
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR):
            return StoreDamaged(f"in {self.address}: {error}")
        if isinstance(error, sqlite3.OperationalError):
            return StoreUnavailable(f"Cannot use the store at {self.address}: {error}.")
        return TickerstormError(f"Cannot read {self.address} as a store: {error}.")

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        with self.connection() as db:
            db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield db
            db.commit()
        if write and self._log_bytes() > MAX_LOG_BYTES:
            # If the file is busy or its disk is full, the next write tries again.
            with suppress(sqlite3.OperationalError), closing(self._connect(0)) as db:
                self._checkpoint(db)

    def select(self, query: str, *values: object) -> list[Any]:
        with self.connection() as db:
            return db.execute(query, values).fetchall()

    def empty_log(self) -> bool:
        """Empties the write-ahead log, and says whether it could: a reader or another writer can put that off."""
        with suppress(sqlite3.OperationalError), closing(self._connect(0)) as db:
            self._checkpoint(db)
            # The first write after a whole checkpoint starts the log again, and this one changes a single page.
            db.executescript(f"PRAGMA journal_size_limit = 0; PRAGMA application_id = {_APPLICATION_ID}")
            return self._log_bytes() < 2 * db.execute("PRAGMA page_size").fetchone()[0]
        return False

    def _checkpoint(self, db: sqlite3.Connection) -> None:
        """Copies the log into the file, while `db` keeps every writer out.

        SQLite up to 3.51.2 can corrupt the file if a write starts the log again just as a checkpoint begins
        (sqlite.org/wal.html, "The WAL-Reset Bug"). Its own checkpoints do not rule that out: the automatic one takes no
        write lock, and the other modes go on without it when it is taken.
        """
        db.execute("BEGIN IMMEDIATE")
        with closing(self._connect(0)) as other:
            other.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
        db.rollback()

    def _log_bytes(self) -> int:
        try:
            return self._log.stat().st_size
        except FileNotFoundError:
            return 0

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
