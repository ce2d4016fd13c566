"""A company's last four weeks, and the figures that set its newest hours against them.

The hours before the present one are summed up once an hour, so the figures after a post cost the same at any age.

The error in `z` is `s × √(1/window posts + 1/baseline posts + 1/INDEPENDENT_POSTS)`, where `s` is the spread of the
baseline's scores. The usual volume counts as at least 1, so that one post about a quiet company is no great rise.
"""

from array import array
from bisect import bisect_left
from collections.abc import Sequence
from itertools import takewhile
from math import exp2, inf, sqrt

import numpy as np
from msgspec import Struct

from tickerstorm.signals.coverage import SLOT_COUNT, SLOTS, WEEK_H, Coverage, slot_of
from tickerstorm.signals.leeway import MARGIN, Leeway
from tickerstorm.signals.sums import RECENCY_UNIT, SCORE_UNIT, THIN_BELOW, Sums
from tickerstorm.state.rows import FULL_WEIGHT
from tickerstorm.times import HOUR_MS

KEPT_H = 28 * 24
"""The hours, back from a company's newest post, that its score and baselines rest on."""

BASELINE_FIRST_H = 24
BASELINE_FIRM_H = 7 * 24

MIN_SPREAD = 0.25
"""The least that mentions' scores are taken to vary, so that a flat baseline does not make every post a shock."""

USUAL_SPREAD = 0.75
"""About how much real mentions' scores vary. Big news spreads them further, and is no less sure for that."""

INDEPENDENT_POSTS = 25
"""Posts echo each other, so however many there are, they say no more than this many independent ones would."""

_POSITIVE, _NEUTRAL, _NEGATIVE, _WEIGHT, _SCORED, _SQUARED, _VOLUME, _FROM_OUTLETS = range(8)
_RECENT_WEIGHT, _RECENT_SCORED = 8, 9
_COLUMNS = 10


class Scoring(Struct, frozen=True, array_like=True):
    """The time after which one model, with one set of weights, has scored a company."""

    after_ms: int
    scorer: str
    half_life_s: int
    prior_weight: float = 0.0
    sentiment_weight: float | None = None
    """The scale of its scores. One of format 2 has none, and compares nothing with what came before it."""

    @property
    def since_hour(self) -> int:
        """The first hour that it alone has scored."""
        return self.after_ms // HOUR_MS + 1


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
    evidence: float | None = None
    thin: bool | None = None
    """With `evidence`, None in a record of format 2."""


class _Earlier(Struct, gc=False):
    """The hours before `now`, summed up."""

    now: int
    coverage_identity: object
    window: list[float]
    authors: set[int]
    faded: tuple[int, float, float] | None
    score_before_window: float | None
    baseline: tuple[float, float, float] | None
    """How many posts it is worth, its mean and its spread."""
    usual: tuple[float, float] | None
    """The usual volume of the window's earlier hours, and of the present one."""
    heard: float
    """The volume of those earlier hours that a source heard."""
    provisional: bool


