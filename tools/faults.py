"""The faults of the drill."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import redis

from tickerstorm.state.keys import shard_of
from tickerstorm.store.redis_keys import Keys
from tools.redis_cluster import RedisCluster
from tools.rig import Rig

UNREPLICATED_S = 2


@dataclass
class Victim:
    """A run that is under way."""

    rig: Rig
    keys: Keys
    outage_s: float
    restart: Callable[[], None]
    """Kills the topology or the embedded engine, and starts it again."""
    cluster: RedisCluster | None = None

    @property
    def redis_cluster(self) -> RedisCluster:
        assert self.cluster
        return self.cluster

    @property
    def busy_key(self) -> str:
        return busy_key(self.keys)


def busy_key(keys: Keys) -> str:
    """A key in the shard of the company that recordings name most. Its primary is the one that a failover kills."""
    return keys.in_shard(shard_of("AAPL"), "state")


class Fault(NamedTuple):
    title: str
    strike: Callable[[Victim], float | None]
    """May give the time from which recovery counts, if that is not its own end."""
    embedded: bool = False
    on_cluster: bool = False
    """Whether the store is a Redis Cluster."""
    loses_commits: bool = False
    piped: bool = False
    """Whether the posts come through a pipe, which, like a live source, cannot be read again."""


def _kill_task(marker: str) -> Callable[[Victim], None]:
    return lambda victim: victim.rig.processes(marker)[0].kill()


def _kill_worker(victim: Victim) -> None:
    with_spout = victim.rig.processes("PostSpout")[0].parent()
    next(jvm for jvm in victim.rig.workers() if jvm != with_spout).kill()


def _stop_redis(victim: Victim, share: float = 1) -> None:
    victim.rig.redis.stop()
    time.sleep(share * victim.outage_s)
    victim.rig.redis.start()


def _reshard(victim: Victim) -> None:
    for key in (victim.busy_key, victim.keys.header, victim.keys.public("updates")):
        victim.redis_cluster.move(key, between=lambda: time.sleep(0.5))


def _fail_over(victim: Victim) -> float:
    primary, began = victim.redis_cluster.primary_of(victim.busy_key), time.monotonic()
    victim.redis_cluster.fail_over(primary)
    return began


def _fail_over_with_loss(victim: Victim) -> float:
    cluster = victim.redis_cluster
    cluster.cut_replication(primary := cluster.primary_of(victim.busy_key))
    with redis.Redis("127.0.0.1", primary) as node:
        replicated = node.hget(victim.busy_key, "fence")
        time.sleep(UNREPLICATED_S)
        # On a busy machine the pause alone may hold no commit.
        victim.rig.until(lambda: node.hget(victim.busy_key, "fence") != replicated)
    return _fail_over(victim)


_BEHIND = f"`kill -9` a primary whose replica is {UNREPLICATED_S} s behind"

FAULTS = {
    "bolt": Fault("`kill -9` the publish bolt's process", _kill_task("PublishBolt")),
    "spout": Fault("`kill -9` the spout's process", _kill_task("PostSpout")),
    "worker": Fault("`kill -9` the worker JVM that does not hold the spout", _kill_worker),
    "nimbus": Fault("`kill -9` Nimbus and restart it", lambda victim: victim.rig.cluster.restart_nimbus()),
    "redis": Fault("Stop Redis for {outage_s:g} s", _stop_redis),
    "emptied": Fault("Empty Redis with `FLUSHALL`", lambda victim: victim.rig.empty_redis(), loses_commits=True),
    "resubmit": Fault("Kill the topology with no wait, and resubmit it", lambda victim: victim.restart()),
    "resharding": Fault("Redis Cluster: move three busy slots", _reshard, on_cluster=True),
    "failover": Fault("Redis Cluster: `kill -9` the primary that `store` names", _fail_over, on_cluster=True),
    "lossy_failover": Fault(f"Redis Cluster: {_BEHIND}", _fail_over_with_loss, on_cluster=True, loses_commits=True),
    "lossy_failover_piped": Fault(
        "The same, on a stream that cannot be read again",
        _fail_over_with_loss,
        on_cluster=True,
        loses_commits=True,
        piped=True,
    ),
    "embedded_kill": Fault("Embedded engine: `kill -9` and rerun", lambda victim: victim.restart(), embedded=True),
    "embedded_redis": Fault(
        "Embedded engine: stop Redis for {brief_outage_s:g} s", lambda victim: _stop_redis(victim, 0.25), embedded=True
    ),
}

RUNS = (
    ("emptied",),
    ("bolt", "spout"),
    ("worker", "redis"),
    ("failover", "resubmit"),
    ("resharding", "nimbus"),
    ("lossy_failover",),
    ("lossy_failover_piped",),
    ("embedded_kill", "embedded_redis"),
)
"""A fault that makes a recording start again would hide what an earlier one lost, so it comes first or alone.
A resubmit follows the failover, so that new processes must find the Cluster without the node that they are given."""
