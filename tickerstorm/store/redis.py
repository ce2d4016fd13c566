"""The shared store: Redis, with the keys and channels that downstream services rely on."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import redis

from tickerstorm.errors import StoreUnavailable
from tickerstorm.records import Heartbeat
from tickerstorm.settings import Settings
from tickerstorm.state import Claim, Commit, Header, Key, Stream
from tickerstorm.store.base import DELETED_TTL_S, DELETED_UNSEEN_TTL_S, STREAM_CAPS, TOKEN_TTL_S, Store
from tickerstorm.store.redis_client import connect
from tickerstorm.times import to_ms

T = TypeVar("T")
Command = Sequence[str]

_CHUNK = 1000
"""Lua can pass only some 8,000 arguments to a command, and a long script holds up every other client."""


class RedisStore(Store):
    def __init__(self, url: str, settings: Settings) -> None:
        self.client, self.address = connect(url, settings)
        self._prefix = f"{settings.redis_prefix}:"
        self._script = self.client.register_script(Path(__file__).with_name("atomic.lua").read_text(encoding="utf-8"))

    @contextmanager
    def connection(self) -> Iterator[Any]:
        """The client, with its errors turned into ours."""
        try:
            yield self.client
        except redis.AuthenticationError:
            raise StoreUnavailable(
                f"Redis at {self.address} wants another password: "
                "set TICKERSTORM_REDIS_PASSWORD or TICKERSTORM_REDIS_PASSWORD_FILE."
            ) from None
        except redis.RedisError as error:
            reason = str(error).rstrip(".").replace(". ", ": ")
            raise StoreUnavailable(f"Cannot use Redis at {self.address} ({reason}): check that it is up.") from None

    def _call(self, command: str, key: str, *arguments: object) -> Any:
        with self.connection() as client:
            return getattr(client, command)(self._prefix + key, *arguments)

    def _hash(self, key: str) -> dict[str, str]:
        return {name.decode(): value.decode() for name, value in self._call("hgetall", key).items()}

    def _atomic(self, step: str, *arguments: object) -> Any:
        with self.connection():
            return self._script(args=[self._prefix, step, msgspec.msgpack.encode(arguments)])

    def _sheet(self, kind: str, day: int, company: str) -> str:
        return f"{self._prefix}cells:{kind}:{day}:{company}"

    def close(self) -> None:
        self.client.close()

    def _header(self) -> dict[str, str]:
        return self._hash("header")

    def _create(self, fields: Mapping[str, str]) -> None:
        self._atomic("create", [part for field in fields.items() for part in field])

    def _amend(self, fields: Mapping[str, str]) -> None:
        self._call("hset", "header", None, None, fields)

    def _latest(self) -> Iterable[bytes]:
        return list(self._call("hvals", "latest"))

    def beat(self, heartbeat: Heartbeat) -> None:
        super().beat(heartbeat)
        self._call("publish", "heartbeat", msgspec.json.encode(heartbeat))

    def observe(self, hours: Collection[int], newest_ms: int) -> None:
        self._atomic("observe", [str(hour) for hour in hours], str(newest_ms))

    def observed(self, first_hour: int, last_hour: int) -> list[int]:
        return [int(hour) for hour in self._call("zrangebyscore", "hours", first_hour, last_hour)]

    def settle(self, revision: int) -> None:
        self._atomic("settle", revision)

    def claim(self, claims: Sequence[Claim], text_ttl_s: int) -> dict[str, str]:
        known = [pair for chunk in _chunks(claims) for pair in self._atomic("claim", chunk, str(text_ttl_s))]
        return {post_id.decode(): version.decode() for post_id, version in known}

    def texts(self, text_ids: Sequence[str]) -> dict[str, bytes]:
        with self.connection() as client:
            values = client.mget([f"{self._prefix}text:{text_id}" for text_id in text_ids]) if text_ids else []
        return _present(text_ids, values)

    def delete_texts(self, text_ids: Sequence[str]) -> None:
        for chunk in _chunks(text_ids):
            self._atomic("delete_texts", chunk, DELETED_TTL_S, DELETED_UNSEEN_TTL_S)

    def once(self, token: str, counts: Mapping[str, int], messages: Sequence[tuple[Stream, bytes]] = ()) -> bool:
        commands: list[Command] = [("HINCRBY", f"{self._prefix}counts", fate, str(n)) for fate, n in counts.items()]
        for stream, data in messages:
            commands += self._sending(stream, stream, data.decode())
        return bool(self._atomic("once", token, TOKEN_TTL_S, commands))

    def counts(self) -> dict[str, int]:
        return {fate: int(n) for fate, n in self._hash("counts").items()}

    def heads(self, companies: Sequence[str]) -> dict[str, bytes]:
        return _present(companies, self._call("hmget", "heads", companies) if companies else [])

    def cells(self, keys: Sequence[Key]) -> dict[Key, bytes]:
        sheets: dict[tuple[str, int, str], list[Key]] = defaultdict(list)
        for key in keys:
            sheets[key[:3]].append(key)
        reads = [
            (self._sheet(*sheet), *[key[3] for key in some])
            for sheet, wanted in sheets.items()
            for some in _chunks(wanted)
        ]
        values = [value for chunk in _chunks(reads) for found in self._atomic("cells", chunk) for value in found]
        return _present([key for wanted in sheets.values() for key in wanted], values)

    def scan(self, kind: str, first_day: int, last_day: int, company: str | None = None) -> Iterator[tuple[Key, bytes]]:
        days = self._days(kind, first_day, last_day)
        # A day's rows are many, so the days of those are fetched one by one.
        for some_days in _chunks(days, 32 if company and kind != "rows" else 1):
            owners = [company] if company else self._owners(kind, some_days[0])
            sheets = [(day, owner) for day in some_days for owner in owners]
            with self.connection() as client, client.pipeline(transaction=False) as pipe:
                for day, owner in sheets:
                    pipe.hgetall(self._sheet(kind, day, owner))
                found = pipe.execute()
            for (day, owner), cells in zip(sheets, found, strict=True):
                for name, value in sorted(cells.items()):
                    yield (kind, day, owner, name.decode()), value

    def _days(self, kind: str, first_day: int, last_day: int) -> list[int]:
        return [int(day) for day in self._call("zrangebyscore", f"days:{kind}", first_day, last_day)]

    def _owners(self, kind: str, day: int) -> list[str]:
        return sorted(company.decode() for company in self._call("smembers", f"companies:{kind}:{day}"))

    def commit(self, header: Header, commits: Sequence[Commit]) -> list[str]:
        lost = []
        for chunk in _chunks(commits, 200):
            guarded = [(one.update.company, one.update.seq - 1, _sheets(one), self._commands(one)) for one in chunk]
            lost += self._atomic("commit", header.epoch, header.revision, guarded)
        return [company.decode() for company in lost]

    def _commands(self, commit: Commit) -> list[Command]:
        prefix, update, company = self._prefix, commit.update, commit.update.company
        latest = msgspec.json.encode(update).decode()
        commands: list[Command] = [
            ("HSET", f"{prefix}heads", company, commit.head.decode()),
            ("HSET", f"{prefix}latest", company, latest),
        ]
        commands += [("HINCRBY", f"{prefix}days", str(day), str(rows)) for day, rows in commit.new_rows.items()]
        if update.thin:
            commands.append(("ZREM", f"{prefix}ranking", company))
        else:
            commands.append(("ZADD", f"{prefix}ranking", str(update.score), company))
            commands.append(("ZADD", f"{prefix}stale-at", str(to_ms(update.stale_at)), company))
        commands += self._sending("updates", f"scores:{company}", latest)
        for stream, data in commit.messages:
            commands += self._sending(stream, stream, data.decode())
        return commands

    def _sending(self, stream: Stream, channel: str, data: str) -> list[Command]:
        return [
            ("XADD", self._prefix + stream, "MAXLEN", "~", str(STREAM_CAPS[stream]), "*", "data", data),
            ("PUBLISH", self._prefix + channel, data),
        ]

    def rows_per_day(self) -> dict[int, int]:
        return {int(day): int(rows) for day, rows in self._hash("days").items()}

    def fold(self, first_day: int) -> None:
        self._atomic("close_days", first_day)
        for day in [day for day in self.rows_per_day() if day < first_day]:
            for post_ids in _chunks(self._call("lrange", f"posts:{day}", 0, -1)):
                self._call("hdel", "posts", *post_ids)
            texts = [f"text:{text_id.decode()}" for text_id in self._call("lrange", f"texts:{day}", 0, -1)]
            self._unlink([self._prefix + key for key in (*texts, f"posts:{day}", f"texts:{day}")])
            self._call("hdel", "days", day)

    def prune(self, kind: str, first_day: int) -> None:
        for day in self._days(kind, 0, first_day - 1):
            sheets = [self._sheet(kind, day, owner) for owner in self._owners(kind, day)]
            self._unlink([*sheets, f"{self._prefix}companies:{kind}:{day}"])
            self._call("zrem", f"days:{kind}", day)

    def _unlink(self, keys: Sequence[str]) -> None:
        with self.connection() as client:
            for chunk in _chunks(keys):
                client.unlink(*chunk)

    def sweep(self, now_ms: int) -> None:
        self._atomic("unrank", str(now_ms))

    def read(self, stream: Stream, after: str, limit: int) -> list[tuple[str, bytes]] | None:
        if not after:
            return _messages(self._call("xrange", stream, "-", "+", limit))
        if not re.fullmatch(r"[0-9]{1,18}-[0-9]{1,18}", after):
            return None
        found = _messages(self._call("xrange", stream, after, "+", limit + 1))
        return found[1:] if found and found[0][0] == after else None

    def newest(self, stream: Stream, limit: int) -> list[tuple[str, bytes]]:
        return _messages(self._call("xrevrange", stream, "+", "-", limit))

    def wait(self, cursors: Mapping[Stream, str], wait_s: float) -> None:
        streams = {self._prefix + stream: cursor or "0" for stream, cursor in cursors.items()}
        with self.connection() as client:
            client.xread(streams, count=1, block=max(1, round(min(wait_s, 2) * 1000)))

    def notes(self, book: str) -> dict[str, str]:
        return self._hash(f"notes:{book}")

    def write_notes(self, book: str, notes: Mapping[str, str], drop: Iterable[str] = ()) -> None:
        key = f"{self._prefix}notes:{book}"
        with self.connection() as client, client.pipeline() as pipe:
            if notes:
                pipe.hset(key, mapping=notes)
            if names := list(drop):
                pipe.hdel(key, *names)
            pipe.execute()


def _sheets(commit: Commit) -> list[tuple[str, str, Sequence[str]]]:
    """A commit's cells by kind and day, with names and values in turn."""
    sheets: dict[tuple[str, int], list[str]] = defaultdict(list)
    for (kind, day, _, name), value in commit.cells.items():
        sheets[kind, day] += (name, value.decode())
    return [(kind, str(day), chunk) for (kind, day), fields in sheets.items() for chunk in _chunks(fields)]


def _chunks(items: Sequence[T], size: int = _CHUNK) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _present(keys: Sequence[T], values: Sequence[bytes | None]) -> dict[T, bytes]:
    return {key: value for key, value in zip(keys, values, strict=True) if value}


def _messages(entries: Iterable[tuple[bytes, dict[bytes, bytes]]]) -> list[tuple[str, bytes]]:
    return [(cursor.decode(), fields[b"data"]) for cursor, fields in entries]