class Baseline:
    def __init__(self, scorings: Sequence[Scoring], window_h: int) -> None:
        """The last of the scorings is the present one, whose formula the figures have."""
        present = scorings[-1]
        self._scorings = scorings
        self.half_life_s = present.half_life_s
        self._half_life_h = present.half_life_s / 3600
        self._prior = present.prior_weight
        self.window_h = window_h
        self._since_hour = self._same_half_life_hour = present.since_hour
        if present.sentiment_weight is not None:
            self._since_hour = scorings[0].since_hour
            for scoring in takewhile(lambda one: one.half_life_s == present.half_life_s, reversed(scorings)):
                self._same_half_life_hour = scoring.since_hour
        self._counts_unheard = present.sentiment_weight is None
        """Format 2 let `buzz` count the posts of hours that no source had heard."""
        self._rescales = len({scoring.sentiment_weight for scoring in scorings} - {None}) > 1
        self._newest: dict[int, Sums] = {}
        """The hours that may be in the window, and the last one before those."""
        self._hours = array("q")
        self._values = array("d")
        self._earlier: _Earlier | None = None

    def put(self, hour: int, sums: Sums) -> None:
        """Sets the sums of an hour before the present one."""
        self._earlier = None
        if sums.posts:
            self._newest[hour] = sums
            if len(self._newest) > 2 * self.window_h + 2:
                self._newest = dict(sorted(self._newest.items())[-self.window_h - 1 :])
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
        positive, neutral, negative, weight, scored, squared, volume, from_outlets, _, _ = earlier.window
        weight, scored, volume = weight + present.weight, scored + present.scored, volume + present.volume

        faded_weight, faded_scored = self._faded_by_now(earlier, present)
        mean = faded_scored / faded_weight if faded_weight else 0.0
        evidence = self._evidence(faded_weight, as_of_ms % HOUR_MS)
        score = self._drawn_in(mean, evidence)

        change = z = buzz = None
        if earlier.score_before_window is not None:
            change = round(score - earlier.score_before_window) / SCORE_UNIT
        if earlier.baseline and weight:
            baseline_posts, usual_mean, spread = earlier.baseline
            # A window that is split between two camps is no sure sign, however calm the baseline was.
            if spread < USUAL_SPREAD * SCORE_UNIT:
                spread = max(spread, min(_spread(weight, scored, squared + present.squared), USUAL_SPREAD * SCORE_UNIT))
            posts = _posts(weight, volume)
            error = spread * sqrt(FULL_WEIGHT / posts + FULL_WEIGHT / baseline_posts + 1 / INDEPENDENT_POSTS)
            z = round((mean - usual_mean) / error * 100) / 100
        if earlier.usual:
            heard = earlier.heard + present.volume * (self._counts_unheard or now in coverage)
            buzz = round(heard / _usual_volume(earlier.usual, as_of_ms), 2)
        firm = THIN_BELOW * FULL_WEIGHT
        is_crowd = len(earlier.authors.union(_authors(now, present))) >= THIN_BELOW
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
            round(evidence, 2),
            weight < firm or not (is_crowd or from_outlets + present.from_outlets >= firm),
        )

    def leeway(self, as_of_ms: int, present: Sums, max_z: float, max_buzz: float) -> Leeway | None:
        """For the posts that follow in this hour. `figures` must just have been asked with the same sums."""
        if (earlier := self._earlier) is None or earlier.now < self._same_half_life_hour or not present.weight:
            return None
        usual_mean, max_offset, volume_left = 0.0, inf, inf
        if earlier.baseline:
            posts, usual_mean, spread = earlier.baseline
            max_offset = MARGIN * max_z * spread * sqrt(FULL_WEIGHT / posts + 1 / INDEPENDENT_POSTS)
        if earlier.usual:
            volume_left = MARGIN * max_buzz * _usual_volume(earlier.usual, as_of_ms) - earlier.heard - present.volume
        weight, scored = self._faded_by_now(earlier, present)
        offset = scored - usual_mean * weight
        return Leeway(earlier.now, self.half_life_s * 1000, usual_mean, weight, offset, max_offset, volume_left)

    def _faded_by_now(self, earlier: _Earlier, present: Sums) -> tuple[float, float]:
        weight, scored = self._recent(earlier.now, present)
        if earlier.faded:
            hour, earlier_weight, earlier_scored = earlier.faded
            fade = exp2((hour - earlier.now) / self._half_life_h) if weight or self._prior else 1.0
            weight, scored = weight + fade * earlier_weight, scored + fade * earlier_scored
        return weight, scored

    def _evidence(self, faded_weight: float, into_hour_ms: int) -> float:
        """Recency counts from the start of the hour, and evidence from the newest post."""
        return faded_weight * exp2(-into_hour_ms / 1000 / self.half_life_s) / (FULL_WEIGHT * RECENCY_UNIT)

    def _drawn_in(self, mean: float, evidence: float) -> float:
        return mean * evidence / (evidence + self._prior) if self._prior else mean

    def _columns(self, hour: int, sums: Sums) -> tuple[float, ...]:
        counts = sums.positive, sums.neutral, sums.negative
        scale, (recent_weight, recent_scored) = self._scale(hour) if self._rescales else 1, self._recent(hour, sums)
        scored = sums.scored * scale, sums.squared * scale**2
        return *counts, sums.weight, *scored, sums.volume, sums.from_outlets, recent_weight, recent_scored * scale

    def _scale(self, hour: int) -> float:
        """Brings an hour that was scored with another weight of sentiment to the scale of the present one."""
        known = [one for one in self._scorings if one.sentiment_weight]
        then = next((one for one in reversed(known) if one.after_ms < (hour + 1) * HOUR_MS), known[0])
        return (self._scorings[-1].sentiment_weight or 0) / (then.sentiment_weight or 1)

    def _recent(self, hour: int, sums: Sums) -> tuple[float, float]:
        # Recency within an hour of an earlier scorer may be for another half-life.
        if hour < self._same_half_life_hour:
            return sums.weight * RECENCY_UNIT, sums.scored * RECENCY_UNIT
        return sums.recent_weight, sums.recent_scored

    def _sum_up(self, now: int, coverage: Coverage) -> _Earlier:
        expired = bisect_left(self._hours, now - KEPT_H + 1)
        del self._hours[:expired], self._values[: expired * _COLUMNS]
        opens, first = now - self.window_h + 1, max(self._since_hour, now - KEPT_H + 1)
        start, split, end = (bisect_left(self._hours, hour) for hour in (first, opens, now))
        hours, table = np.array(self._hours[:end]), np.array(self._values[: end * _COLUMNS]).reshape(end, _COLUMNS)

        before = self._faded(hours[:split], table[:split])
        score_before = None
        if before:
            last_ms = self._newest[before[0]].last_ms if before[0] in self._newest else 0
            score_before = self._drawn_in(before[2] / before[1], self._evidence(before[1], last_ms))
        sums = table[start:split].sum(axis=0).tolist()
        weight = sums[_WEIGHT]
        baseline = usual = None
        if (posts := _posts(weight, sums[_VOLUME])) >= THIN_BELOW * FULL_WEIGHT and hours[
            start
        ] <= now - BASELINE_FIRST_H:
            baseline = posts, sums[_SCORED] / weight, _spread(weight, sums[_SCORED], sums[_SQUARED])
        # The few items that a slow feed still lists say nothing of how busy the hours of an outage were.
        volumes = table[:, _VOLUME] if self._counts_unheard else table[:, _VOLUME] * coverage.has(hours)
        if coverage.count(first, now - BASELINE_FIRST_H + 1):
            by_slot = np.bincount(SLOTS[hours[start:split] % WEEK_H], volumes[start:split], SLOT_COUNT).tolist()
            overall = sum(by_slot) / max(1, coverage.count(first, opens))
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
            {one for hour, sums in self._newest.items() if opens <= hour < now for one in _authors(hour, sums)},
            self._faded(hours, table) if split < end else before,
            score_before,
            baseline,
            usual,
            float(volumes[split:].sum()),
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


def _usual_volume(usual: tuple[float, float], as_of_ms: int) -> float:
    return max(FULL_WEIGHT, usual[0] + usual[1] * (as_of_ms % HOUR_MS) / HOUR_MS)


def _posts(weight: float, volume: float) -> float:
    """How many observations some posts are. A decisive headline weighs much, and is only one."""
    return min(weight, volume) or weight


def _authors(hour: int, sums: Sums) -> Sequence[int]:
    """An hour of format 2 does not have them, so each of its posts is taken to be by another."""
    return sums.authors or [-THIN_BELOW * hour - n for n in range(min(sums.posts, THIN_BELOW))]


def _spread(weight: float, scored: float, squared: float) -> float:
    return max(sqrt(max(0.0, squared / weight - (scored / weight) ** 2)), MIN_SPREAD * SCORE_UNIT)
