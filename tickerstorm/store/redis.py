"""The shared store: one Redis or a Cluster."""

import re
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain

import msgspec

from tickerstorm.records import Heartbeat
from tickerstorm.settings import Settings
from tickerstorm.state.keys import TIME_BYTES
from tickerstorm.state.records import (
    FATES,
    SCORED,
    Cell,
    Commit,
    Fence,
    JournalEntry,
    Span,
    Stream,
    Write,
)
from tickerstorm.store import base
from tickerstorm.store.base import Store, fence_in, journal_entry_in
from tickerstorm.store.format1 import RedisFormat1
from tickerstorm.store.interfaces import PAGE, Counters
from tickerstorm.store.redis_client import Command, RedisClient, listed, step
from tickerstorm.store.redis_commits import (
    WRITES_IN_A_STEP,
    commit_to_cluster,
    commit_to_one_redis,
    journal_field,
    putting,
)
from tickerstorm.store.redis_keys import Keys, by_shard, chunks
from tickerstorm.store.redis_posts import RedisPosts, number
from tickerstorm.store.redis_public import Relay, keys_in, sending

_encode = msgspec.json.Encoder().encode


class RedisStore(RedisPosts, Store):
    writes_per_commit = WRITES_IN_A_STEP

    def __init__(self, url: str, settings: Settings) -> None:
        self.client = RedisClient(url, settings)
        self.address, self.connection = self.client.address, self.client.connection
        self._one, self._many = self.client.one, self.client.many
        self._keys = Keys(settings.redis_prefix)
        self._relay = Relay(self.client, self._keys)

    def close(self) -> None:
        self.client.close()

    def _hash(self, key: str) -> dict[bytes, bytes]:
        """A hash of any size, read a page at a time."""
        cursor, found = 0, {}
        while True:
            cursor, page = self._one("HSCAN", key, cursor, "COUNT", PAGE)
            found.update(page)
            if not cursor:
                return found

    def _text_hash(self, key: str) -> dict[str, str]:
        return _as_text(self._hash(key))

    def _home(self, own: str) -> str:
        return self._keys.beside("header", own)

    def header_fields(self) -> dict[str, str]:
        return _as_text(self._one("HGETALL", self._keys.header))

    def amend(self, fields: Mapping[str, str | None], only_if: tuple[str, str | None]) -> bool:
        key = self._keys.header
        commands = [
            ("HDEL", key, name) if value is None else ("HSET", key, name, value) for name, value in fields.items()
        ]
        return bool(self._one(*step("run_if", [key], only_if[0], 1, only_if[1] or "", *listed(commands))))

    def check_rights(self) -> None:
        keys = self._keys
        # Each command's name, with as many arguments as it takes.
        needs = "HSET 2, HSETNX 2, HINCRBY 2, HDEL 1, HEXISTS 1, ZADD 2, ZREM 1, ZREMRANGEBYLEX 2, ZREMRANGEBYRANK 2, "
        needs += "ZLEXCOUNT 2, ZCOUNT 2, ZCARD 0, SET 1, SETRANGE 2, GETRANGE 2, EXPIRE 1, DEL 0, XADD 3"
        commands = [(need.split()[0], keys.header, *"0" * int(need[-1])) for need in needs.split(", ")]
        channels = "scores:AAPL", "alerts", "events", "heartbeat", "dead-letters"
        commands += [("PUBLISH", keys.public(channel), "") for channel in channels]
        declared = [keys.public("latest"), keys.in_shard(0, "state")]
        self._many([step("check", [keys.header], *listed(commands)), *[step("check", [key]) for key in declared]])

    def evictions(self) -> int:
        # The other policies take only keys that expire, which are X's texts and marks of deletion.
        if not any(info.get("maxmemory_policy", "").startswith("allkeys") for info in self.client.info("memory")):
            return 0
        return sum(int(info.get("evicted_keys", 0)) for info in self.client.info("stats"))

    def format1(self) -> RedisFormat1:
        return RedisFormat1(self.client, self._keys)

    def observe(self, hours: Collection[int], newest_ms: int) -> None:
        keys = [self._keys.header, self._home("hours")]
        # Until all of a batch's hours are in, none of them is before the newest post.
        *first, last = list(chunks(sorted(hours), PAGE)) or [[]]
        for some in first:
            self._one(*step("observe", keys, 0, *some))
        self._one(*step("observe", keys, newest_ms, *last))

    def observed(self, first_hour: int) -> list[int]:
        hours: list[int] = []
        while True:
            page = self._one("ZRANGEBYSCORE", self._home("hours"), first_hour, "+inf", "LIMIT", 0, 4 * PAGE)
            hours += map(number, page)
            if len(page) < 4 * PAGE:
                return hours
            first_hour = hours[-1] + 1

    def once(self, token: str, counters: Counters, messages: Sequence[tuple[Stream, bytes]] = ()) -> bool:
        commands: list[Command] = [
            ("HINCRBY", self._home(f"counters:{group}"), name, n)
            for group, counts in counters.items()
            for name, n in counts.items()
        ]
        keys = [self._home("tokens"), *keys_in(commands)]
        if not self._one(*step("once", keys, token, int(time.time()), *listed(commands))):
            return False
        sendings = [sending(self._keys, stream, data) for stream, data in messages]
        self._many([step("run", keys_in(commands), *listed(commands)) for commands in sendings])
        return True

    def has_used(self, token: str) -> bool:
        return self._one("ZSCORE", self._home("tokens"), token) is not None

    def counters(self, group: str) -> dict[str, int]:
        counts = {name: number(n) for name, n in self._text_hash(self._home(f"counters:{group}")).items()}
        if group == FATES and (scored := sum(map(number, self._in_each_shard("HGET", "counters", SCORED)))):
            counts[SCORED] = counts.get(SCORED, 0) + scored
        return counts

    def drop_counters(self, group: str, names: Collection[str]) -> None:
        self._many([("HDEL", self._home(f"counters:{group}"), *some) for some in chunks(list(names), PAGE)])

    def fences(self, shards: Collection[int], epoch: str) -> dict[int, Fence]:
        found = self._many([("HGET", self._keys.in_shard(shard, "state"), "fence") for shard in shards])
        fences = {shard: fence_in(data) if data else Fence() for shard, data in zip(shards, found, strict=True)}
        if self.client.is_cluster:
            self._relay.catch_up(fences, epoch)
        return fences

    def journal(self, shard: int) -> list[JournalEntry]:
        fields = map(journal_field, range(base.JOURNAL_ENTRIES))
        found = filter(None, self._one("HMGET", self._keys.in_shard(shard, "state"), *fields))
        return sorted(map(journal_entry_in, found), key=lambda entry: entry.fence.offset)

    def commit(self, commits: Sequence[Commit]) -> list[int]:
        if self.client.is_cluster:
            return commit_to_cluster(self.client, self._keys, self._relay, commits)
        return commit_to_one_redis(self.client, self._keys, commits)

    def company_records(self, companies: Sequence[str]) -> dict[str, bytes]:
        groups = list(by_shard(companies, str))
        found = self._many([("HMGET", self._keys.in_shard(shard, "heads"), *names) for shard, names in groups])
        pairs = zip(chain(*[names for _, names in groups]), chain(*found), strict=True)
        return {company: head for company, head in pairs if head}

    def companies(self) -> list[str]:
        return sorted(company.decode() for company in chain(*self._in_each_shard("HKEYS", "heads")))

    def _latest(self, companies: Sequence[str] | None) -> Iterable[bytes]:
        key = self._keys.public("latest")
        if companies is None:
            return self._hash(key).values()
        return filter(None, chain(*self._many([("HMGET", key, *some) for some in chunks(companies, PAGE)])))

    def pages(self, spans: Sequence[Span], limit: int, reverse: bool = False) -> list[list[Cell]]:
        name, order = ("ZREVRANGEBYLEX", -1) if reverse else ("ZRANGEBYLEX", 1)
        found = self._many(
            [
                (name, self._keys.series(series, company), *(b"[" + low, b"(" + high)[::order], "LIMIT", 0, limit)
                for series, company, low, high in spans
            ]
        )
        return [
            [Cell(span.company, m[: (end := m.find(0, TIME_BYTES) + 1)], m[end:]) for m in members]
            for span, members in zip(spans, found, strict=True)
        ]

    def put(self, writes: Sequence[Write]) -> None:
        groups = [putting(self._keys, some) for _, some in by_shard(writes, lambda write: write.company)]
        self._many([step("run", keys_in(commands), *listed(commands)) for commands in groups])

    def drop(self, spans: Sequence[Span]) -> None:
        steps = [
            step(
                "drop",
                [self._keys.series(*span[:2]) for span in some],
                *[bound for span in some for bound in (b"[" + span.low, b"(" + span.high)],
            )
            for _, some in by_shard(spans, lambda span: span.company)
        ]
        while steps:
            steps = [one for one, unfinished in zip(steps, self._many(steps), strict=True) if unfinished]

    def sweep(self, expired_ms: int, stale_ms: int) -> None:
        keys = self._keys
        self._one(
            *step("forget_tokens", [self._home("tokens")], base.TOKENS_KEPT, expired_ms // 1000 - base.TOKEN_TTL_S)
        )
        while self._one(*step("unrank", [keys.public("ranking"), keys.beside("ranking", "stale-at")], stale_ms)):
            pass

    def beat(self, heartbeat: Heartbeat) -> None:
        super().beat(heartbeat)
        with self.connection() as client:
            client.publish(self._keys.public("heartbeat"), _encode(heartbeat))

    def read(self, stream: Stream, after: str, limit: int) -> list[tuple[str, bytes]] | None:
        if not after:
            return self._messages("XRANGE", stream, "-", "+", limit)
        if not re.fullmatch(r"[0-9]{1,18}-[0-9]{1,18}", after):
            return None
        found = self._messages("XRANGE", stream, after, "+", limit + 1)
        return found[1:] if found and found[0][0] == after else None

    def newest(self, stream: Stream, limit: int) -> list[tuple[str, bytes]]:
        return self._messages("XREVRANGE", stream, "+", "-", limit)

    def _messages(self, command: str, stream: Stream, start: str, end: str, limit: int) -> list[tuple[str, bytes]]:
        found: list[tuple[str, bytes]] = []
        while True:
            count = min(2 * PAGE, limit - len(found))
            page = self._one(command, self._keys.public(stream), start, end, "COUNT", count)
            found += [(cursor.decode(), fields.get(b"data", b"")) for cursor, fields in page]
            if len(page) < count or len(found) == limit:
                return found
            start = f"({found[-1][0]}"

    def wait(self, cursors: Mapping[Stream, str], wait_s: float) -> None:
        # A Cluster cannot wait on several slots, and relays a commit's updates last.
        watched = {"updates": cursors["updates"]} if self.client.is_cluster and "updates" in cursors else cursors
        with self.connection() as client:
            streams = {self._keys.public(stream): cursor or "0" for stream, cursor in watched.items()}
            client.xread(streams, count=1, block=max(1, round(min(wait_s, 2) * 1000)))

    def notes(self, book: str) -> dict[str, str]:
        return self._text_hash(self._keys.public(f"notes:{book}"))

    def write_notes(self, book: str, notes: Mapping[str, str], drop: Iterable[str] = ()) -> None:
        key = self._keys.public(f"notes:{book}")
        commands: list[Command] = [("HSET", key, *chain(*some)) for some in chunks(list(notes.items()), PAGE)]
        commands += [("HDEL", key, *some) for some in chunks(list(drop), PAGE)]
        self._one(*step("run", [key], *listed(commands)))

    def swap_note(self, book: str, name: str, old: str | None, new: str) -> bool:
        key = self._keys.public(f"notes:{book}")
        return bool(self._one(*step("run_if", [key], name, 1, old or "", *listed([("HSET", key, name, new)]))))


def _as_text(fields: Mapping[bytes, bytes]) -> dict[str, str]:
    return {name.decode(errors="replace"): value.decode(errors="replace") for name, value in fields.items()}
