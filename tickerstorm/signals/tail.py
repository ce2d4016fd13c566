"""A company's rows since its last checkpoint, which its stored sums, authors and topic samples do not have yet.

They are all of the company's newest hour, so they change one cell of each series, and in any order alike.
"""

from collections.abc import Iterator, Sequence
from heapq import merge
from operator import attrgetter
from typing import Any

import msgspec
from msgspec import Struct

from tickerstorm.signals import authors, samples, sums
from tickerstorm.signals.cells import Cells, Series
from tickerstorm.state.keys import key_of, time_of
from tickerstorm.state.reader import CellReader
from tickerstorm.state.records import Cell, Row, Span, Write, decoded
from tickerstorm.times import DAY_MS, LAST_DAY

SERIES = "tail"

MOST_ROWS = 200
"""The commit that would make a tail this long is a checkpoint, which bounds what a reader or a new owner replays."""


class Change(Struct, gc=False, array_like=True):
    row: Row
    before: Row | None
    """The row as it was, if a late post has changed its weight."""
    terms: Sequence[str]


class _Part(Struct, gc=False, array_like=True):
    """What one commit added."""

    half_life_s: int
    changes: list[Change]


_encode = msgspec.msgpack.Encoder().encode
_part = msgspec.msgpack.Decoder(_Part)


def write(company: str, seq: int, half_life_s: int, changes: list[Change]) -> Write:
    return Write(SERIES, company, key_of(seq), _encode(_Part(half_life_s, changes)), False)


def replay(store: CellReader, company: str, cells: Cells) -> None:
    """Brings a new owner's cells to where the last owner's were."""
    (stored,) = store.pages([Span(SERIES, company)], MOST_ROWS)
    for change, half_life_s in _changes(stored):
        sums.change(cells, change.before, change.row, half_life_s)
        if change.row.kind_weight and not change.before:
            authors.add(cells, change.row)
        samples.add(cells, change.row, change.terms)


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
    tails = [tail for tail in store.pages([Span(SERIES, company) for company in companies], MOST_ROWS) if tail]
    found = []
    for tail in tails:
        cells = Cells(store, tail[0].company, LAST_DAY * DAY_MS)
        for change, half_life_s in _changes(tail):
            if series in samples.SIZES:
                samples.add(cells, change.row, change.terms)
            else:
                sums.change(cells, change.before, change.row, half_life_s)
        found += [Cell(write.company, write.key, write.value) for write in cells.flush(only=(series,))]
    # A checkpoint in the meantime has put a tail's rows in the stored cells, to which they may have been added again.
    firsts = store.pages([Span(SERIES, tail[0].company) for tail in tails], 1) if tails else []
    standing = {tail[0].company for tail, first in zip(tails, firsts, strict=True) if first == tail[:1]}
    return [cell for cell in found if cell.company in standing]


def _changes(tail: Sequence[Cell]) -> Iterator[tuple[Change, int]]:
    for cell in tail:
        part = decoded(_part, cell.value)
        for change in part.changes:
            yield change, part.half_life_s
