"""A company's history, as exact sums per minute, hour and day."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Literal

import msgspec

from tickerstorm.records import Bar
from tickerstorm.signals.cells import Cells
from tickerstorm.state import FULL_WEIGHT, CellReader, Key, Row
from tickerstorm.times import DAY_MS, HOUR_MS, LAST_DAY, MINUTE_MS, from_ms

Interval = Literal["minute", "hour", "day"]
SPAN_MS: dict[Interval, int] = {"minute": MINUTE_MS, "hour": HOUR_MS, "day": DAY_MS}

SCORE_UNIT = 10_000
"""Scores are summed in ten-thousandths, which is their published precision."""

Sums = list[int]
POSITIVE, NEUTRAL, NEGATIVE, WEIGHT, SCORED = range(5)
"""The places in `Sums`: three counts, the weight, and the weight times the score."""

PLACE = {"positive": POSITIVE, "neutral": NEUTRAL, "negative": NEGATIVE}

Change = tuple[Row, int, int]
"""A row, how many mentions it adds (none if it is only reweighed), and how much weight."""

_sums = msgspec.json.Decoder(Sums)


def sums_of(company: str, changes: Iterable[Change], first_days: Mapping[str, int]) -> dict[Key, Sums]:
    """What the changes add to each bar, leaving out the bars from before their interval's first day."""
    intervals = [(interval, span_ms, first_days[interval]) for interval, span_ms in SPAN_MS.items()]
    added: dict[Key, Sums] = {}
    for row, count, weight in changes:
        day, time_ms = divmod(row.time_ms, DAY_MS)
        place, scored = PLACE[row.label], weight * round(row.score * SCORE_UNIT)
        for interval, span_ms, first_day in intervals:
            if day >= first_day:
                key = (interval, day, company, str(time_ms // span_ms))
                sums = added.get(key) or added.setdefault(key, [0, 0, 0, 0, 0])
                sums[place] += count
                sums[WEIGHT] += weight
                sums[SCORED] += scored
    return added


def add(cells: Cells, added: Mapping[Key, Sums]) -> None:
    cells.fetch(added)
    for key, sums in added.items():
        before = cells.get(key, _sums)
        cells.put(key, [a + b for a, b in zip(before, sums, strict=True)] if before else sums)


def history(
    store: CellReader, company: str | None, interval: Interval, since_ms: int = 0, until_ms: int = LAST_DAY * DAY_MS
) -> Iterator[Bar]:
    """The bars of one company or all that overlap a period, the oldest first. Quiet intervals have none."""
    span_ms = SPAN_MS[interval]
    found = store.scan(interval, since_ms // DAY_MS, until_ms // DAY_MS, company)
    for day, cells in groupby(found, key=lambda cell: cell[0][1]):
        for start_ms, owner, data in sorted(
            (day * DAY_MS + int(key[3]) * span_ms, key[2], data) for key, data in cells
        ):
            if since_ms - span_ms < start_ms <= until_ms:
                positive, neutral, negative, weight, scored = _sums.decode(data)
                score = round(scored / weight) / SCORE_UNIT if weight else 0.0
                mentions = positive + neutral + negative
                yield Bar(owner, from_ms(start_ms), score, mentions, positive, neutral, negative, weight / FULL_WEIGHT)
