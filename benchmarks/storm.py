"""Throughput and latency through a real Storm cluster into Redis: `python -m benchmarks.storm RECORDING`.

ZooKeeper, Nimbus, two supervisors, two workers, Redis and this script all share the machine.
"""

import math
import os
import statistics
import tempfile
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from itertools import count, cycle
from pathlib import Path
from typing import Any, NamedTuple

import click
import msgspec
import redis

from tickerstorm.engine.steps import Steps
from tickerstorm.errors import TickerstormError
from tickerstorm.records import Batch, Post, Update
from tickerstorm.settings import Settings
from tickerstorm.sources.files import FileSource
from tickerstorm.store import Store
from tools.rig import Rig, finished, open_rig, posts_in

TICK_S = 0.005
WARM_UP_S = 10
ROWS = ("throughput", "firehose", "latency", "default-latency")

Sample = tuple[Post, list[str]]
"""A post and the companies for which it will be scored."""


class Paced(NamedTuple):
    posts_per_s: float
    latencies_ms: list[float]

    def __str__(self) -> str:
        cuts = statistics.quantiles(self.latencies_ms, n=100)
        return f"median {cuts[49]:,.0f} ms, 99th percentile {cuts[98]:,.0f} ms, at {self.posts_per_s:,.0f} posts/s"


def samples(recording: Path) -> tuple[list[Sample], list[Sample]]:
    """The recording's posts that name a company, and some of them with the names cut out."""
    steps = Steps(Settings(model="words"))
    named: list[Sample] = []
    plain: list[Sample] = []
    with closing(FileSource([recording], steps.settings)) as source:
        source.start(None)
        while not source.finished:
            for linked in steps.language(steps.tickers(source.poll(5000, 1) or Batch())).posts:
                named.append((linked.post, [link.company for link in linked.links]))
                if len(plain) < 10_000:
                    text = linked.post.text
                    for start, end in sorted((span for link in linked.links for span in link.spans), reverse=True):
                        text = f"{text[:start]}it{text[end:]}"
                    if not steps.linker.link(text):
                        plain.append((msgspec.structs.replace(linked.post, text=text), []))
    return named, plain


def cpu_s(rig: Rig) -> Counter[str]:
    """The CPU time so far of each component, of the workers' JVMs and of Redis."""
    spent: Counter[str] = Counter()
    for process in rig.processes("streamparse_run"):
        spent[process.cmdline()[-1].rpartition(".")[2]] += sum(process.cpu_times()[:2])
    for jvm in rig.workers():
        spent["JVMs"] += sum(jvm.cpu_times()[:2])
    with redis.Redis.from_url(rig.redis.url) as client:
        used: Any = client.info("cpu")
    spent["Redis"] = used["used_cpu_user"] + used["used_cpu_sys"]
    return spent


def costs(rig: Rig, before: Counter[str], posts: float) -> str:
    return ", ".join(f"{name} {spent / posts * 1e6:,.0f}" for name, spent in (cpu_s(rig) - before).most_common())


def throughput(rig: Rig, named: list[Sample], parallelism: str) -> str:
    """From the first commit to the last, with the posts as plain JSON Lines."""
    path = rig.folder / "named.jsonl"
    path.write_bytes(msgspec.json.Encoder().encode_lines([post for post, _ in named]))
    where, store = rig.fresh_store()
    rig.submit(source=path, model="words", parallelism=parallelism, **where)
    rig.until(store.rows_per_day)
    spent, began, before = cpu_s(rig), time.monotonic(), posts_in(store)
    rig.until(lambda: posts_in(store) >= len(named) and sum(store.rows_per_day().values()) >= _mentions(named))
    rate = (len(named) - before) / (time.monotonic() - began)
    result = f"{rate:,.0f} posts/s | {costs(rig, spent, len(named) - before)}"
    rig.until(lambda: finished(store))
    rig.kill()
    return result


