"""The hours in which a source delivered anything at all. The others are outages, which say nothing of a company."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

SLOT_COUNT = 48
WEEK_H = 7 * 24

SLOTS = np.array([hour % 24 + 24 * (hour // 24 in (2, 3)) for hour in range(WEEK_H)])
"""Like hours share the time of day, and are both on a weekday or both at a weekend. 1970 began on a Thursday."""

_SLOTS: list[int] = SLOTS.tolist()


def slot_of(hour: int) -> int:
    return _SLOTS[hour % WEEK_H]


class Coverage:
    def __init__(self, hours: Sequence[int]) -> None:
        self.identity = object()
        """What a result remembers of the coverage that it was for, so as not to keep an old one in memory."""
        self._hours = hours
        self._known = set(hours)
        self._by_slot: list[list[int]] = [[] for _ in range(SLOT_COUNT)]
        for hour in hours:
            self._by_slot[slot_of(hour)].append(hour)

    def __contains__(self, hour: int) -> bool:
        return hour in self._known

    def has(self, hours: np.ndarray) -> np.ndarray:
        """Which of these hours were heard."""
        return np.fromiter(map(self._known.__contains__, hours.tolist()), bool, len(hours))

    def count(self, first: int, end: int, slot: int | None = None) -> int:
        """How many of the hours from `first` up to but not including `end` there are, in all or in one slot."""
        hours = self._hours if slot is None else self._by_slot[slot]
        return max(0, bisect_left(hours, end) - bisect_left(hours, first))
