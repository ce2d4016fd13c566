"""How rows are kept, and which of them moved a score."""

import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import inf, log2
from zlib import crc32

import msgspec

from tickerstorm.records import OUTLETS
from tickerstorm.settings import MAX_WEIGHT
from tickerstorm.signals.weights import DECISIVE_WEIGHT
from tickerstorm.state.records import Cell, decoded
from tickerstorm.state.rows import FULL_WEIGHT, Row

SERIES = "rows"

_ROWS_AT_A_TIME = 1000
_MAX_FORCE = 3 * MAX_WEIGHT * DECISIVE_WEIGHT * FULL_WEIGHT
"""No settings let a row pull harder."""

_BLUESKY_POST = re.compile(r"at://(did:[\w.:%-]+)/app\.bsky\.feed\.post/([\w.:~-]+)", re.ASCII)

encode = msgspec.msgpack.Encoder().encode
_row = msgspec.msgpack.Decoder(Row)


def row_in(cell: Cell) -> Row:
    return decoded(_row, cell.value)


def term_hashes(terms: Sequence[str]) -> bytes:
    """Lets a row be found by a term without spelling out a text that its author may delete."""
    return struct.pack(f"<{len(terms)}I", *map(crc32, map(str.encode, terms)))


def url_of(row: Row) -> str | None:
    """Where a post is on the web. What a file says can be anything, so only what is well-formed makes a link."""
    if row.url:
        return row.url if re.fullmatch(r"https?://[^\s\x00-\x1f\x7f]+", row.url, re.IGNORECASE) else None
    if row.network == "x" and row.text_id.isascii() and row.text_id.isdecimal():
        return f"https://x.com/i/status/{row.text_id}"
    if row.network == "bluesky" and (parts := _BLUESKY_POST.fullmatch(row.text_id)):
        return f"https://bsky.app/profile/{parts[1]}/post/{parts[2]}"
    return None


def telling(row: Row) -> tuple[bool, bool, float, int, bool, int]:
    """Orders the rows of a story by how well each stands for it: an outlet's own words, the gravest, the earliest."""
    is_headline = row.network in OUTLETS and not row.is_notice
    says_why = row.event not in (None, "move")
    # Copies differ a little in impact, which should not put a retweet before its original.
    return is_headline, says_why, round(row.impact or 0, 1), row.base_weight, not row.original_id, -row.time_ms


def pull(row: Row, direction: int = 0, half_life_s: float | None = None) -> tuple[float, int, str]:
    """Orders rows by how hard they pull a score up (1), down (-1) or either way (0).

    With a half-life, older rows pull less, as they do on the score. A row that does not count pulls its own kind's.
    """
    force = (row.weight if row.kind_weight else row.spam_weight) * (
        row.score * direction if direction else abs(row.score)
    )
    recency = row.time_ms / 1000 / half_life_s if half_life_s else 0.0
    return log2(force) + recency if force > 0 else -inf, row.spam_weight, row.post_id


def strongest(newest_first: Iterable[Row], most: int, half_life_s: float | None, by_story: bool) -> list[Row]:
    """The rows that pull hardest either way, or only the strongest of each story. Those that count come first."""
    found, best = iter(newest_first), list[Row]()
    while some := list(islice(found, max(most, _ROWS_AT_A_TIME))):
        ranked = sorted(best + some, key=lambda row: (row.kind_weight > 0, pull(row, 0, half_life_s)), reverse=True)
        best = list(islice(one_per_story(ranked) if by_story else ranked, most))
        if half_life_s and len(best) == most and best[-1].kind_weight:
            older_at_most = log2(_MAX_FORCE) + some[-1].time_ms / 1000 / half_life_s
            if pull(best[-1], 0, half_life_s)[0] > older_at_most:
                break
    return best


def one_per_story(ordered: Iterable[Row]) -> Iterator[Row]:
    seen: set[str] = set()
    for row in ordered:
        if not row.story or row.story not in seen:
            seen.add(row.story)
            yield row
