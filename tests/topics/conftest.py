import itertools
import json
import string
from datetime import timedelta

import pytest

from stand_ins.market import MONDAY
from tickerstorm.pipeline.steps import Steps
from tickerstorm.queries import topics as topic_queries
from tickerstorm.records import Batch, Post
from tickerstorm.settings import Settings
from tickerstorm.times import DAY_MS, LAST_DAY, to_ms

ALWAYS = 0, LAST_DAY * DAY_MS

_numbers = itertools.count()


def day(number):
    start = to_ms(MONDAY) + number * DAY_MS
    return start, start + DAY_MS - 1


def rare_word():
    """A word that no other post has. Digits would not do: texts that differ only in those are repeats."""
    return "zq" + "".join(string.ascii_lowercase[int(digit)] for digit in str(next(_numbers)))


def post(text, hour=0.0, **fields):
    n = next(_numbers)
    return Post(
        **{"id": f"t{n}", "lang": "en", "author": f"u{n}", **fields},
        text=text,
        created_at=MONDAY + timedelta(hours=hour),
    )


def many(count, text, hour=0.0, **fields):
    """Different posts that share a text."""
    return [post(f"{text}, {rare_word()}", hour + n / count / 2, **fields) for n in range(count)]


@pytest.fixture(scope="session")
def steps():
    return Steps(Settings(model="words")).loaded()


@pytest.fixture
def talk(steps, open_market):
    """Puts posts through the real steps into a store."""

    def feed(posts, market=None, size=None, **settings):
        market = market or open_market(**settings)
        market.feed(steps.process(Batch(list(posts))).posts, size)
        return market

    return feed


def counts(market, company="AAPL", period=ALWAYS, settings=None, **options):
    found = topic_queries.topics(market.store, settings or market.settings, company, *period, **options)
    return {topic.term: topic.count for topic in found}


def announced(market):
    return [json.loads(data) for _, data in market.store.newest("events", 1000)][::-1]
