"""Groups the index's records into stories, and ranks them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickerstorm.index.reading import Records, picked
from tickerstorm.signals.timeline import MEMORY_MS

Place = tuple[int, ...]
"""A story's place in a list, which is in falling order of these."""

_COUNT_BITS = 20
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Candidate(NamedTuple):
    place: Place
    records: Records
    """In the order of time."""


class IndexedStories:
    """Each array that this gives has a value for every story."""

    def __init__(self, records: Records) -> None:
        """There must be at least one record."""
        self._records = records = picked(records, _by_story_and_time(records))
        is_new = (np.diff(records["story"]) != 0) | (np.diff(records["company"]) != 0)
        # The same text after more than a day of silence is another story.
        self._starts = np.flatnonzero(np.r_[True, is_new | (np.diff(records["time_ms"]) > MEMORY_MS)])
        self._ends = np.r_[self._starts[1:], len(records)]
        self.impact = np.maximum.reduceat(records["impact"], self._starts)

    def have(self, field: str, codes: Sequence[int]) -> NDArray[np.bool_]:
        """Whether one of a story's records has one of these."""
        return np.logical_or.reduceat(np.isin(self._records[field], codes), self._starts)

    def by_time(self) -> list[NDArray[Any]]:
        """The parts of their places, of which the first is the time of a story's first post."""
        return [self._records[field][self._starts] for field in ("time_ms", "company", "story")]

    def by_impact(self) -> list[NDArray[Any]]:
        """The same, by impact, then by outlets' items, and then by posts."""
        outlets = np.add.reduceat(self._records["is_outlet"], self._starts, dtype=np.int64)
        rank = self.impact.astype(np.int64)
        for count in (outlets, self._ends - self._starts):
            rank = rank << _COUNT_BITS | np.minimum(count, (1 << _COUNT_BITS) - 1)
        return [rank, *self.by_time()]

    def ranked(self, places: list[NDArray[Any]], wanted: NDArray[np.bool_], after: Place | None) -> Iterator[Candidate]:
        if after:
            is_later = np.zeros(len(wanted), bool)
            for column, value in zip(places[::-1], after[::-1], strict=True):
                is_later = (column < value) | ((column == value) & is_later)
            wanted = wanted & is_later
        left, size = np.flatnonzero(wanted), 16
        while len(left):
            # Sorting them all would take longer than the rest of a page.
            leading, top = places[0][left], min(size, len(left))
            is_next = leading >= np.partition(leading, -top)[-top]
            chosen, left, size = left[is_next], left[~is_next], 8 * size
            for n in chosen[np.lexsort([column[chosen] for column in places[::-1]])[::-1]]:
                place = tuple([int(column[n]) for column in places])
                yield Candidate(place, self._records[self._starts[n] : self._ends[n]])


def _by_story_and_time(records: Records) -> NDArray[np.intp]:
    """Sorting a hash of each one's story above its rank in time is several times as fast as `lexsort`."""
    by_time, bits = np.argsort(records["time_ms"], kind="stable"), np.uint64(len(records).bit_length())
    stories = (records["company"].astype(np.uint64) << np.uint64(32) | records["story"]) * _ODD_MULTIPLIER
    keys = stories[by_time] >> bits << bits | np.arange(len(records), dtype=np.uint64)
    keys.sort()
    return by_time[keys - (keys >> bits << bits)]
