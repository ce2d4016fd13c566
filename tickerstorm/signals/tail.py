"""A company's rows since its last checkpoint, which its stored sums, authors and topic samples do not have yet.

They are all of the company's newest hour, so they change one cell of each series, and in any order alike.
"""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec import Struct

from tickerstorm.signals import authors, samples, sums
from tickerstorm.state.cells import Cells
from tickerstorm.state.keys import key_of
from tickerstorm.state.records import Cell, Write, decoded
from tickerstorm.state.rows import Row

SERIES = "tail"

MAX_ROWS = 200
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


def replay(stored: Sequence[Cell], cells: Cells) -> None:
    """Brings a new owner's cells to where the last owner's were."""
    for change, half_life_s in changes_in(stored):
        sums.change(cells, change.before, change.row, half_life_s)
        if change.row.kind_weight and not change.before:
            authors.add(cells, change.row)
        samples.add(cells, change.row, change.terms)


def changes_in(tail: Sequence[Cell]) -> Iterator[tuple[Change, int]]:
    for cell in tail:
        part = decoded(_part, cell.value)
        for change in part.changes:
            yield change, part.half_life_s
