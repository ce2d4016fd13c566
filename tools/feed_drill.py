"""Serves recorded news as local feeds to a real Storm cluster: `python -m tools.feed_drill RECORDING`."""

import gzip
import json
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import click

from stand_ins.feed_server import FeedServer, item, rss
from tickerstorm.errors import TickerstormError
from tickerstorm.sources.news.source import MAX_POSTS_PER_DAY
from tickerstorm.store import Store
from tools.rig import Rig, open_rig, posts_in
from tools.subscriber import Subscriber

ITEMS_AT_A_TIME = 2000
STILL_LISTED = 20
"""How many of its earlier items a feed lists again, as real ones do. None of them may count twice."""


class Item(NamedTuple):
    outlet: str
    text: str
    created_at: str


def read(recording: Path, limit: int | None) -> list[Item]:
    with (gzip.open if recording.suffix == ".gz" else open)(recording, "rb") as file:
        return [Item(post["author"], post["text"], post["created_at"]) for post in map(json.loads, islice(file, limit))]


def feeds_of(items: Sequence[Item]) -> Iterator[str]:
    """Each item's feed. An outlet gets several, since one feed may give only so much in a day."""
    numbers: dict[str, int] = {}
    counts: Counter[str] = Counter()
    for one in items:
        yield f"outlet{numbers.setdefault(one.outlet, len(numbers))}-{counts[one.outlet] // (MAX_POSTS_PER_DAY - 1)}"
        counts[one.outlet] += 1


def play(rig: Rig, items: Sequence[Item], where: dict[str, str], store: Store, model: str) -> None:
    """Lists the next items as soon as every earlier one has a fate, and returns when all are committed."""
    feeds = list(feeds_of(items))
    listed: dict[str, list[str]] = defaultdict(list)
    with FeedServer() as server:
        server.answers = {feed: rss(one.outlet, []) for feed, one in zip(feeds, items, strict=True)}
        rig.submit(
            source="news", feeds=",".join(map(server.address, server.answers)), feed_interval_s=1, model=model, **where
        )
        for start in range(0, len(items), ITEMS_AT_A_TIME):
            end, outlets = min(start + ITEMS_AT_A_TIME, len(items)), {}
            for own in listed.values():
                del own[:-STILL_LISTED]
            for number in range(start, end):
                outlets[feeds[number]], text, created_at = items[number]
                headline, _, summary = text.partition("\n")
                at = datetime.fromisoformat(created_at).timestamp()
                listed[feeds[number]].append(item(headline, summary, guid=f"item-{number}", at=at))
            server.answers |= {feed: rss(outlet, listed[feed][::-1]) for feed, outlet in outlets.items()}
            rig.until(lambda: posts_in(store) >= end)  # noqa: B023
            click.echo(f"{end:,} of {len(items):,} items have a fate.", err=True)
        rig.until(lambda: any(beat.posts_in >= len(items) and not beat.lag_s for beat in store.heartbeats()))
        time.sleep(3)  # For polls that must bring nothing.
        rig.kill()


@click.command()
@click.argument("recording", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--items", "limit", type=click.IntRange(min=1), help="Only the first so many lines.")
@click.option("--model", default="words", show_default=True)
def main(recording: Path, limit: int | None, model: str) -> None:
    """Plays RECORDING, plain posts in order of time with the outlet as `author`, and prints what became of them.

    It fails unless each item has one fate, each mention one row, and a subscriber the store's board.
    """
    lines = read(recording, limit)
    items = list(dict.fromkeys(lines))
    try:
        with tempfile.TemporaryDirectory(prefix="drill-") as folder, open_rig(Path(folder)) as rig:
            where, store = rig.fresh_store()
            with store, Subscriber(store) as subscriber:
                play(rig, items, where, store, model)
                fates, rows, board = store.counts(), store.row_count(), {one.company: one for one in store.latest()}
    except TickerstormError as error:
        raise click.ClickException(str(error)) from None
    mentions, unaccounted = sum(update.mentions for update in board.values()), len(items) - sum(fates.values())
    figures = {"lines": len(lines), "repeated in the recording": len(lines) - len(items), **fates}
    figures |= {"without a fate": unaccounted, "companies": len(board), "mentions": mentions, "rows": rows}
    figures |= Counter(f"alerts: {alert.rule}" for alert in subscriber.alerts)
    for name, count in figures.items():
        click.echo(f"{name}: {count:,}")
    click.echo(f"The subscriber's board is {'' if subscriber.board == board else 'NOT '}the store's.")
    sys.exit(bool(unaccounted) or rows != mentions or subscriber.board != board)


if __name__ == "__main__":
    main()
