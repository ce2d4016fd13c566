"""Prints how well and how fast topics and events work: `python -m benchmarks.topics`.

The rows on public data need PUBLIC_DATA_DIR. The made-up day goes to a throwaway SQLite store, unless one is given.
"""

import html
import json
import os
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np

from tickerstorm.commit.access import StoreAccess
from tickerstorm.commit.owner import Owner
from tickerstorm.companies import load_registry
from tickerstorm.pipeline.steps import Steps
from tickerstorm.queries import topics as topic_queries
from tickerstorm.records import Label, Post
from tickerstorm.settings import Settings
from tickerstorm.signals import samples
from tickerstorm.state.rows import FULL_WEIGHT, Entry, Row
from tickerstorm.store import Store, open_store
from tickerstorm.text.topics.terms import COMPANY, terms
from tickerstorm.times import DAY_MS, from_ms

MEASURED = ("analyst", "dividend", "earnings", "ipo", "legal", "merger", "personnel")
DAY = 20_514
WORDS, WORDS_IN_A_POST, DIFFERENT_BAGS = 50_000, 14, 100_000

Figures = Iterator[tuple[str, str]]


@click.command(help=__doc__)
@click.option("--posts", default=2_000_000, help="The made-up day's posts.")
@click.option("--companies", default=1000, help="How many companies they are spread over, by Zipf's law.")
@click.option("--store", "url", metavar="URL", help="An empty store to fill, or one that an earlier run filled.")
def main(posts: int, companies: int, url: str | None) -> None:
    print("| measure | result |\n| --- | --- |")
    if folder := os.environ.get("PUBLIC_DATA_DIR"):
        show(event_figures(Path(folder)))
    with tempfile.TemporaryDirectory() as scratch:
        settings = Settings(store=url or f"sqlite:///{scratch}/day.db", spam_weights=False, alerts=(), max_rows=posts)
        with open_store(settings) as store:
            ids = [company.id for company in load_registry(settings)][:companies]
            if store.header() is None:
                fill(store, settings, ids, posts)
            show(query_figures(store, settings, ids))


def show(figures: Figures) -> None:
    for measure, result in figures:
        print(f"| {measure} | {result} |", flush=True)


def event_figures(public: Path) -> Figures:
    rows = [json.loads(line) for line in (public / "dev/events-en.jsonl").read_text(encoding="utf-8").splitlines()]
    steps = Steps(Settings(model="words"))
    tagged = [steps.score(Post("0", html.unescape(row["text"]), from_ms(0))).event for row in rows]
    labelled, given = Counter(row["label"] for row in rows), Counter(tagged)
    right = Counter(event for event, row in zip(tagged, rows, strict=True) if event == row["label"])
    scores = {event: 2 * right[event] / (labelled[event] + given[event]) for event in MEASURED}
    for event, score in scores.items():
        yield f"F1, {event} ({labelled[event]} rows)", f"{score:.3f}"
    yield f"macro-F1 on all {len(rows):,} rows", f"{statistics.mean(scores.values()):.3f}"


def fill(store: Store, settings: Settings, companies: list[str], posts: int) -> None:
    """Commits a made-up day in which no post is a repeat, which is the most that the samples can hold."""
    random = np.random.default_rng(0)
    drawn = random.choice(WORDS, (DIFFERENT_BAGS, WORDS_IN_A_POST), p=zipf(WORDS))
    bags = [terms([f"w{word}" if word > 20 else "the" for word in bag], "en", ()) for bag in drawn.tolist()]
    access = StoreAccess(store, settings, "replay", "made up")
    access.header()
    owner = Owner(access)
    store.observe(range(DAY * 24, DAY * 24 + 24), (DAY + 1) * DAY_MS - 1)
    numbers = iter(range(10**18, 2 * 10**18))
    for company, count in zip(companies, random.multinomial(posts, zipf(len(companies))).tolist(), strict=True):
        for times in np.array_split(DAY * DAY_MS + np.sort(random.integers(DAY_MS, size=count)), 1 + count // 20_000):
            owner.commit({company: [entry(next(numbers), time_ms, company, bags) for time_ms in times.tolist()]})


def zipf(size: int) -> Any:
    shares = 1 / np.arange(1, size + 1)
    return shares / shares.sum()


def entry(number: int, time_ms: int, company: str, bags: list[tuple[str, ...]]) -> Entry:
    name, sentiment = str(number), number % 3 - 1.0
    label: Label = "negative" if sentiment < 0 else "neutral"
    row = Row(name, time_ms, name, name, None, "x", "cashtag", label, sentiment, 0, 0, 0, None, FULL_WEIGHT)
    return Entry(row, (COMPANY + company, *bags[number % len(bags)]))


def query_figures(store: Store, settings: Settings, companies: list[str]) -> Figures:
    day = DAY * DAY_MS, (DAY + 1) * DAY_MS - 1
    size = sum(len(cell.value) for kind in samples.SIZES for cell in store.scan(kind.name, None, *day))
    yield "the day's topic cells", f"{size / 1e6:.0f} MB"
    busiest, quiet = companies[0], companies[-1]
    queries: dict[str, Callable[[], list[topic_queries.Topic]]] = {
        "topics, the busiest company": lambda: topic_queries.topics(store, settings, busiest, *day),
        "topics --negative, the same": lambda: topic_queries.topics(store, settings, busiest, *day, negative=True),
        "topics, the quietest company": lambda: topic_queries.topics(store, settings, quiet, *day),
        "related, the busiest company": lambda: topic_queries.related(store, settings, busiest, *day),
        "related, a word in 1 post of 20": lambda: topic_queries.related(store, settings, "w25", *day),
        "related, a word in 1 post of 2,000": lambda: topic_queries.related(store, settings, "w2500", *day),
    }
    for measure, query in queries.items():
        if not query():
            raise click.ClickException(f"{measure}: no terms were found")
        wall, cpu = zip(*[timed(query) for _ in range(7)], strict=True)
        yield measure, f"{statistics.median(wall):.0f} ms ({statistics.median(cpu):.0f} ms of CPU)"


def timed(query: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    query()
    return (time.perf_counter() - wall) * 1000, (time.process_time() - cpu) * 1000


if __name__ == "__main__":
    main()
