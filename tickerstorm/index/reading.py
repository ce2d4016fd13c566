"""Reads the index into arrays, and fetches the rows that its records stand for."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from tickerstorm.errors import StoreDamaged
from tickerstorm.index.segments import FIELDS, ONLY_WORDS, OWNERS, SERIES, code, segment_in
from tickerstorm.signals import rows
from tickerstorm.state.keys import SHARDS, key_of, shard_of
from tickerstorm.state.reader import CellReader
from tickerstorm.state.records import Span
from tickerstorm.state.rows import Row

Records = NDArray[Any]
"""An array with the `FIELDS` of the index."""

_RECORD = np.dtype([(name, f"<{kind}") for name, kind in FIELDS.items()])
_BYTES = np.dtype((np.void, _RECORD.itemsize))
_EVERY_CELL = 1 << 30


def records_of(
    store: CellReader, company: str, since_ms: int, until_ms: int, words: Sequence[Sequence[int]] = ()
) -> Records:
    return next(records_by_shard(store, [company], since_ms, until_ms, words))


def records_by_shard(
    store: CellReader,
    companies: Collection[str],
    since_ms: int,
    until_ms: int,
    words: Sequence[Sequence[int]] = (),
) -> Iterator[Records]:
    """The records of some companies, or with none of all, in no order. Both ends of the period are included.

    Each of `words` is the hashes of a word's forms, of which a post must have one.
    """
    codes = [code(company) for company in companies]
    for shard in sorted(set(map(shard_of, companies))) or range(SHARDS):
        # In one read, so that a merge in the meantime can neither hide records nor double them.
        (cells,) = store.pages([Span(SERIES, OWNERS[shard], key_of(since_ms))], _EVERY_CELL)
        segments = [segment_in(cell.value) for cell in cells]
        records = np.frombuffer(bytearray().join([one[1] for one in segments]), _RECORD)
        wanted = (records["time_ms"] >= since_ms) & (records["time_ms"] <= until_ms) & (records["revised_at"] == 0)
        if codes:
            wanted &= np.isin(records["company"], codes)
        if words:
            wanted &= _having(records, np.frombuffer(b"".join([one[2] for one in segments]), "<u2"), words)
        _revise(records)
        yield picked(records, wanted)


def picked(records: Records, which: NDArray[Any]) -> Records:
    """`records[which]`, several times as fast, since NumPy otherwise copies field by field."""
    return records.view(_BYTES)[which].view(_RECORD)


def _having(records: Records, hashes: NDArray[np.uint16], words: Sequence[Sequence[int]]) -> NDArray[np.bool_]:
    ends, having = np.cumsum(records["words"], dtype=np.int64), np.ones(len(records), bool)
    if len(hashes) != (ends[-1] if len(ends) else 0):
        raise StoreDamaged("a segment of the index has lost some words")
    for forms in words:
        places = np.flatnonzero(np.logical_or.reduce([hashes == form for form in forms]))
        having &= np.bincount(np.searchsorted(ends, places, "right"), minlength=len(records)) > 0
    if len(restored := records["key"][having & (records["revised_at"] == ONLY_WORDS)]):
        having |= np.isin(records["key"], restored)
    return having


def _revise(records: Records) -> None:
    """Gives each row the story that its last record names."""
    later = picked(records, (records["revised_at"] > 0) & (records["revised_at"] != ONLY_WORDS))
    if len(later):
        later = picked(later, np.argsort(later["revised_at"]))
        place = ["time_ms", "company", "key"]
        stories = dict(zip(later[place].tolist(), later["story"].tolist(), strict=True))
        changed = np.flatnonzero(np.isin(records["key"], later["key"]))
        rows_and_stories = zip(records[changed][place].tolist(), records["story"][changed].tolist(), strict=True)
        records["story"][changed] = [stories.get(row, story) for row, story in rows_and_stories]


def rows_at(store: CellReader, places: Iterable[tuple[str, int, int]]) -> dict[tuple[str, int, int], Row]:
    """The rows at some places, each a company with a record's `time_ms` and `key`. Those that aged out are missing."""
    wanted = set(places)
    moments = list({place[:2] for place in wanted})
    spans = [Span(rows.SERIES, company, key_of(time_ms), key_of(time_ms + 1)) for company, time_ms in moments]
    return {
        place: rows.row_in(cell)
        for moment, cells in zip(moments, store.pages(spans, _EVERY_CELL), strict=True)
        for cell in cells
        if (place := (*moment, crc32(cell.key))) in wanted
    }
