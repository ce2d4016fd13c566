"""Puts made-up mentions with chosen scores straight into a real store, so that a test need not go through a model."""

import itertools
from datetime import UTC, datetime, timedelta

import msgspec

from tickerstorm.engine.publisher import Publisher
from tickerstorm.engine.steps import Scored, ScoredBatch, Tally
from tickerstorm.records import Alert
from tickerstorm.settings import Settings
from tickerstorm.signals import bars
from tickerstorm.state import FULL_WEIGHT, Entry, Row, Text
from tickerstorm.store import open_store
from tickerstorm.times import HOUR_MS, to_ms

MONDAY = datetime(2026, 3, 2, tzinfo=UTC)

_numbers = itertools.count()


def post(score=1.0, hour=0.0, companies=("AAPL",), *, id=None, author=None, text=None, original_id=None):
    """A scored post `hour` hours into the Monday. Its id, author and text are its own unless they are given."""
    n = next(_numbers)
    id, text = id or f"p{n}", text or f"text {n}"
    label = "positive" if score > 0 else "negative" if score < 0 else "neutral"
    origin = id, to_ms(MONDAY + timedelta(hours=hour)), author or f"author{n}", text, original_id, "plain"
    parts = "cashtag", label, score / 2, 0.0, 0.0, score, None, FULL_WEIGHT, FULL_WEIGHT
    entries = {company: Entry(Row(*origin, *parts)) for company in companies}
    return Scored(hash(text), msgspec.json.encode(Text(text, {})).decode(), entries)


def batch(posts, deleted=()):
    times = [entry.row.time_ms for post in posts for entry in post.entries.values()]
    tally = Tally({}, [], list(deleted), sorted({time // HOUR_MS for time in times}), max(times, default=0))
    # A copy, as if it had travelled: publishing sets the rows' weights.
    return msgspec.json.decode(msgspec.json.encode(ScoredBatch(list(posts), tally)), type=ScoredBatch)


class Market:
    def __init__(self, url, mode="replay", model="model-a", **settings):
        self.settings = Settings(store=url, **settings)
        self.store = open_store(self.settings)
        self.publisher = Publisher(self.store, self.settings, mode, model)

    def feed(self, posts, size=None, deleted=()):
        """Commits the posts, `size` at a time, and tidies. Gives the fates of the last batch."""
        for start in range(0, len(posts) or 1, size or len(posts) or 1):
            some = posts[start : start + size] if size else posts
            entries, fates = self.publisher.admit(f"b{next(_numbers)}", batch(some, deleted))
            self.publisher.publish(entries)
        self.publisher.tidy()
        return fates

    def __getitem__(self, company):
        return next(update for update in self.store.latest() if update.company == company)

    def figures(self):
        """All that must not depend on order: the board without `seq` and `epoch`, and every bar."""
        board = {update.company: msgspec.structs.replace(update, seq=0, epoch="") for update in self.store.latest()}
        return board, {interval: list(bars.history(self.store, None, interval)) for interval in bars.SPAN_MS}

    def alerts(self):
        return [msgspec.json.decode(data, type=Alert) for _, data in self.store.newest("alerts", 1000)][::-1]
