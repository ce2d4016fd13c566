"""A bounded sample of each company's posts, per hour and per day, which depends only on the set of posts.

A cell keeps the distinct texts with the smallest fingerprints. A fingerprint is a hash, so those are a fair sample,
and the largest of them tells what share of all the texts it is. Until a cell is full, it has every text.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from zlib import crc32

from msgspec import Struct

from tickerstorm.state.cells import Cells, Series, series_of
from tickerstorm.state.keys import time_of
from tickerstorm.state.records import Cell
from tickerstorm.state.rows import FULL_WEIGHT, Row
from tickerstorm.times import DAY_MS, HOUR_MS

SEPARATOR = "|"

MIN_WEIGHT = FULL_WEIGHT // 3
"""Promotions and lists of four or more cashtags weigh less than this."""

BOT_POSTS_A_DAY = 12
"""An author with more different posts than this about one company in a day is taken for a bot."""

_HASHES = 1 << 32


class Sampled(Struct, frozen=True, gc=False, array_like=True, order=True):
    """The first post with some text."""

    hash: int
    time_ms: int
    post_id: str
    author: int
    """A checksum of the name, or 0 for none."""
    sentiment: float
    negative: bool
    terms: str
    """With `SEPARATOR` around each, so that a term can be looked for without decoding the cell."""


Weighed = tuple[Sampled, float]
"""A post, and how many posts it stands for."""

Sample = Series[list[Sampled]]

HOURLY: Sample = series_of("topics", list[Sampled], list, held=1)
DAILY: Sample = series_of("topic-days", list[Sampled], list, held=1)

SIZES = {HOURLY: 200, DAILY: 16}
"""A day's sample is small, so that those of many companies can be read at once, and can outlive the rows."""


def add(cells: Cells, row: Row, terms: Sequence[str]) -> None:
    """Offers a post to its hour's sample and its day's. Retweets, lists and promotions go to neither."""
    if not terms or row.base_weight < MIN_WEIGHT or row.original_id:
        return
    post = Sampled(
        crc32(row.fingerprint.encode()),
        row.time_ms,
        row.post_id,
        crc32(row.author.encode()) if row.author else 0,
        row.sentiment,
        row.label == "negative",
        f"{SEPARATOR}{SEPARATOR.join(terms)}{SEPARATOR}",
    )
    for series, span_ms in ((HOURLY, HOUR_MS), (DAILY, DAY_MS)):
        start_ms, room = row.time_ms - row.time_ms % span_ms, SIZES[series] + 1
        kept = cells.get(series, start_ms)
        place = bisect_left(kept, post)
        if place < room and not (place and kept[place - 1].hash == post.hash):
            replaces = place < len(kept) and kept[place].hash == post.hash
            cells.get(series, start_ms, changing=True)[place : place + replaces] = [post]
            del kept[room:]


def is_full(kind: Sample, data: bytes) -> bool:
    """Whether a cell may have left texts out."""
    return data.count(f'{SEPARATOR}"]'.encode()) > SIZES[kind]


def read(kind: Sample, data: bytes) -> tuple[list[Sampled], float]:
    """A cell's posts, and how many each stands for. The last post of a full cell only marks where the sample ends."""
    posts = kind.decode(data)
    if len(posts) <= SIZES[kind]:
        return posts, 1.0
    return posts[:-1], _HASHES / (posts[-1].hash + 1)


def voices(
    kind: Sample, found: Iterable[Cell], since_ms: int, until_ms: int, holding: Sequence[str] = ()
) -> list[Weighed]:
    """The cells' posts within a period, without bots; only those that hold one of the given strings, if any."""
    days: dict[tuple[str, int], list[bytes]] = defaultdict(list)
    for cell in found:
        days[cell.company, time_of(cell.key) // DAY_MS].append(cell.value)
    kept: list[Weighed] = []
    for values in days.values():
        day = [read(kind, data) for data in values]
        written = Counter([post.author for posts, _ in day for post in posts])
        bots = {author for author, n in written.items() if author and n > BOT_POSTS_A_DAY}
        for posts, weight in day:
            if holding:
                posts = [post for part in holding for post in posts if part in post.terms]
            kept += [
                (post, weight) for post in posts if since_ms <= post.time_ms <= until_ms and post.author not in bots
            ]
    return kept


def distinct(posts: Iterable[Weighed], limit: int) -> list[Weighed]:
    """The first post with each text. Past `limit`, a fair sample of those that stands for the rest."""
    first: dict[int, Weighed] = {}
    for weighed in posts:
        post = weighed[0]
        if (other := first.setdefault(post.hash, weighed)) is not weighed and weighed < other:
            first[post.hash] = weighed
    hashes = sorted(first)
    if len(hashes) <= limit:
        return [first[one] for one in hashes]
    least = _HASHES / (hashes[limit] + 1)
    return [(first[one][0], max(first[one][1], least)) for one in hashes[:limit]]
