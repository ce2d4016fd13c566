"""A company's last four weeks, and the figures that set its newest hours against them.

The hours before the present one are summed up once an hour, so the figures after a post cost the same at any age.
"""

from array import array
from bisect import bisect_left
from math import exp2, sqrt

import numpy as np
from msgspec import Struct

from tickerstorm.signals.coverage import SLOT_COUNT, SLOTS, WEEK_H, Coverage, slot_of
from tickerstorm.signals.sums import RECENCY_UNIT, SCORE_UNIT, Sums
from tickerstorm.state.rows import FULL_WEIGHT
from tickerstorm.times import HOUR_MS

KEPT_H = 28 * 24
"""The hours, back from a company's newest post, that its score and baselines rest on."""

BASELINE_FIRST_H = 24
BASELINE_FIRM_H = 7 * 24

THIN_BELOW = 3
"""A window with fewer authors than this, or less weight, is thin."""

MIN_SPREAD = 0.25
"""The least that mentions' scores are taken to vary, so that a flat baseline does not make every post a shock."""

USUAL_SPREAD = 0.75
"""About how much real mentions' scores vary. Big news spreads them further, and is no less sure for that."""

INDEPENDENT_POSTS = 25
"""Posts echo each other, so however many there are, they say no more than this many independent ones would."""

_POSITIVE, _NEUTRAL, _NEGATIVE, _WEIGHT, _SCORED, _SQUARED, _VOLUME, _RECENT_WEIGHT, _RECENT_SCORED = range(9)
_COLUMNS = 9


class Figures(Struct, frozen=True, gc=False, array_like=True):
    """What follows from the posts that count, as of the newest of them."""

    score: float = 0.0
    change: float | None = None
    z: float | None = None
    buzz: float | None = None
    positive: int = 0
    neutral: int = 0
    negative: int = 0
    provisional: bool = True
    weight: float = 0.0
    volume: float = 0.0
    """With `weight`, how many posts the recent window is worth."""


class _Earlier(Struct, gc=False):
    """The hours before `now`, summed up."""

    now: int
    coverage_identity: object
    window: list[float]
    faded: tuple[int, float, float] | None
    score_before_window: float | None
    baseline: tuple[float, float, float] | None
    """Its weight, mean and spread."""
    usual: tuple[float, float] | None
    """The usual volume of the window's earlier hours, and of the present one."""
    provisional: bool


