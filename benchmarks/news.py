"""Times pages of the news and searches, on 1,000 companies and four weeks: `python -m benchmarks.news`."""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import click
import redis

from benchmarks.aged import TODAY, Aged
from tickerstorm.choices import Mute, Mutes
from tickerstorm.queries import posts
from tickerstorm.queries.news import NewsQuery, news
from tickerstorm.settings import Settings
from tickerstorm.store import Store, open_store
from tickerstorm.times import DAY_MS, LAST_DAY

TARGET_MS = 100
RUNS = 7


def questions(store: Store) -> dict[str, Callable[[], int]]:
    """Each gives how many it found."""
    companies = [update.company for update in sorted(store.latest(), key=lambda update: -update.mentions)]

    def page(**wanted: Any) -> int:
        return len(news(store, NewsQuery(**wanted)).stories)

    def own_posts(search: str) -> int:
        wanted = posts.PostFilter(search=search)
        return len(posts.find(store, Settings(), companies[0], 0, LAST_DAY * DAY_MS, wanted).posts)

    return {
        "the newest stories": page,
        "the page after the first 1,000": partial(page, cursor=news(store, NewsQuery(limit=1000)).next),
        "the weightiest of four weeks": partial(page, sort="impact"),
        "a watchlist of 20": partial(page, companies=tuple(companies[::50])),
        "bad news of one kind of event": partial(page, events=("legal",), sign="negative"),
        "with an author and a phrase muted": partial(page, mutes=Mutes([Mute("author", "a1"), Mute("phrase", "buy")])),
        "a search for a common word": partial(page, search="earnings"),
        "a search that finds nothing": partial(page, search="zorblat"),
        "the same in the busiest company's posts": partial(own_posts, "zorblat"),
    }


def timed(ask: Callable[[], int], url: str) -> tuple[float, float]:
    """The milliseconds on the clock, and those of the processor, Redis's included."""
    server = redis.Redis.from_url(url) if url.startswith("redis") else None

    def clocks() -> tuple[float, float]:
        used = server.info("cpu") if server else {}
        return time.perf_counter(), time.process_time() + used.get("used_cpu_sys", 0) + used.get("used_cpu_user", 0)

    runs = []
    for _ in range(RUNS):
        before = clocks()
        ask()
        runs.append([1000 * (now - then) for now, then in zip(clocks(), before, strict=True)])
    return median(run[0] for run in runs), median(run[1] for run in runs)


@click.command()
def main() -> None:
    """Exits with 1 if a page takes longer than the target."""
    click.echo("| A page of the news | Found | Time | Processor |\n| --- | --- | --- | --- |")
    slowest_ms = 0.0
    with tempfile.TemporaryDirectory() as folder:
        aged = Aged(Path(folder))
        for name, opened in (("SQLite", aged.sqlite), ("Redis", aged.redis)):
            with opened(TODAY) as url, open_store(Settings(store=url)) as store:
                for question, ask in questions(store).items():
                    found, (wall_ms, cpu_ms) = ask(), timed(ask, url)
                    slowest_ms = max(slowest_ms, wall_ms)
                    click.echo(f"| {question}, {name} | {found} | {wall_ms:.0f} ms | {cpu_ms:.0f} ms |")
    sys.exit(slowest_ms > TARGET_MS)


if __name__ == "__main__":
    main()
