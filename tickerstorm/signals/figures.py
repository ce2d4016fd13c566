"""A company's figures as of its newest post, from its hourly sums."""

from bisect import bisect_left
from collections.abc import Sequence
from math import exp2, sqrt
from operator import itemgetter

from tickerstorm.settings import Settings
from tickerstorm.signals.bars import NEGATIVE, NEUTRAL, POSITIVE, SCORE_UNIT, SCORED, WEIGHT, Sums
from tickerstorm.signals.head import (
    AUTHOR_HASHES,
    AUTHORS_KEPT,
    KEPT_H,
    RECENT_SCORED,
    RECENT_WEIGHT,
    SQUARED,
    Figures,
    Head,
)
from tickerstorm.state import FULL_WEIGHT
from tickerstorm.times import HOUR_MS

BASELINE_FIRST_H = 24
BASELINE_FIRM_H = 7 * 24

THIN_BELOW = 3
"""A window with fewer authors than this, or less weight, is thin."""

LEAST_SPREAD = 0.25
"""The least that mentions' scores are taken to vary, so that a flat baseline does not make every post a shock."""

INDEPENDENT_POSTS = 25
"""Posts echo each other, so however many there are, they say no more than this many independent ones would."""

_FORGOTTEN_HALF_LIVES = 32

# Like hours share the time of day, and are both on a weekday or both at a weekend. 1970 began on a Thursday.
_WEEK_H = 7 * 24
_SLOTS = [hour % 24 + 24 * (hour // 24 in (2, 3)) for hour in range(_WEEK_H)]


class Coverage:
    """The hours in which a source delivered anything at all. The others are outages, which say nothing of a company."""

    def __init__(self, hours: Sequence[int]) -> None:
        self._hours = hours
        self._known = set(hours)
        self._by_slot: list[list[int]] = [[] for _ in range(48)]
        for hour in hours:
            self._by_slot[_SLOTS[hour % _WEEK_H]].append(hour)

    def __contains__(self, hour: int) -> bool:
        return hour in self._known

    def count(self, first: int, end: int, slot: int | None = None) -> int:
        """How many of the hours from `first` up to but not including `end` there are, in all or in one slot."""
        hours = self._hours if slot is None else self._by_slot[slot]
        return max(0, bisect_left(hours, end) - bisect_left(hours, first))


def evidence(head: Head, settings: Settings) -> float:
    """The mentions in the recent window, after spam weights."""
    hours = head.hours
    return sum([hours[hour][WEIGHT] for hour in window(head, settings) if hour in hours]) / FULL_WEIGHT


def window(head: Head, settings: Settings) -> range:
    """The recent window: the hour of the company's newest post, and the hours before it."""
    now = head.as_of_ms // HOUR_MS
    return range(now - settings.window_h + 1, now + 1)


def figures(head: Head, coverage: Coverage, settings: Settings) -> Figures:
    recent_hours = window(head, settings)
    now = recent_hours[-1]
    first = max(head.since_hour, now - KEPT_H + 1)
    hours = sorted(head.hours)
    del hours[: bisect_left(hours, now - KEPT_H + 1)]
    split = bisect_left(hours, recent_hours.start)
    recent, earlier, baseline = hours[split:], hours[:split], hours[bisect_left(hours, first) : split]

    totals = list(map(sum, zip(*[head.hours[hour] for hour in recent], strict=True)))
    weight = totals[WEIGHT] / FULL_WEIGHT
    authors = _authors(head, recent_hours)
    score = _score(head, hours, settings)
    z = buzz = None
    if baseline and baseline[0] <= now - BASELINE_FIRST_H:
        z = _z(score, weight, [head.hours[hour] for hour in baseline])
    if coverage.count(first, now - BASELINE_FIRST_H + 1):
        buzz = round(weight / max(1.0, _usual(head, recent_hours, first, baseline, coverage)), 2)
    return Figures(
        score=round(score) / SCORE_UNIT,
        positive=totals[POSITIVE],
        neutral=totals[NEUTRAL],
        negative=totals[NEGATIVE],
        authors=authors,
        change=round(score - _score(head, earlier, settings)) / SCORE_UNIT if earlier else None,
        z=z,
        buzz=buzz,
        provisional=not coverage.count(first, now - BASELINE_FIRM_H + 1),
        thin=weight < THIN_BELOW or authors < THIN_BELOW,
    )


def _score(head: Head, hours: list[int], settings: Settings) -> float:
    """The mean by weight and recency, in score units, over hours given in order."""
    half_life_h = settings.half_life_s / 3600
    newest = hours[-1]
    weight = scored = 0.0
    for hour in hours[bisect_left(hours, newest - 1 - _FORGOTTEN_HALF_LIVES * half_life_h) :]:
        sums, fade = head.hours[hour], exp2((hour - newest) / half_life_h)
        weight += fade * sums[RECENT_WEIGHT]
        scored += fade * sums[RECENT_SCORED]
    return scored / weight


def _z(score: float, recent_weight: float, baseline: Sequence[Sums]) -> float | None:
    """How many standard errors the score lies from the baseline's mean."""
    weight, scored, squared = [sum(map(itemgetter(place), baseline)) for place in (WEIGHT, SCORED, SQUARED)]
    if weight < THIN_BELOW * FULL_WEIGHT:
        return None
    mean = scored / weight
    spread = max(sqrt(max(0.0, squared / weight - mean * mean)), LEAST_SPREAD * SCORE_UNIT)
    error = spread * sqrt(1 / recent_weight + FULL_WEIGHT / weight + 1 / INDEPENDENT_POSTS)
    return round((score - mean) / error * 100) / 100


def _usual(head: Head, recent_hours: range, first: int, baseline: Sequence[int], coverage: Coverage) -> float:
    """The weight that the window would usually hold by now, going by like hours in which a source delivered."""
    if not baseline:
        return 0.0
    by_slot = [0] * 48
    for hour in baseline:
        by_slot[_SLOTS[hour % _WEEK_H]] += head.hours[hour][WEIGHT]
    overall = sum(by_slot) / max(1, coverage.count(first, recent_hours.start))
    usual = 0.0
    for hour in recent_hours:
        if hour in coverage:
            slot = _SLOTS[hour % _WEEK_H]
            # The overall rate counts as one more like hour, and stands in until there is one.
            rate = (by_slot[slot] + overall) / (coverage.count(first, recent_hours.start, slot) + 1)
            usual += rate * min(1.0, (head.as_of_ms - hour * HOUR_MS) / HOUR_MS)
    return usual / FULL_WEIGHT


def _authors(head: Head, recent_hours: range) -> int:
    """Exact while no hour is full. Past that, the smaller the kept hashes, the more authors there must have been."""
    kept = [head.authors[hour] for hour in recent_hours if hour in head.authors]
    limit = min([hashes[-1] for hashes in kept if len(hashes) == AUTHORS_KEPT], default=None)
    if limit is None:
        return len(set().union(*kept))
    below = set().union(*[hashes[: bisect_left(hashes, limit)] for hashes in kept])
    return round(len(below) * AUTHOR_HASHES / limit)
