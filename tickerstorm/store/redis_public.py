"""Fills the keys and channels that downstream services read.

On one Redis they are written within the commit. On a Cluster each is in a slot of its own, so a commit leaves them in
its shard's outbox, and they are relayed from there before the shard's next commit, by whichever writer makes that.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import msgspec
from msgspec import Struct

from tickerstorm.errors import StoreRolledBack
from tickerstorm.state.records import Commit, Fence, Stream, decoded
from tickerstorm.store.base import STREAM_CAPS
from tickerstorm.store.redis_client import Command, RedisClient, listed, step
from tickerstorm.store.redis_keys import Keys
from tickerstorm.times import to_ms

Outgoing = dict[str, list[Command]]
"""Commands by the public key in whose slot they are."""

_encode = msgspec.json.Encoder().encode


def outgoing(keys: Keys, commits: Sequence[Commit]) -> Outgoing:
    commands: Outgoing = defaultdict(list)
    ranking, stale_at = keys.public("ranking"), keys.beside("ranking", "stale-at")
    latest: list[str | bytes] = []
    thin: list[str] = []
    scores: list[str] = []
    times: list[int | str] = []
    for update, announced in [(update, commit.announced) for commit in commits for update in commit.updates]:
        company, data = update.company, _encode(update)
        latest += company, data
        if update.thin:
            thin.append(company)
        else:
            scores += str(update.score), company
            times += to_ms(update.stale_at), company
        if announced:
            commands["updates"] += sending(keys, "updates", data, f"scores:{company}")
    first: Outgoing = {"latest": [("HSET", keys.public("latest"), *latest)], "ranking": []} if latest else {}
    if scores:
        first["ranking"] += ("ZADD", ranking, *scores), ("ZADD", stale_at, *times)
    # Last, since a key that a step has emptied cannot be written again while its slot is moving.
    if thin:
        first["ranking"].append(("ZREM", ranking, *thin))
    for stream, data in [message for commit in commits for message in commit.messages]:
        commands[stream] += sending(keys, stream, data)
    return first | commands


def sending(keys: Keys, stream: Stream, data: bytes, channel: str | None = None) -> list[Command]:
    return [
        ("XADD", keys.public(stream), "MAXLEN", "~", STREAM_CAPS[stream], "*", "data", data),
        ("PUBLISH", keys.public(channel or stream), data),
    ]


def keys_in(commands: Iterable[Command], first: Iterable[str] = ()) -> list[str]:
    return list(dict.fromkeys([*first, *[command[1] for command in commands if command[0] != "PUBLISH"]]))


class Outbox(Struct, array_like=True):
    epoch: str
    fence: Fence
    commands: dict[str, list[list[object]]]


_outbox = msgspec.msgpack.Decoder(Outbox)


class Relay:
    """Each public key remembers the last commit of each shard that it has had, and so takes each once and in order."""

    def __init__(self, client: RedisClient, keys: Keys) -> None:
        self._client = client
        self._keys = keys
        self._done: dict[int, Fence] = {}
        self._marks: dict[tuple[str, str], int] = {}

    def catch_up(self, fences: Mapping[int, Fence], epoch: str) -> None:
        """Relays the last commits of these shards, in case their writer died before it could."""
        behind = [shard for shard, fence in fences.items() if fence.offset and self._done.get(shard) != fence]
        found = self._client.many([("HGET", self._keys.in_shard(shard, "state"), "outbox") for shard in behind])
        self.send({shard: decoded(_outbox, data) for shard, data in zip(behind, found, strict=True) if data}, epoch)

    def send(self, outboxes: Mapping[int, Outbox], epoch: str) -> None:
        """Raises `StoreRolledBack` if a public key or a shard turns out to have lost what it had in `epoch`."""
        ahead: dict[int, int] = {}
        lost = False
        # A subscriber that sees a gap in `updates` reloads `latest`, which must by then be as new.
        for last in (False, True):
            places = [(n, key) for n, box in outboxes.items() for key in box.commands if (key == "updates") == last]
            replies = self._client.many([self._relaying(shard, key, outboxes[shard]) for shard, key in places])
            for (shard, key), had in zip(places, replies, strict=True):
                if outboxes[shard].epoch != epoch:
                    continue
                fence, mark = outboxes[shard].fence, (key, f"{epoch}:{shard}")
                lost |= had < self._marks.get(mark, 0)
                self._marks[mark] = max(had, fence.offset)
                if had > fence.offset:
                    ahead[shard] = max(had, ahead.get(shard, 0))
        self._done |= {shard: box.fence for shard, box in outboxes.items()}
        # A key can be ahead of us because another writer is. It cannot be ahead of the shard itself.
        found = self._client.many([("HGET", self._keys.in_shard(shard, "state"), "outbox") for shard in ahead])
        for had, data in zip(ahead.values(), found, strict=True):
            lost |= not data or decoded(_outbox, data).fence.offset < had
        if lost:
            raise StoreRolledBack(f"Redis at {self._client.address} has lost writes that it had confirmed.")

    def _relaying(self, shard: int, key: str, outbox: Outbox) -> Command:
        commands, fence = outbox.commands[key], outbox.fence
        declared = [self._keys.beside(key, "relayed"), *keys_in(commands)]
        return step("run_if_later", declared, f"{outbox.epoch}:{shard}", fence.offset, *listed(commands))
