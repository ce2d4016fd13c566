"""Puts made-up mentions with chosen scores straight into a real store, so that a test need not go through a model."""

import itertools
import re
from datetime import UTC, datetime, timedelta
from hashlib import blake2b
from zlib import crc32

import msgspec

from tickerstorm.commit.access import StoreAccess
from tickerstorm.commit.admission import admit
from tickerstorm.commit.batch import ScoredBatch, StorablePost, Tally
from tickerstorm.commit.owner import Owner
from tickerstorm.commit.retention import tidy
from tickerstorm.index.words import word_hashes
from tickerstorm.pipeline.rows import prepared
from tickerstorm.queries import history, stored_rows
from tickerstorm.records import NEWS, Alert, Link, Mention, Post
from tickerstorm.settings import Settings
from tickerstorm.state.records import Text
from tickerstorm.state.rows import FULL_WEIGHT, Entry, Row
from tickerstorm.store import open_store
from tickerstorm.times import DAY_MS, HOUR_MS, LAST_DAY, to_ms

MONDAY = datetime(2026, 3, 2, tzinfo=UTC)
ALWAYS = 0, LAST_DAY * DAY_MS

_numbers = itertools.count()


def post(score=1.0, hour=0.0, companies=("AAPL",), *, id=None, author=None, text=None, original_id=None, **fields):
    """A scored post `hour` hours into the Monday. Its id, author and text are its own unless they are given.

    `fields` are those of a `Row`. A `kind` other than market or business does not count.
    """
    n = next(_numbers)
    id, text = id or f"p{n:07d}", text or f"text {n}"
    same = blake2b(text.encode(), digest_size=6).hexdigest()
    label = "positive" if score > 0 else "negative" if score < 0 else "neutral"
    origin = id, to_ms(MONDAY + timedelta(hours=hour)), author or f"author{n}", same, original_id, "plain"
    row = Row(*origin, "cashtag", label, score / 2, 0.0, 0.0, score, None, FULL_WEIGHT)
    counts = fields.get("kind", "market") in ("market", "business")
    fields = {"kind_weight": FULL_WEIGHT * counts, **fields}
    entries = {
        company: Entry(msgspec.structs.replace(row, **fields), word_hashes=word_hashes(text, row.author))
        for company in companies
    }
    return StorablePost(crc32(text.encode()), msgspec.json.encode(Text(text, {})).decode(), entries)


def headline(
    text, score, hour, *, impact=1.0, event=None, outlet=None, id=None, company="AAPL", name="Apple", **fields
):
    """An outlet's item with a given reading. `fields` are those of a `Post`."""
    n, settings = next(_numbers), Settings()
    at, label = MONDAY + timedelta(hours=hour), "positive" if score > 0 else "negative" if score < 0 else "neutral"
    item = Post(id or f"h{n:07d}", text, at, "en", outlet or f"Outlet {n}", **{"network": NEWS, **fields})
    spans = tuple(found.span() for found in re.finditer(name, text))
    mention = Mention(company, "name", score / 2.3, label, 0.0, 0.0, score, (), event, impact)
    return prepared(item, [Link(company, "name", spans)], [mention], "market", (), settings)


def batch(posts, deleted=()):
    times = [post.row.time_ms for post in posts]
    tally = Tally({}, [], list(deleted), sorted({time // HOUR_MS for time in times}), max(times, default=0))
    # A copy, as if it had travelled: admitting can change the rows' times.
    return msgspec.msgpack.decode(msgspec.msgpack.encode(ScoredBatch(list(posts), tally)), type=ScoredBatch)


class Market:
    def __init__(self, url, mode="replay", model="model-a", **settings):
        self.settings = Settings(store=url, **settings)
        self.store = open_store(self.settings)
        self.access = StoreAccess(self.store, self.settings, mode, model)
        self.owner = Owner(self.access)

    def admit(self, posts, deleted=(), batch_id=None):
        return admit(self.access, batch_id or f"b{next(_numbers)}", batch(posts, deleted))

    def feed(self, posts, size=None, deleted=()):
        """Commits the posts, `size` at a time, and tidies. Gives the fates of the last batch."""
        for start in range(0, len(posts) or 1, size or len(posts) or 1):
            entries, fates = self.admit(posts[start : start + size] if size else posts, deleted)
            self.owner.commit(entries)
        self.tidy()
        return fates

    def tidy(self):
        tidy(self.access)
        self.owner.refresh()

    def __getitem__(self, company):
        return next(update for update in self.store.latest() if update.company == company)

    def bars(self, interval, company="AAPL", **options):
        return list(history.bars(self.store, company, interval, **options))

    def rows(self, company=None):
        return [row for _, row in stored_rows.between(self.store, company, *ALWAYS)]

    def figures(self):
        """All that must not depend on order: the board without `seq` and `epoch`, and every bar."""
        board = {update.company: msgspec.structs.replace(update, seq=0, epoch="") for update in self.store.latest()}
        return board, {interval: self.bars(interval, None) for interval in history.SPAN_MS}

    def alerts(self):
        return [msgspec.json.decode(data, type=Alert) for _, data in self.store.newest("alerts", 1000)][::-1]
