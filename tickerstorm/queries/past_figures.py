"""A company's figures as they stood at the end of each minute, hour, day or trading session.

They are worked out again from the stored sums, by the code that the live figures come from. A row depends only on
posts dated before its time.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from tickerstorm.queries import stored_rows, tails
from tickerstorm.queries.lookup import kept_since, writer_settings
from tickerstorm.settings import Settings
from tickerstorm.signals import sums
from tickerstorm.signals.baseline import KEPT_H, Baseline, Figures, Scoring
from tickerstorm.signals.company_record import company_record_in
from tickerstorm.signals.coverage import Coverage
from tickerstorm.signals.sums import COUNTED, HALF_HOUR_MS, HOURS, Sums, step_and_source
from tickerstorm.state.keys import time_of
from tickerstorm.store import Store
from tickerstorm.times import HOUR_MS

Ends = Callable[[int], int | None]
"""Gives the end of the interval that a time is in, if it is in any. A post at the very end is in the next."""

_Piece = tuple[int, Sums]
"""The sums of some posts of one hour and one interval, with the time of the newest."""


class Standing(NamedTuple):
    at_ms: int
    figures: Figures
    scorer: str


def every(span_ms: int) -> Ends:
    return lambda time_ms: time_ms - time_ms % span_ms + span_ms


def closing_at(closes_ms: Sequence[int]) -> Ends:
    """Sums are kept by the half hour, so a session that closes between two ends at the earlier one."""
    ends = [close_ms - close_ms % HALF_HOUR_MS for close_ms in closes_ms]
    return lambda time_ms: ends[place] if (place := bisect_right(ends, time_ms)) < len(ends) else None


class PastFigures:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._kept = kept_since(store)
        self._coverage = Coverage(store.observed(-(2**31)))
        self._window_h = (writer_settings(store) or Settings()).window_h
        self._scorers = store.notes("scorers")

    def of(self, company: str, ends: Ends, since_ms: int, until_ms: int, by_row: bool = False) -> Iterator[Standing]:
        """One for each interval that ends within the period and had a post that counts, the oldest first.

        An interval of less than half an hour must be read `by_row`, and so reaches back only as far as the rows.
        """
        scorings = company_record_in(self._store.company_records([company]).get(company)).scorings
        whole_ms = self._kept.get("hour", since_ms - HOUR_MS)
        if by_row and "posts" in self._kept:
            whole_ms = max(whole_ms, every(HOUR_MS)(self._kept["posts"]) or 0)
        # No interval is longer than a week, and the figures in it rest on the four weeks before.
        first_ms = since_ms - since_ms % HOUR_MS - (KEPT_H + 7 * 24) * HOUR_MS
        rows_from_ms = max(whole_ms, since_ms - HOUR_MS) // HOUR_MS * HOUR_MS if by_row else until_ms + 1
        pieces = chain(
            self._half_hours(company, first_ms, rows_from_ms - 1), self._rows(company, scorings, rows_from_ms, until_ms)
        )
        first_whole_ms = rows_from_ms if by_row else self._kept.get("hour", first_ms)
        for standing, last_ms in self._standings(pieces, scorings, ends):
            if since_ms <= standing.at_ms <= until_ms and last_ms >= first_whole_ms:
                yield standing

    def _half_hours(self, company: str, first_ms: int, last_ms: int) -> Iterator[_Piece]:
        for cell in tails.scan(self._store, HOURS, company, first_ms, last_ms):
            parts = [
                (step_and_source(name)[0], part)
                for name, part in HOURS.decode(cell.value).items()
                if name[0] == COUNTED
            ]
            for half in sorted({step for step, _ in parts}):
                whole = sums.total([part for step, part in parts if step == half])
                yield time_of(cell.key) + whole.last_ms, whole

    def _rows(self, company: str, scorings: Sequence[Scoring], first_ms: int, last_ms: int) -> Iterator[_Piece]:
        for _, row in stored_rows.between(self._store, company, first_ms, last_ms) if first_ms <= last_ms else ():
            if row.kind_weight:
                sums.add_to([own := Sums()], row, COUNTED, 1, _at(scorings, row.time_ms).half_life_s)
                yield row.time_ms, own

    def _standings(
        self, pieces: Iterator[_Piece], scorings: Sequence[Scoring], ends: Ends
    ) -> Iterator[tuple[Standing, int]]:
        hours: dict[int, Sums] = {}
        baseline, scoring = None, None
        piece = next(pieces, None)
        while piece:
            (time_ms, added), piece = piece, next(pieces, None)
            hour = time_ms // HOUR_MS
            if baseline is None or _at(scorings, time_ms) != scoring:
                scoring = _at(scorings, time_ms)
                baseline = Baseline(scorings[: scorings.index(scoring) + 1], self._window_h)
                for earlier in hours.items():
                    baseline.put(*earlier)
            elif hour not in hours:
                baseline.put(*next(reversed(hours.items())))
                if len(hours) > KEPT_H:
                    del hours[next(iter(hours))]
            hours[hour] = hours[hour] + added if hour in hours else added
            end_ms = ends(time_ms)
            if scoring and end_ms is not None and (piece is None or piece[0] >= end_ms):
                figures = baseline.figures(time_ms, hours[hour], self._coverage)
                yield Standing(end_ms, figures, self._scorers.get(scoring.scorer, scoring.scorer)), time_ms


def _at(scorings: Sequence[Scoring], time_ms: int) -> Scoring:
    return next((scoring for scoring in reversed(scorings) if scoring.after_ms < time_ms), scorings[0])
