"""Turns commits into steps that Redis takes whole, if their shards' fences have not moved."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import msgspec

from tickerstorm.state.keys import END, just_after
from tickerstorm.state.records import Commit, Write
from tickerstorm.store import base
from tickerstorm.store.redis_client import Command, RedisClient, listed, step
from tickerstorm.store.redis_keys import Keys
from tickerstorm.store.redis_public import Outbox, Relay, keys_in, outgoing

WRITES_IN_A_STEP = 160
"""Redis serves nobody else during a step, and takes a few milliseconds for this many cells."""

_encode = msgspec.json.Encoder().encode


def journal_field(offset: int) -> str:
    """A shard's journal is a ring of fields beside its fence, so that one command writes both."""
    return f"journal:{offset % base.JOURNAL_ENTRIES}"


def commit_to_one_redis(client: RedisClient, keys: Keys, commits: Sequence[Commit]) -> list[int]:
    """Gives the shards whose fence had moved."""

    def refused(groups: Sequence[Sequence[Commit]]) -> list[Commit]:
        steps = [
            _fenced(keys, group, [*chain(*[_own(keys, one) for one in group], *outgoing(keys, group).values())])
            for group in groups
        ]
        return [one for group, held in zip(groups, client.many(steps), strict=True) if not held for one in group]

    # One moved fence stops its whole step, so the commits in that are tried again, each alone.
    doubtful = refused(list(_together(commits)))
    return [one.shard for one in (refused([[one] for one in doubtful]) if len(doubtful) > 1 else doubtful)]


def commit_to_cluster(client: RedisClient, keys: Keys, relay: Relay, commits: Sequence[Commit]) -> list[int]:
    """Gives the shards whose fence had moved."""
    steps, outboxes = [], {}
    for commit in commits:
        outbox = outboxes[commit.shard] = Outbox(commit.epoch, commit.entry.fence, outgoing(keys, [commit]))  # type: ignore[arg-type]
        keeping = "HSET", keys.in_shard(commit.shard, "state"), "outbox", msgspec.msgpack.encode(outbox)
        steps.append(_fenced(keys, [commit], [*_keeping_keys(_own(keys, commit)), keeping]))
    moved = [commit.shard for commit, held in zip(commits, client.many(steps), strict=True) if not held]
    if outboxes:
        relay.send({shard: outbox for shard, outbox in outboxes.items() if shard not in moved}, commits[0].epoch)
    return moved


def putting(keys: Keys, writes: Iterable[Write]) -> list[Command]:
    """A series is a sorted set whose members are a cell's key followed by its value."""
    removals: list[Command] = []
    additions: dict[tuple[str, str], list[Any]] = {}
    for series, company, key, value, may_exist in map(msgspec.structs.astuple, writes):
        addition = additions.get((series, company))
        if addition is None:
            addition = additions[series, company] = ["ZADD", keys.series(series, company)]
        addition += b"0", key + value
        if may_exist:
            removals.append(("ZREMRANGEBYLEX", addition[1], b"[" + key, b"(" + just_after(key)))
    return [*removals, *additions.values()]


def _together(commits: Sequence[Commit]) -> Iterator[list[Commit]]:
    group: list[Commit] = []
    size = 0
    for commit in commits:
        own = len(commit.writes) + len(commit.updates)
        if group and size + own > WRITES_IN_A_STEP:
            yield group
            group, size = [], 0
        group.append(commit)
        size += own
    if group:
        yield group


def _own(keys: Keys, commit: Commit) -> list[Command]:
    """What a commit writes within its shard."""
    fence, state = commit.entry.fence, keys.in_shard(commit.shard, "state")
    # A Redis that is full refuses only the first write of a script, and only if that needs memory.
    commands: list[Command] = [
        ("HSET", state, "fence", _encode(fence), journal_field(fence.offset), _encode(commit.entry))
    ]
    if commit.company_records:
        commands.append(("HSET", keys.in_shard(commit.shard, "heads"), *chain(*commit.company_records.items())))
    for span in commit.drops:
        commands.append(("ZREMRANGEBYLEX", keys.series(span.series, span.company), b"[" + span.low, b"(" + span.high))
    return commands + putting(keys, commit.writes)


def _fenced(keys: Keys, commits: Sequence[Commit], commands: Sequence[Command]) -> Command:
    states = [keys.in_shard(commit.shard, "state") for commit in commits]
    fences = [_encode(commit.after) if commit.after.offset else "" for commit in commits]
    return step("run_if", keys_in(commands, states), "fence", len(fences), *fences, *listed(commands))


def _keeping_keys(commands: list[Command]) -> list[Command]:
    """Holds a member in each series that the commands could empty.

    While a slot is moving, a key that has gone counts as another node's, and a step that touches it stops half done.
    """
    keys = {command[1]: None for command in commands if command[0] == "ZREMRANGEBYLEX"}
    fencing, *rest = commands
    return [fencing, *[("ZADD", key, 0, END) for key in keys], *rest, *[("ZREM", key, END) for key in keys]]
