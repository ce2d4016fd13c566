"""A bounded sample of each company's posts, per hour and per day, which depends only on the set of posts.

A cell keeps the distinct texts with the smallest fingerprints. A fingerprint is a hash, so those are a fair sample,
and the largest of them tells what share of all the texts it is. Until a cell is full, it has every text.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from zlib import crc32

import msgspec
from msgspec import Struct

from tickerstorm.signals.cells import Cells
from tickerstorm.state import FULL_WEIGHT, Entry, Key
from tickerstorm.times import DAY_MS, HOUR_MS

HOURLY, DAILY = "topics", "topic-days"

SIZES = {HOURLY: 200, DAILY: 16}
"""A day's sample is small so that those of all companies can be read at once."""

SEPARATOR = "|"

LEAST_WEIGHT = FULL_WEIGHT // 3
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

_cell = msgspec.json.Decoder(list[Sampled])


def places(company: str, entries: Sequence[Entry]) -> dict[Key, list[Entry]]:
    """The hourly cells that the entries go to. Retweets, lists and promotions go nowhere."""
    found: dict[Key, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.terms and entry.row.base_weight >= LEAST_WEIGHT and not entry.row.original_id:
            day, time_ms = divmod(entry.row.time_ms, DAY_MS)
            found[HOURLY, day, company, str(time_ms // HOUR_MS)].append(entry)
    return found


def day_key(company: str, day: int) -> Key:
    return DAILY, day, company, "0"


def add(cells: Cells, company: str, entries: Sequence[Entry], first_days: Mapping[str, int]) -> None:
    days: dict[int, list[Sampled]] = defaultdict(list)
    for key, joining in places(company, entries).items():
        if key[1] >= first_days[HOURLY]:
            new = [_sampled(entry) for entry in joining]
            days[key[1]] += new
            _merge(cells, key, new)
    for day, new in days.items():
        _merge(cells, day_key(company, day), new)


def _sampled(entry: Entry) -> Sampled:
    row = entry.row
    return Sampled(
        crc32(row.fingerprint.encode()),
        row.time_ms,
        row.post_id,
        crc32(row.author.encode()) if row.author else 0,
        row.sentiment,
        row.label == "negative",
        f"{SEPARATOR}{SEPARATOR.join(entry.terms)}{SEPARATOR}",
    )


def _merge(cells: Cells, key: Key, new: list[Sampled]) -> None:
    room = SIZES[key[0]] + 1
    before = cells.get(key, _cell) or []
    if len(before) == room and not (new := [post for post in new if post.hash <= before[-1].hash]):
        return
    after = before + new
    if len(after) > 1:
        after.sort()
        after = [post for place, post in enumerate(after) if not place or post.hash != after[place - 1].hash][:room]
    cells.put(key, after)


def is_full(kind: str, data: bytes) -> bool:
    """Whether a cell may have left texts out."""
    return data.count(f'{SEPARATOR}"]'.encode()) > SIZES[kind]


def read(kind: str, data: bytes) -> tuple[list[Sampled], float]:
    """A cell's posts, and how many each stands for. The last post of a full cell only marks where the sample ends."""
    posts = _cell.decode(data)
    if len(posts) <= SIZES[kind]:
        return posts, 1.0
    return posts[:-1], _HASHES / (posts[-1].hash + 1)


def voices(
    found: Iterable[tuple[Key, bytes]], since_ms: int, until_ms: int, holding: Sequence[str] = ()
) -> list[Weighed]:
    """The cells' posts within a period, without bots; only those that hold one of the given strings, if any."""
    sheets: dict[tuple[str, int, str], list[bytes]] = defaultdict(list)
    for key, data in found:
        sheets[key[:3]].append(data)
    kept: list[Weighed] = []
    for (kind, _, _), sheet in sheets.items():
        day = [read(kind, data) for data in sheet]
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
