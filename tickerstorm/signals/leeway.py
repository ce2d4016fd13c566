"""A cheap bound on `z` and `buzz` within one hour, so that the figures need not be worked out after every post."""

from math import exp2

from msgspec import Struct

from tickerstorm.signals.sums import RECENCY_UNIT, SCORE_UNIT
from tickerstorm.state.rows import Row
from tickerstorm.times import HOUR_MS

MARGIN = 0.98
"""Of a limit, for the rounding of the figures."""


class Leeway(Struct, gc=False):
    hour: int
    half_life_ms: int
    usual_mean: float
    weight: float
    offset: float
    """With `weight`, by recency: the posts' mean lies `offset / weight` from the usual one."""
    max_offset: float
    """How far the mean may lie from it, even at the least error that `z` can have."""
    volume_left: float

    def allows(self, row: Row) -> bool:
        """Takes in a new row that counts, and says whether both figures are surely still within their limits."""
        hour, into_hour_ms = divmod(row.time_ms, HOUR_MS)
        if hour != self.hour:
            return False
        weight = row.weight * RECENCY_UNIT * exp2(into_hour_ms / self.half_life_ms)
        self.weight += weight
        self.offset += weight * (row.score * SCORE_UNIT - self.usual_mean)
        self.volume_left -= row.volume
        return self.volume_left > 0 and abs(self.offset) < self.max_offset * self.weight
