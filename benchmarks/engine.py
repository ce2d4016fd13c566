"""The memory of a store that has aged, and the time of its queries: `python -m benchmarks.engine [PART...]`."""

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
from benchmarks.aged import TODAY, Aged, posts
from tickerstorm.queries import alerts, events, history, stories, topics
from tickerstorm.queries import posts as kept_posts
from tickerstorm.queries.posts import MAX_ROWS_READ, PostFilter
from tickerstorm.settings import Settings
from tickerstorm.store import Store, open_store
from tickerstorm.times import DAY_MS
from tools.redis_server import RedisServer

Results = Iterator[tuple[str, str]]

DAY = timedelta(days=1)


class Engine:
    """Each public method gives some rows of the table."""

    def __init__(self, folder: Path, earlier: str | None) -> None:
        self._folder, self._earlier = folder, earlier
        self._aged = Aged(folder)

    def memory(self) -> Results:
        sizes = []
        for number in (20_000, 200_000):
            inputs.write(path := self._folder / "busy.jsonl.gz", posts(number, self._aged.end - DAY, DAY))
            with RedisServer(self._folder / f"busy-{number}", "--appendonly", "no") as server:
                self._aged.replay_cpu_s(TODAY, path, server.url, "max_rows=10000")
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
        if not self._earlier:
            return
        for name, opened in (("Redis", self._aged.redis), ("SQLite", self._aged.sqlite)):
            with opened(self._earlier) as url, open_store(Settings(store=url)) as store:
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
        "all events of a day": lambda: events.events(store, settings, None, *day),
        "hour bars of four weeks": lambda: list(history.bars(store, busiest, "hour", *month)),
        "topics of a day": lambda: topics.topics(store, settings, busiest, *day),
        "topics of four weeks": lambda: topics.topics(store, settings, busiest, *month),
        "related terms of a day": lambda: topics.related(store, settings, "earnings", *day),
        "related terms of four weeks": lambda: topics.related(store, settings, "earnings", *month),
        "stories of four weeks": lambda: stories.weightiest(store, busiest, *month, most_rows=MAX_ROWS_READ),
        "posts of four weeks by impact": lambda: found(month, "impact"),
        "a topic's posts": lambda: found(month, term=term),
        "a search that finds nothing in four weeks": lambda: found(month, search="zorblat"),
    }


def _milliseconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


PARTS = "memory", "queries", "migration"


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--against", metavar="COMMIT", help="Whose aged store is migrated.")
def main(parts: tuple[str, ...], against: str | None) -> None:
    click.echo("| Measure | Result |\n| --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        engine = Engine(Path(folder), against)
        for part in parts or PARTS:
            for measure, result in getattr(engine, part)():
                click.echo(f"| {measure} | {result} |")


if __name__ == "__main__":
    main()
