"""What each shard costs its owner, on one Redis and on a Cluster: `python -m benchmarks.shards`.

Sixteen owners take turns on the aged store, so each is timed as if it had a core to itself.
"""

import gc
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import click
import msgspec
import redis

from benchmarks.aged import TODAY, Aged, posts
from benchmarks.cpu import redis_cpu_s
from tickerstorm.commit.access import StoreAccess
from tickerstorm.commit.admission import admit
from tickerstorm.commit.batch import ScoredBatch
from tickerstorm.commit.owner import Owner
from tickerstorm.pipeline.steps import GC_THRESHOLD, Steps
from tickerstorm.records import Batch, Post
from tickerstorm.settings import Settings
from tickerstorm.state.keys import SHARDS, shard_of
from tickerstorm.store import open_store
from tools.redis_cluster import RedisCluster

POSTS_A_SECOND = 6000
BATCH_POSTS = 250
WARM_UP, TIMED = 60, 96
"""In batches."""

_BATCHES_BETWEEN_TICKS = 2 * POSTS_A_SECOND // BATCH_POSTS


@contextmanager
def aged_cluster(aged: Aged, folder: Path) -> Iterator[tuple[str, list[Any]]]:
    """Keys have the same names on a Cluster, so the aged store is copied key by key."""
    with aged.redis(TODAY) as url, RedisCluster(folder, replicas=False) as cluster:
        source: Any = redis.Redis.from_url(url)
        target: Any = redis.RedisCluster.from_url(cluster.url)
        keys = source.scan_iter(count=1000)
        while some := list(islice(keys, 1000)):
            reading, writing = source.pipeline(transaction=False), target.pipeline()
            for key in some:
                reading.dump(key)
            for key, value in zip(some, reading.execute(), strict=True):
                writing.execute_command("RESTORE", key, 0, value)
            writing.execute()
        yield cluster.url, [target.get_redis_connection(node) for node in target.get_primaries()]


def measure(title: str, url: str, nodes: Sequence[Any], batches: Sequence[ScoredBatch], model_version: str) -> str:
    settings = Settings(store=url, model="words")
    mentions: Counter[int] = Counter()
    busy_s = [0.0] * SHARDS
    with ExitStack() as stack:
        admitter, *writers = (
            StoreAccess(stack.enter_context(open_store(settings)), settings, "replay", model_version)
            for _ in range(1 + SHARDS)
        )
        owners = list(map(Owner, writers))
        for number, batch in enumerate(batches):
            if number == WARM_UP:
                mentions, busy_s, before_s = Counter(), [0.0] * SHARDS, list(map(redis_cpu_s, nodes))
            entries, _ = admit(admitter, f"shards-{number}", batch)
            for shard, owner in enumerate(owners):
                own = {company: rows for company, rows in entries.items() if shard_of(company) == shard}
                started = time.perf_counter()
                owner.commit(own)
                if number % _BATCHES_BETWEEN_TICKS == 0:
                    owner.refresh([shard])
                busy_s[shard] += time.perf_counter() - started
                mentions[shard] += sum(map(len, own.values()))
    timed = TIMED * BATCH_POSTS
    node_us = [(redis_cpu_s(node) - before) * 1e6 / timed for node, before in zip(nodes, before_s, strict=True)]
    ranked = sorted(range(SHARDS), key=busy_s.__getitem__, reverse=True)
    shards = [
        f"{busy_s[shard] * 1e6 / timed:.0f} µs ({mentions[shard] / mentions.total():.0%})"
        for shard in (ranked[0], ranked[SHARDS // 2], ranked[-1])
    ]
    cells = title, *shards, f"{sum(busy_s) * 1e6 / timed:.0f} µs", f"{sum(node_us):.0f} µs", f"{max(node_us):.0f} µs"
    return f"| {' | '.join(cells)} |"


@click.command(help=__doc__)
def main() -> None:
    gc.set_threshold(GC_THRESHOLD)
    columns = "Store", "Busiest shard", "Median", "Quietest", "All 16", "Redis's CPU", "On its busiest node"
    click.echo(f"| {' | '.join(columns)} |\n{'| --- ' * len(columns)}|")
    with tempfile.TemporaryDirectory() as folder:
        aged, steps, number = Aged(Path(folder)), Steps(Settings(model="words")), (WARM_UP + TIMED) * BATCH_POSTS
        stream = msgspec.convert(list(posts(number, aged.end, timedelta(seconds=number / POSTS_A_SECOND))), list[Post])
        batches = [steps.process(Batch(stream[at : at + BATCH_POSTS])) for at in range(0, number, BATCH_POSTS)]
        gc.freeze()
        with aged.redis(TODAY) as url:
            click.echo(measure("one Redis", url, [redis.Redis.from_url(url)], batches, steps.model.version))
        with aged_cluster(aged, Path(folder, "cluster")) as (url, nodes):
            click.echo(measure("a Cluster of three", url, nodes, batches, steps.model.version))


if __name__ == "__main__":
    main()
