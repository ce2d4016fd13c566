"""The engine on a store that has aged, beside the first release: `python -m benchmarks.engine [PART...]`."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

import click
import redis

from benchmarks import inputs
from benchmarks.aged import RELEASE, TODAY, Aged, posts
from tickerstorm.queries import alerts, history, stories, topics
from tickerstorm.queries import posts as kept_posts
from tickerstorm.queries.posts import ROWS_READ, PostFilter
from tickerstorm.settings import Settings
from tickerstorm.store import Store, open_store
from tickerstorm.times import DAY_MS
from tools.redis_server import RedisServer

Results = Iterator[tuple[str, str]]

ROUNDS = 3
"""A machine's speed drifts, so the runs that are compared take turns, and each counts with its median."""

WARM_UP, TIMED = 3000, 9000
POSTS_A_SECOND = 100
DAY = timedelta(days=1)


def cpu_s(*command: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([str(word) for word in command], capture_output=True, check=True)
    if b" future" in done.stderr or b" too-late" in done.stderr:
        raise click.ClickException(f"Some posts were dropped for their date: {done.stderr.decode()}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def redis_cpu_s(client: Any) -> float:
    info = client.info("cpu")
    return float(info["used_cpu_user"] + info["used_cpu_sys"])


class Engine:
    """Each public method gives some rows of the table."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._aged = Aged(folder)

    def _replay_s(self, code: str, path: Path, url: str, *settings: str, model: str = "words") -> float:
        flags = [word for setting in settings for word in ("--set", setting)]
        return cpu_s(
            *self._aged.tickerstorm(code),
            "replay",
            path,
            "--model",
            model,
            "--jobs",
            1,
            "--json",
            "--store",
            url,
            *flags,
        )

    def _recent(self, number: int, of: int) -> Path:
        path = self._folder / f"recent-{number}.jsonl.gz"
        inputs.write(path, islice(posts(of, self._aged.end, timedelta(seconds=of / POSTS_A_SECOND)), number))
        return path

    def commit(self) -> Results:
        """The cost of the posts after a warm-up is that of a longer run less that of a shorter one."""
        paths = [self._recent(number, WARM_UP + TIMED) for number in (WARM_UP, WARM_UP + TIMED)]
        entrants = (50, RELEASE), (50, TODAY), (1000, TODAY)
        rounds = [[self._commit_cost(code, size, paths) for size, code in entrants] for _ in range(ROUNDS)]
        for (size, code), costs in zip(entrants, zip(*rounds, strict=True), strict=True):
            whole, server, longest = zip(*costs, strict=True)
            yield (
                f"CPU a post in batches of {size:,}, {code}",
                f"{median(whole):,.0f} µs, of which Redis {median(server):,.0f}; longest command {max(longest):.1f} ms",
            )

    def _commit_cost(self, code: str, size: int, paths: list[Path]) -> tuple[float, float, float]:
        """The microseconds a post in all and in Redis, and the milliseconds of the longest command."""
        spent = []
        for path in paths:
            with self._aged.redis(code) as url, redis.Redis.from_url(url) as client:
                client.config_set("slowlog-log-slower-than", 500)
                client.config_set("slowlog-max-len", 100_000)
                before = redis_cpu_s(client)
                own = self._replay_s(code, path, url, f"batch_size={size}")
                spent.append((own, redis_cpu_s(client) - before))
                longest = max([entry["duration"] for entry in client.slowlog_get(100_000)], default=500)
        own, server = ((long - short) * 1e6 / TIMED for short, long in zip(*spent, strict=True))
        return own + server, server, longest / 1000

    def speed(self) -> Results:
        sample = self._folder / "sample.jsonl.gz"
        path = self._folder / "day.jsonl.gz"
        number = inputs.write(path, posts(30_000, self._aged.end, timedelta(seconds=30_000 / POSTS_A_SECOND)))
        sampled = inputs.write(sample, posts(2000, self._aged.end, timedelta(minutes=1)))

        def rate(code: str) -> float:
            with self._aged.sqlite(code) as url:
                return number / self._replay_s(code, path, url)

        rounds = [
            (sampled / cpu_s(sys.executable, "-m", "benchmarks.baseline", sample), rate(RELEASE), rate(TODAY))
            for _ in range(ROUNDS)
        ]
        baseline, *rates = map(median, zip(*rounds, strict=True))
        yield "baseline script", f"{baseline:,.0f} posts/s"
        for code, own in zip((RELEASE, TODAY), rates, strict=True):
            yield f"`words` on one core into SQLite, {code}", f"{own:,.0f} posts/s, {own / baseline:.1f} × baseline"
        with self._aged.sqlite(TODAY) as url:
            own = sampled / self._replay_s(TODAY, sample, url, model="context")
        yield (
            "`context` on the baseline's posts, start-up included",
            f"{own:,.0f} posts/s, {own / baseline:.1f} × baseline",
        )

    def memory(self) -> Results:
        sizes = []
        for number in (20_000, 200_000):
            inputs.write(path := self._folder / "busy.jsonl.gz", posts(number, self._aged.end - DAY, DAY))
            with RedisServer(self._folder / f"busy-{number}", "--appendonly", "no") as server:
                self._replay_s(TODAY, path, server.url, "max_rows=10000")
                sizes.append(redis.Redis.from_url(server.url).info("memory")["used_memory"] / 1e6)
        yield (
            "Redis's memory for one day of 200,000 posts against 20,000, from empty, at `max_rows=10000`",
            f"{sizes[1]:.0f} MB against {sizes[0]:.0f}, {sizes[1] / sizes[0]:.2f} ×",
        )
        with self._aged.redis(TODAY) as url, open_store(Settings(store=url)) as store:
            used = redis.Redis.from_url(url).info("memory")["used_memory"]
            yield (
                "Redis's memory for the aged store",
                f"{used / 1e6:.0f} MB, {used / store.row_count():,.0f} bytes a mention",
            )

    def queries(self) -> Results:
        for name, opened in (("Redis", self._aged.redis), ("SQLite", self._aged.sqlite)):
            with opened(TODAY) as url, open_store(Settings(store=url)) as store:
                for question, ask in _questions(store).items():
                    if not ask():
                        raise click.ClickException(f"{question}: nothing was found")
                    yield f"{question}, {name}", f"{median(_milliseconds(ask) for _ in range(5)):.0f} ms"

    def migration(self) -> Results:
        for name, opened in (("Redis", self._aged.redis), ("SQLite", self._aged.sqlite)):
            with opened(RELEASE) as url, open_store(Settings(store=url)) as store:
                seconds = _milliseconds(store.header) / 1000
                if store.row_count() != sum(update.mentions for update in store.latest()):
                    raise click.ClickException("The migration lost rows.")
                yield f"migrating {store.row_count():,} mentions, {name}", f"{seconds:.0f} s"


def _questions(store: Store) -> dict[str, Callable[[], object]]:
    board, settings = sorted(store.latest(), key=lambda update: -update.mentions), Settings()
    busiest, end_ms = board[0].company, int(board[0].as_of.timestamp() * 1000)
    day, month = (end_ms - DAY_MS, end_ms), (end_ms - 28 * DAY_MS, end_ms)
    term = topics.topics(store, settings, busiest, *day)[0].term

    def found(period: tuple[int, int], order: kept_posts.Order = "newest", **wanted: Any) -> object:
        return kept_posts.find(store, settings, busiest, *period, PostFilter(**wanted), order)

    return {
        "the board": store.latest,
        "sparklines of 50 companies": lambda: [
            list(history.bars(store, u.company, "hour", end_ms - 2 * DAY_MS)) for u in board[:50]
        ],
        "the stories of 10 movers": lambda: stories.stories_of(store, board[:10]),
        "the newest 100 alerts": lambda: list(islice(alerts.alerts_between(store, None, *month), 100)),
        "all events of a day": lambda: topics.events(store, settings, None, *day),
        "hour bars of four weeks": lambda: list(history.bars(store, busiest, "hour", *month)),
        "topics of a day": lambda: topics.topics(store, settings, busiest, *day),
        "topics of four weeks": lambda: topics.topics(store, settings, busiest, *month),
        "related terms of a day": lambda: topics.related(store, settings, "earnings", *day),
        "related terms of four weeks": lambda: topics.related(store, settings, "earnings", *month),
        "stories of four weeks": lambda: stories.weightiest(store, busiest, *month, most_rows=ROWS_READ),
        "posts of four weeks by impact": lambda: found(month, "impact"),
        "a topic's posts": lambda: found(month, term=term),
        "a search that finds nothing in four weeks": lambda: found(month, search="zorblat"),
    }


def _milliseconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


PARTS = "commit", "speed", "memory", "queries", "migration"


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
def main(parts: tuple[str, ...]) -> None:
    click.echo("| Measure | Result |\n| --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        engine = Engine(Path(folder))
        for part in parts or PARTS:
            for measure, result in getattr(engine, part)():
                click.echo(f"| {measure} | {result} |")


if __name__ == "__main__":
    main()
