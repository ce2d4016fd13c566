"""The benchmarks' input files, made from the public data in `PUBLIC_DATA_DIR`."""

import json
import os
import random
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import click
from isal import igzip

from tickerstorm.companies import Linker
from tickerstorm.settings import Settings

Tweet = dict[str, Any]

MARKET_POSTS = 74_849
_TIME = "%a %b %d %H:%M:%S %z %Y"


def public(name: str) -> Path:
    if not os.environ.get("PUBLIC_DATA_DIR"):
        raise click.ClickException("Set PUBLIC_DATA_DIR to the folder of public data sets.")
    return Path(os.environ["PUBLIC_DATA_DIR"], name)


def market() -> Path:
    return public("market/tweets.jsonl.gz")


def tweets(step: int = 1) -> Iterator[Tweet]:
    with igzip.open(market()) as lines:
        yield from map(json.loads, islice(lines, 0, None, step))


def write(path: Path, posts: Iterable[Tweet]) -> int:
    """Writes gzipped JSON Lines, and gives their number."""
    count = 0
    with igzip.open(path, "wb") as file:
        for post in posts:
            file.write(json.dumps(post).encode() + b"\n")
            count += 1
    return count


def shifted(copies: int) -> Iterator[Tweet]:
    """The recording over and over, each copy with its own ids, 92 weeks after the last, and the last as it is."""
    for back in reversed(range(copies)):
        for tweet in tweets():
            when = datetime.strptime(tweet["created_at"], _TIME) - timedelta(weeks=92 * back)
            for part in (tweet, tweet.get("retweeted_status", {"id": 0})):
                part["id"] += back
                part["id_str"] = str(part["id"])
            yield tweet | {"created_at": when.strftime(_TIME)}


def firehose(count: int, per_s: float = 6000) -> Iterator[Tweet]:
    """Plain posts, of which one in a hundred is a market tweet. The rest are general tweets in five languages."""
    link = Linker(Settings()).link
    general = [json.loads(line) for line in public("dev/language.jsonl").read_text(encoding="utf-8").splitlines()]
    chatter = cycle([{"text": row["text"], "lang": row["label"]} for row in general if not link(row["text"])])
    stocks = cycle([_plain(tweet) for tweet in islice(tweets(7), count // 100) if link(tweet["text"])])
    start = datetime(2026, 3, 2, tzinfo=UTC)
    for n in range(count):
        post = next(chatter if n % 100 else stocks)
        yield {
            "author": f"a{n}",
            **post,
            "id": str(n),
            "created_at": (start + timedelta(seconds=n / per_s)).isoformat(),
        }


def week(watchlist: int) -> tuple[list[str], list[Tweet]]:
    """The most named companies, and all their market tweets, squeezed from 21 months into 14 days.

    Each tweet keeps its time of day, and whole days stay together, so that a day's news still comes as a burst.
    The first seven days only build the baselines.
    """
    link, rng = Linker(Settings()).link, random.Random(0)
    linked = [(tweet, {found.company for found in link(tweet["text"])}) for tweet in tweets()]
    counts: dict[str, int] = {}
    for _, companies in linked:
        for company in companies:
            counts[company] = counts.get(company, 0) + 1
    watched = sorted(counts, key=lambda company: -counts[company])[:watchlist]
    posts = []
    days: dict[date, int] = {}
    for tweet, companies in linked:
        if companies.intersection(watched):
            when = datetime.strptime(tweet["created_at"], _TIME)
            day = days.setdefault(when.date(), 2 + when.weekday() + 7 * rng.randrange(2))
            posts.append({**_plain(tweet), "created_at": when.replace(year=2026, month=3, day=day).isoformat()})
    return watched, sorted(posts, key=lambda post: post["created_at"])


def _plain(tweet: Tweet) -> Tweet:
    user, original = tweet["user"], tweet.get("retweeted_status", {})
    return {
        "id": tweet["id_str"],
        "text": original.get("text", tweet["text"]),
        "original_id": original.get("id_str"),
        "lang": tweet.get("lang"),
        "author": user["id_str"],
        "followers": user["followers_count"],
    }