class Stream:
    """Writes posts into the pipe that the spout reads, and times each mention until a subscriber hears of it."""

    def __init__(self, rig: Rig, pipe: Any, store: Store) -> None:
        self._rig, self._pipe, self._store = rig, pipe, store
        self._ids = count()
        self._sent = 0
        self._due: dict[str, deque[float]] = defaultdict(deque)
        self._heard: dict[str, int] = defaultdict(int)
        self._latencies_ms: list[float] = []

    def hear(self, message: dict[str, bytes]) -> None:
        now, update = time.monotonic(), msgspec.json.decode(message["data"], type=Update)
        for _ in range(update.mentions - self._heard[update.company]):
            self._latencies_ms.append((now - self._due[update.company].popleft()) * 1000)
        self._heard[update.company] = update.mentions

    def play(self, posts: Iterator[Sample], rate: int, seconds: float) -> Paced:
        """A post is timed from when it was due, so a topology that holds back is not flattered."""
        self._latencies_ms = []
        total, sent, began = round(rate * seconds), 0, time.monotonic()
        while sent < total:
            time.sleep(TICK_S)
            now, lines = datetime.now(UTC), []
            for number in range(sent, min(total, sent + rate, math.ceil((time.monotonic() - began) * rate))):
                post, companies = next(posts)
                lines.append(msgspec.structs.replace(post, id=str(next(self._ids)), created_at=now, original_id=None))
                for company in companies:
                    self._due[company].append(began + number / rate)
            self._pipe.write(msgspec.json.Encoder().encode_lines(lines))
            self._pipe.flush()
            sent += len(lines)
        self._sent += total
        self._rig.until(lambda: posts_in(self._store) >= self._sent and not any(self._due.copy().values()))
        return Paced(total / (time.monotonic() - began), self._latencies_ms)


@contextmanager
def streaming(rig: Rig, **settings: object) -> Iterator[Stream]:
    where, store = rig.fresh_store()
    path = rig.folder / f"{where['redis_prefix']}.jsonl"
    os.mkfifo(path)
    rig.submit(source=path, **settings, **where)
    rig.until(store.heartbeats)
    with path.open("wb") as pipe, redis.Redis.from_url(rig.redis.url).pubsub() as subscriber:
        stream = Stream(rig, pipe, store)
        subscriber.psubscribe(**{f"{where['redis_prefix']}:scores:*": stream.hear})
        listener = subscriber.run_in_thread(sleep_time=0.5, daemon=True)
        yield stream
        listener.stop()
        listener.join()
    rig.kill()
    rig.empty_redis()


def _mentions(posts: list[Sample]) -> int:
    return len({(post.id, company) for post, companies in posts for company in companies})


def _measure(rig: Rig, row: str, recording: tuple[list[Sample], list[Sample]], seconds: float, tasks: str) -> str:
    named, plain = recording
    if row == "throughput":
        return f"`words`, every post naming a company | 3,000 posts/s | {throughput(rig, named, tasks)}"
    model, rate, posts = "words", 1000, cycle(named)
    title = "spout to subscriber, `words`, 1,000 posts/s | 99th percentile 100 ms"
    if row == "firehose":
        kinds = cycle([posts, *[cycle(plain)] * 99])
        rate, posts = 6000, cycle([next(next(kinds)) for _ in range(100 * min(len(named), 40_000))])
        title = f"`words`, 1 post in 100 naming a company, for {seconds:g} s | 6,000 posts/s"
    elif row == "default-latency":
        model, rate = Settings().model, 100
        title = "spout to subscriber, default model, 100 posts/s | 99th percentile 300 ms"
    with streaming(rig, model=model, parallelism=tasks) as stream:
        stream.play(posts, rate, 0.2)  # Returns once every bolt has started.
        stream.play(posts, rate, min(WARM_UP_S, seconds))
        spent = cpu_s(rig)
        return f"{title} | {stream.play(posts, rate, seconds)} | {costs(rig, spent, rate * seconds)}"


@click.command()
@click.argument("recording", type=click.Path(exists=True, path_type=Path))
@click.option("--row", "rows", multiple=True, type=click.Choice(ROWS), help="Only this one; may be repeated.")
@click.option("--hold", default=600.0, show_default=True, help="Seconds of the firehose.")
@click.option("--seconds", default=30.0, show_default=True, help="Seconds of each latency run.")
@click.option("--parallelism", default="", help="As the setting, such as sentiment=2.")
def main(recording: Path, rows: tuple[str, ...], hold: float, seconds: float, parallelism: str) -> None:
    """Prints a table of Storm's throughput and latency on the posts of RECORDING."""
    try:
        posts = samples(recording)
        click.echo("| through Storm into Redis | target | measured | µs of CPU a post |\n| --- | --- | --- | --- |")
        with tempfile.TemporaryDirectory(prefix="benchmark-") as folder, open_rig(Path(folder)) as rig:
            for row in rows or ROWS:
                click.echo(f"| {_measure(rig, row, posts, hold if row == 'firehose' else seconds, parallelism)} |")
    except TickerstormError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
