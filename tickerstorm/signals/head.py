"""A company's running state: all that its figures are worked out from, in a size that does not grow with its posts."""

from bisect import bisect_left
from collections.abc import Sequence
from zlib import crc32

from msgspec import Struct

from tickerstorm.settings import Settings
from tickerstorm.signals.bars import PLACE, SCORE_UNIT, SCORED, WEIGHT, Change, Sums
from tickerstorm.times import HOUR_MS

KEPT_H = 28 * 24
"""The hours, back from a company's newest post, that its score and baselines rest on."""

SQUARED, RECENT_WEIGHT, RECENT_SCORED = range(5, 8)
"""What an hour's sums have beyond a bar's: weight times score squared, and two sums weighted by recency in the hour."""

AUTHORS_KEPT = 1024
"""Each recent hour keeps this many of its authors' hashes, the smallest. Past that, authors are estimated."""
AUTHOR_HASHES = 2**32

_RECENCY_UNIT = 10_000


class Figures(Struct, frozen=True, gc=False, array_like=True):
    score: float
    positive: int
    neutral: int
    negative: int
    authors: int
    change: float | None
    z: float | None
    buzz: float | None
    provisional: bool
    thin: bool


class Fired(Struct, gc=False, array_like=True):
    """When an alert rule last fired, and whether its figure has yet to come back."""

    at_ms: int
    active: bool


class Head(Struct, omit_defaults=True):
    scorer: str
    seq: int = 0
    mentions: int = 0
    as_of_ms: int = -1
    since_hour: int = 0
    """The first hour that only the present scorer has scored. Baselines start here."""
    hours: dict[int, Sums] = {}
    authors: dict[int, list[int]] = {}
    fired: dict[str, Fired] = {}
    figures: Figures | None = None

    def rescore(self, scorer: str) -> None:
        """Starts the baselines anew. Earlier hours lose their inner recency, which was for the old half-life."""
        self.scorer = scorer
        self.since_hour = self.as_of_ms // HOUR_MS + 1
        for sums in self.hours.values():
            sums[RECENT_WEIGHT], sums[RECENT_SCORED] = sums[WEIGHT] * _RECENCY_UNIT, sums[SCORED] * _RECENCY_UNIT

    def add(self, hour: int, changes: Sequence[Change], settings: Settings) -> None:
        """Takes in changes to rows of one hour."""
        now = max(hour, self.as_of_ms // HOUR_MS)
        sums = self.hours.setdefault(hour, [0] * 8) if hour > now - KEPT_H else [0] * 8
        per_ms = 1 / (settings.half_life_s * 1000) if hour >= self.since_hour else 0.0
        authors = []
        for row, count, weight in changes:
            score = round(row.score * SCORE_UNIT)
            recent = weight * round(_RECENCY_UNIT * 2 ** (row.time_ms % HOUR_MS * per_ms))
            sums[PLACE[row.label]] += count
            sums[WEIGHT] += weight
            sums[RECENT_WEIGHT] += recent
            if score:
                sums[SCORED] += weight * score
                sums[SQUARED] += weight * score * score
                sums[RECENT_SCORED] += recent * score
            if count:
                authors.append(crc32((row.author or row.post_id).encode()))
                if row.time_ms > self.as_of_ms:
                    self.as_of_ms = row.time_ms
        self.mentions += len(authors)
        if authors and hour > now - settings.window_h:
            kept = self.authors.setdefault(hour, [])
            for author in authors:
                place = bisect_left(kept, author)
                if place == len(kept) or kept[place] != author:
                    kept.insert(place, author)
                    del kept[AUTHORS_KEPT:]

    def trim(self, settings: Settings) -> None:
        now = self.as_of_ms // HOUR_MS
        self.hours = {hour: sums for hour, sums in self.hours.items() if hour > now - KEPT_H}
        self.authors = {hour: hashes for hour, hashes in self.authors.items() if hour > now - settings.window_h}
