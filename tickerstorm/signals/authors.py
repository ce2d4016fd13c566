"""Counts a company's recent authors in a space that does not grow with their number."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable
from zlib import crc32

import numpy as np

from tickerstorm.errors import StoreDamaged
from tickerstorm.state.cells import Cells, Series
from tickerstorm.state.rows import Row
from tickerstorm.times import HOUR_MS

KEPT = 1024
"""Each recent hour keeps this many of its authors' hashes, the smallest. Past that, authors are estimated."""

_HASHES = 2**32


def _decode(data: bytes) -> "array[int]":
    try:
        return array("I", data)
    except ValueError as error:
        raise StoreDamaged(str(error)) from None


SERIES: Series["array[int]"] = Series("authors", _decode, array.tobytes, lambda: array("I"), held=25)


def add(cells: Cells, row: Row) -> int | None:
    """Gives the author's hash, if that is new to the row's hour and is kept."""
    hour_ms = row.time_ms - row.time_ms % HOUR_MS
    kept, author = cells.get(SERIES, hour_ms), crc32((row.author or row.post_id).encode())
    place = bisect_left(kept, author)
    if place >= KEPT or (place < len(kept) and kept[place] == author):
        return None
    cells.get(SERIES, hour_ms, "", True).insert(place, author)
    del kept[KEPT:]
    return author


def among(cells: Cells, hours: Iterable[int]) -> set[int] | None:
    """The hashes of these hours' authors, unless they are too many to be known exactly."""
    found = set[int]().union(*[cells.get(SERIES, hour * HOUR_MS) for hour in hours])
    return found if len(found) < KEPT else None


def count(cells: Cells, hours: Iterable[int]) -> int:
    """Exact while no hour is full. Past that, the smaller the kept hashes, the more authors there must have been."""
    kept = [cells.get(SERIES, hour * HOUR_MS) for hour in hours]
    limit = min([hashes[-1] for hashes in kept if len(hashes) == KEPT], default=None)
    if limit is None:
        return len(set().union(*kept))
    below = np.sort(np.concatenate([hashes[: bisect_left(hashes, limit)] for hashes in kept]))
    return round((1 + int(np.count_nonzero(below[1:] != below[:-1]))) * _HASHES / limit)
