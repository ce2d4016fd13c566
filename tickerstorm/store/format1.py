"""Reads a store of format 1, as the first release wrote it, and removes it once it has been migrated."""

import time
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Protocol

from tickerstorm.state.records import KeptText
from tickerstorm.times import DAY_MS

if TYPE_CHECKING:
    from tickerstorm.store.redis_client import RedisClient
    from tickerstorm.store.redis_keys import Keys
    from tickerstorm.store.sqlite_file import SqliteFile

_PAGE = 500


class Format1(Protocol):
    def heads(self) -> dict[str, tuple[bytes, bytes]]:
        """Each company's head and newest update."""

    def days(self, kind: str) -> list[tuple[int, str]]:
        """The days and companies that have cells of a kind, the oldest first."""

    def cells(self, kind: str, day: int, company: str) -> dict[str, bytes]: ...

    def versions(self, post_ids: Sequence[str]) -> dict[str, str]: ...

    def texts(self) -> Iterator[list[KeptText]]:
        """Texts and marks of deletion, with the time that they have left."""

    def counts(self) -> dict[str, int]: ...

    def hours(self) -> list[int]: ...

    def remove(self) -> None: ...


class SqliteFormat1:
    def __init__(self, file: "SqliteFile") -> None:
        self._file = file
        self._select = file.select

    def heads(self) -> dict[str, tuple[bytes, bytes]]:
        return {row[0]: row[1:] for row in self._select("SELECT company, head, latest FROM companies")}

    def days(self, kind: str) -> list[tuple[int, str]]:
        return self._select("SELECT DISTINCT day, company FROM cells WHERE kind = ? ORDER BY day, company", kind)

    def cells(self, kind: str, day: int, company: str) -> dict[str, bytes]:
        query = "SELECT name, value FROM cells WHERE kind = ? AND day = ? AND company = ?"
        return dict(self._select(query, kind, day, company))

    def versions(self, post_ids: Sequence[str]) -> dict[str, str]:
        return dict(
            self._select(f"SELECT id, version FROM posts WHERE id IN ({','.join('?' * len(post_ids))})", *post_ids)
        )

    def texts(self) -> Iterator[list[KeptText]]:
        query, last = "SELECT rowid, id, day, expires, value FROM texts WHERE rowid > ? ORDER BY rowid LIMIT ?", 0
        while found := self._select(query, last, _PAGE):
            now, last = time.time(), found[-1][0]
            yield [
                KeptText(text_id, (day or 0) * DAY_MS, value or "", int(expires - now))
                for _, text_id, day, expires, value in found
                if expires - now >= 1
            ]

    def counts(self) -> dict[str, int]:
        return dict(self._select("SELECT fate, n FROM counts"))

    def hours(self) -> list[int]:
        return [hour for (hour,) in self._select("SELECT hour FROM hours")]

    def remove(self) -> None:
        with self._file.transaction(write=True) as db:
            for table in ("posts", "texts", "companies", "cells", "days", "counts", "tokens"):
                db.execute(f"DROP TABLE IF EXISTS {table}")


class RedisFormat1:
    def __init__(self, client: "RedisClient", keys: "Keys") -> None:
        self._client = client
        self._key = keys.public

    def _hash(self, name: str, page: int = _PAGE) -> dict[str, bytes]:
        with self._client.connection() as client:
            return {field.decode(): value for field, value in client.hscan_iter(self._key(name), count=page)}

    def _matching(self, pattern: str) -> Iterator[list[bytes]]:
        cursor = None
        while cursor != 0:
            with self._client.connection() as client:
                cursor, found = client.scan(cursor or 0, self._key(pattern), _PAGE)
            yield found

    def heads(self) -> dict[str, tuple[bytes, bytes]]:
        latest = self._hash("latest")
        return {
            company: (head, latest[company]) for company, head in self._hash("heads", 20).items() if company in latest
        }

    def days(self, kind: str) -> list[tuple[int, str]]:
        days = [int(day) for day in self._client.one("ZRANGE", self._key(f"days:{kind}"), 0, -1)]
        owners = self._client.many([("SMEMBERS", self._key(f"companies:{kind}:{day}")) for day in days])
        return [(day, company.decode()) for day, names in zip(days, owners, strict=True) for company in sorted(names)]

    def cells(self, kind: str, day: int, company: str) -> dict[str, bytes]:
        return self._hash(f"cells:{kind}:{day}:{company}")

    def versions(self, post_ids: Sequence[str]) -> dict[str, str]:
        found = self._client.one("HMGET", self._key("posts"), *post_ids)
        return {post_id: version.decode() for post_id, version in zip(post_ids, found, strict=True) if version}

    def texts(self) -> Iterator[list[KeptText]]:
        start = len(self._key("text:").encode())
        for keys in self._matching("text:*"):
            found = self._client.many(list(chain(*[[("GET", key), ("TTL", key)] for key in keys])))
            yield [
                KeptText(key[start:].decode(), 0, value.decode(), ttl_s)
                for key, value, ttl_s in zip(keys, found[::2], found[1::2], strict=True)
                if value is not None and ttl_s > 0
            ]

    def counts(self) -> dict[str, int]:
        return {fate: int(n) for fate, n in self._hash("counts").items()}

    def hours(self) -> list[int]:
        with self._client.connection() as client:
            return [int(hour) for hour, _ in client.zscan_iter(self._key("hours"), count=_PAGE)]

    def remove(self) -> None:
        self._client.one("UNLINK", *map(self._key, ("posts", "heads", "seq", "days", "counts", "hours", "stale-at")))
        for pattern in ("cells:*", "companies:*", "days:*", "posts:[0-9]*", "text:*", "texts:[0-9]*", "token:*"):
            for keys in filter(None, self._matching(pattern)):
                self._client.one("UNLINK", *keys)
