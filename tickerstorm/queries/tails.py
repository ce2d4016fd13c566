"""Reads sums and samples with the rows that still wait in their companies' tails."""

from collections.abc import Iterator, Sequence
from heapq import merge
from operator import attrgetter
from typing import Any

from tickerstorm.signals import samples, sums
from tickerstorm.signals.tail import MAX_ROWS, SERIES, changes_in
from tickerstorm.state.cells import Cells, Series
from tickerstorm.state.keys import time_of
from tickerstorm.state.reader import CellReader
from tickerstorm.state.records import Cell, Span
from tickerstorm.times import DAY_MS, LAST_DAY


def scan(
    store: CellReader, series: Series[Any], company: str | None, first_ms: int, last_ms: int, **how: Any
) -> Iterator[Cell]:
    """`CellReader.scan` for sums or samples, with the cells as the next checkpoint will write them."""
    companies = store.companies() if company is None else [company]
    newer = [cell for cell in _newer(store, series, companies) if first_ms <= time_of(cell.key) <= last_ms]
    stored = store.scan(series.name, company, first_ms, last_ms, **how)
    if not newer:
        return stored
    place, by_key = attrgetter("company", "key"), attrgetter("key")
    replaced, reverse = set(map(place, newer)), how.get("reverse", False)
    newer.sort(key=by_key, reverse=reverse)
    return merge((cell for cell in stored if place(cell) not in replaced), newer, key=by_key, reverse=reverse)


def _newer(store: CellReader, series: Series[Any], companies: Sequence[str]) -> list[Cell]:
    tails = [tail for tail in store.pages([Span(SERIES, company) for company in companies], MAX_ROWS) if tail]
    found = []
    for tail in tails:
        cells = Cells(store, tail[0].company, LAST_DAY * DAY_MS)
        for change, half_life_s in changes_in(tail):
            if series in samples.SIZES:
                samples.add(cells, change.row, change.terms)
            else:
                sums.change(cells, change.before, change.row, half_life_s)
        found += [Cell(write.company, write.key, write.value) for write in cells.flush(only=(series,))]
    # A checkpoint in the meantime has put a tail's rows in the stored cells, to which they may have been added again.
    firsts = store.pages([Span(SERIES, tail[0].company) for tail in tails], 1) if tails else []
    standing = {tail[0].company for tail, first in zip(tails, firsts, strict=True) if first == tail[:1]}
    return [cell for cell in found if cell.company in standing]