class Baseline:
    def __init__(self, half_life_s: int, window_h: int, since_hour: int) -> None:
        """`since_hour` is the first hour that only the present scorer has scored. Comparisons start there."""
        self._half_life_h = half_life_s / 3600
        self._window_h = window_h
        self._since_hour = since_hour
        self._hours = array("q")
        self._values = array("d")
        self._earlier: _Earlier | None = None

    def put(self, hour: int, sums: Sums) -> None:
        """Sets the sums of an hour before the present one."""
        self._earlier = None
        if not self._hours or hour > self._hours[-1]:
            self._hours.append(hour)
            self._values.extend(self._columns(hour, sums))
            return
        place = bisect_left(self._hours, hour)
        known = self._hours[place] == hour
        if not known:
            self._hours.insert(place, hour)
        self._values[place * _COLUMNS : (place + known) * _COLUMNS] = array("d", self._columns(hour, sums))

    def figures(self, as_of_ms: int, present: Sums, coverage: Coverage) -> Figures:
        """The figures after the post at `as_of_ms`, whose hour holds `present` so far."""
        now = as_of_ms // HOUR_MS
        earlier = self._earlier
        if earlier is None or earlier.now != now or earlier.coverage_identity is not coverage.identity:
            earlier = self._earlier = self._sum_up(now, coverage)
        positive, neutral, negative, weight, scored, squared, volume, _, _ = earlier.window
        weight, scored, volume = weight + present.weight, scored + present.scored, volume + present.volume

        faded_weight, faded_scored = self._recent(now, present)
        if earlier.faded:
            hour, earlier_weight, earlier_scored = earlier.faded
            fade = exp2((hour - now) / self._half_life_h) if faded_weight else 1.0
            faded_weight, faded_scored = faded_weight + fade * earlier_weight, faded_scored + fade * earlier_scored
        score = faded_scored / faded_weight if faded_weight else 0.0

        change = z = buzz = None
        if earlier.score_before_window is not None:
            change = round(score - earlier.score_before_window) / SCORE_UNIT
        if earlier.baseline and weight:
            baseline_weight, mean, spread = earlier.baseline
            # A window that is split between two camps is no sure sign, however calm the baseline was.
            if spread < USUAL_SPREAD * SCORE_UNIT:
                spread = max(spread, min(_spread(weight, scored, squared + present.squared), USUAL_SPREAD * SCORE_UNIT))
            error = spread * sqrt(FULL_WEIGHT / weight + FULL_WEIGHT / baseline_weight + 1 / INDEPENDENT_POSTS)
            z = round((score - mean) / error * 100) / 100
        if earlier.usual:
            usual = earlier.usual[0] + earlier.usual[1] * (as_of_ms % HOUR_MS) / HOUR_MS
            buzz = round(volume / max(FULL_WEIGHT, usual), 2)
        return Figures(
            round(score) / SCORE_UNIT,
            change,
            z,
            buzz,
            int(positive) + present.positive,
            int(neutral) + present.neutral,
            int(negative) + present.negative,
            earlier.provisional,
            weight / FULL_WEIGHT,
            volume / FULL_WEIGHT,
        )

    def _columns(self, hour: int, sums: Sums) -> tuple[float, ...]:
        counts = sums.positive, sums.neutral, sums.negative
        return *counts, sums.weight, sums.scored, sums.squared, sums.volume, *self._recent(hour, sums)

    def _recent(self, hour: int, sums: Sums) -> tuple[float, float]:
        # Recency within an hour of an earlier scorer may be for another half-life.
        if hour < self._since_hour:
            return sums.weight * RECENCY_UNIT, sums.scored * RECENCY_UNIT
        return sums.recent_weight, sums.recent_scored

    def _sum_up(self, now: int, coverage: Coverage) -> _Earlier:
        expired = bisect_left(self._hours, now - KEPT_H + 1)
        del self._hours[:expired], self._values[: expired * _COLUMNS]
        opens, first = now - self._window_h + 1, max(self._since_hour, now - KEPT_H + 1)
        start, split, end = (bisect_left(self._hours, hour) for hour in (first, opens, now))
        hours, table = np.array(self._hours[:end]), np.array(self._values[: end * _COLUMNS]).reshape(end, _COLUMNS)

        before = self._faded(hours[:split], table[:split])
        sums = table[start:split].sum(axis=0).tolist()
        weight = sums[_WEIGHT]
        baseline = usual = None
        if weight >= THIN_BELOW * FULL_WEIGHT and hours[start] <= now - BASELINE_FIRST_H:
            baseline = weight, sums[_SCORED] / weight, _spread(weight, sums[_SCORED], sums[_SQUARED])
        if coverage.count(first, now - BASELINE_FIRST_H + 1):
            by_slot = np.bincount(SLOTS[hours[start:split] % WEEK_H], table[start:split, _VOLUME], SLOT_COUNT).tolist()
            overall = sums[_VOLUME] / max(1, coverage.count(first, opens))
            # The overall rate counts as one more like hour, and stands in until there is one.
            rates = [
                (by_slot[slot_of(hour)] + overall) / (coverage.count(first, opens, slot_of(hour)) + 1)
                if hour in coverage
                else 0.0
                for hour in range(opens, now + 1)
            ]
            usual = sum(rates[:-1]), rates[-1]
        return _Earlier(
            now,
            coverage.identity,
            table[split:].sum(axis=0).tolist(),
            self._faded(hours, table) if split < end else before,
            before[2] / before[1] if before else None,
            baseline,
            usual,
            provisional=not coverage.count(first, now - BASELINE_FIRM_H + 1),
        )

    def _faded(self, hours: np.ndarray, table: np.ndarray) -> tuple[int, float, float] | None:
        """The newest hour with any weight, and the weight and weighted score as they have faded by then."""
        end = len(hours)
        while end and not table[end - 1, _RECENT_WEIGHT]:
            end -= 1
        if not end:
            return None
        newest = int(hours[end - 1])
        fades = np.exp2((hours[:end] - newest) / self._half_life_h)
        weight, scored = (fades[:, None] * table[:end, _RECENT_WEIGHT:]).sum(axis=0).tolist()
        return newest, weight, scored


def _spread(weight: float, scored: float, squared: float) -> float:
    return max(sqrt(max(0.0, squared / weight - (scored / weight) ** 2)), MIN_SPREAD * SCORE_UNIT)
