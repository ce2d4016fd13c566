"""How rows are kept, and which of them moved a score."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import inf, log2
from zlib import crc32

import msgspec

from tickerstorm.settings import MAX_WEIGHT
from tickerstorm.state.records import Cell, decoded
from tickerstorm.state.rows import FULL_WEIGHT, Row

SERIES = "rows"

_ROWS_AT_A_TIME = 1000
_MAX_FORCE = 3 * MAX_WEIGHT * FULL_WEIGHT
"""No settings let a row pull harder."""

encode = msgspec.msgpack.Encoder().encode
_row = msgspec.msgpack.Decoder(Row)


def row_in(cell: Cell) -> Row:
    return decoded(_row, cell.value)


def term_hashes(terms: Sequence[str]) -> bytes:
    """Lets a row be found by a term without spelling out a text that its author may delete."""
    return struct.pack(f"<{len(terms)}I", *map(crc32, map(str.encode, terms)))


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
        if row.story not in seen:
            seen.add(row.story)
            yield row
