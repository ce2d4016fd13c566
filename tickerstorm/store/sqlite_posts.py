"""Claims and texts in SQLite."""

import sqlite3
import time
from collections.abc import Sequence
from math import inf
from typing import Any

import msgspec

from tickerstorm.state.records import FATES, SCORED, Claim, ClaimRequest, KeptText
from tickerstorm.store import base
from tickerstorm.store.base import KEPT_MS, claim_in
from tickerstorm.store.interfaces import Counters, PostStore
from tickerstorm.store.sqlite_file import SqliteFile

_MAX_VARIABLES = 900
_SIZE = "size"

# A text that is there stays, and a mark of deletion lasts longer. Either gives way once it has expired.
_PUT_TEXT = """
    INSERT INTO post_texts VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET
    time_ms = max(time_ms, ?2),
    value = CASE WHEN expires <= ?5 THEN ?4 ELSE value END,
    expires = CASE WHEN expires <= ?5 THEN ?3 WHEN value IS NULL THEN ?6 ELSE expires END
"""

_encode = msgspec.json.Encoder().encode


class SqlitePosts(PostStore):
    _file: SqliteFile
    _holds_deleted_text = False

    def claim(
        self, requests: Sequence[ClaimRequest], texts: Sequence[KeptText], counted: bool = True
    ) -> dict[str, str]:
        now = time.time()
        marked_until = now + base.DELETED_TTL_S
        with self._file.transaction(write=True) as db:
            known = lookup(db, "SELECT id, version FROM claims WHERE id", [claim.post_id for claim, _ in requests])
            new = [request for request in requests if request.claim.post_id not in known] if known else requests
            db.executemany(
                "INSERT INTO claims VALUES (?, ?, ?, ?)",
                [(claim.post_id, claim.time_ms, version, _encode(claim)) for claim, version in new],
            )
            db.executemany(
                _PUT_TEXT,
                [
                    (text_id, time_ms, now + (ttl_s or inf), value or None, now, marked_until)
                    for text_id, time_ms, value, ttl_s in texts
                    if text_id not in known
                ],
            )
            rows = sum([len(claim.companies) for claim, _ in new])
            count(db, {_SIZE: {"rows": rows}, FATES: {SCORED: len(new)} if new and counted else {}})
        return known

    def texts(self, text_ids: Sequence[str]) -> dict[str, bytes]:
        query = "SELECT id, CAST(value AS BLOB) FROM post_texts WHERE value NOT NULL AND expires > ? AND id"
        with self._file.transaction() as db:
            return lookup(db, query, text_ids, time.time())

    def keep_texts(self, text_ids: Sequence[str]) -> None:
        self._for_each(text_ids, f"UPDATE post_texts SET time_ms = time_ms + {KEPT_MS} WHERE time_ms < {KEPT_MS}")

    def release_texts(self, text_ids: Sequence[str], rows_from_ms: int) -> None:
        self._for_each(
            text_ids,
            f"UPDATE post_texts SET time_ms = time_ms - {KEPT_MS} WHERE time_ms >= {KEPT_MS}",
            f"DELETE FROM post_texts WHERE time_ms <= {rows_from_ms:d}",
        )

    def lift_expiry(self, text_ids: Sequence[str]) -> None:
        self._for_each(text_ids, "UPDATE post_texts SET expires = 9e999 WHERE expires < 9e999")

    def _for_each(self, text_ids: Sequence[str], *statements: str) -> None:
        """Runs statements that end within their WHERE on each of the texts that is not deleted."""
        with self._file.transaction(write=True) as db:
            for statement in statements:
                db.executemany(f"{statement} AND value NOT NULL AND id = ?", zip(text_ids))

    def delete_texts(self, text_ids: Sequence[str]) -> None:
        now = time.time()
        with self._file.transaction(write=True) as db:
            kept = lookup(db, "SELECT id, 1 FROM post_texts WHERE id", text_ids)
            seen = kept | lookup(db, "SELECT id, 1 FROM claims WHERE id", text_ids)
            marks = [(id, now + (base.DELETED_TTL_S if id in seen else base.DELETED_UNSEEN_TTL_S)) for id in text_ids]
            db.executemany("INSERT OR REPLACE INTO post_texts VALUES (?, 0, ?, NULL)", marks)
        self._holds_deleted_text |= bool(kept)

    def _sweep_texts(self, expired_s: float) -> None:
        with self._file.transaction(write=True) as db:
            # The second condition is that of the index.
            db.execute("DELETE FROM post_texts WHERE expires <= ? AND expires < 9e999", (expired_s,))
        # The write-ahead log has a deleted text until it is emptied.
        self._holds_deleted_text = self._holds_deleted_text and not self._file.empty_log()

    def row_count(self) -> int:
        return sum(n for (n,) in self._file.select("SELECT CAST(n AS INTEGER) FROM counters WHERE book = ?", _SIZE))

    def oldest_claims(self, limit: int) -> list[Claim]:
        found = self._file.select("SELECT claim FROM claims ORDER BY time_ms, id LIMIT ?", limit)
        return [claim_in(data) for (data,) in found]

    def forget(self, claims: Sequence[Claim]) -> None:
        with self._file.transaction(write=True) as db:
            held = lookup(db, "SELECT id, time_ms FROM claims WHERE id", [claim.post_id for claim in claims])
            gone = [claim for claim in claims if held.get(claim.post_id) == claim.time_ms]
            db.executemany("DELETE FROM claims WHERE id = ?", [(claim.post_id,) for claim in gone])
            texts = [(claim.text_id, claim.time_ms) for claim in claims]
            db.executemany("DELETE FROM post_texts WHERE id = ? AND time_ms <= ? AND value NOT NULL", texts)
            count(db, {_SIZE: {"rows": -sum([len(claim.companies) for claim in gone])}})


def count(db: sqlite3.Connection, counters: Counters) -> None:
    added = [(group, name, n) for group, counts in counters.items() for name, n in counts.items()]
    db.executemany("INSERT INTO counters VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET n = n + excluded.n", added)


def lookup(db: sqlite3.Connection, query: str, keys: Sequence[str], *values: object) -> dict[str, Any]:
    """Runs a query for two columns, which ends on the name of the column that is to be among `keys`."""
    found: dict[str, Any] = {}
    for start in range(0, len(keys), _MAX_VARIABLES):
        chunk = keys[start : start + _MAX_VARIABLES]
        found.update(db.execute(f"{query} IN ({','.join('?' * len(chunk))})", (*values, *chunk)))
    return found
