"""Reads rows back from a store."""

import struct
from collections.abc import Iterable, Iterator
from itertools import islice

import msgspec

from tickerstorm.signals.rows import SERIES, row_in
from tickerstorm.state.keys import key_of
from tickerstorm.state.reader import CellReader
from tickerstorm.state.records import Span, decoded, text_in
from tickerstorm.state.rows import Row
from tickerstorm.store import Store

_ROWS_AT_A_TIME = 1000

_rows = msgspec.msgpack.Decoder(list[Row])


def span_of(company: str, since_ms: int, until_ms: int) -> Span:
    """A company's rows within a period. Both ends are included."""
    return Span(SERIES, company, key_of(since_ms), key_of(until_ms + 1))


def newest(store: CellReader, span: Span, most: int | None, page: int = _ROWS_AT_A_TIME) -> Iterator[Row]:
    """The last rows of a span, the newest first."""
    cells = islice(store.walk(span, reverse=True, page=page), most)
    while some := [cell.value for cell in islice(cells, page)]:
        # As one MessagePack array, a page is decoded in one call.
        yield from decoded(_rows, struct.pack(">BI", 0xDD, len(some)) + b"".join(some))


def between(store: CellReader, company: str | None, since_ms: int, until_ms: int) -> Iterator[tuple[str, Row]]:
    """The rows of one company or all, each with its company, in the order of time. Both ends are included."""
    for cell in store.scan(SERIES, company, since_ms, until_ms):
        yield cell.company, row_in(cell)


def texts_of(store: Store, some: Iterable[Row]) -> dict[str, str]:
    """By `text_id`, those that have neither expired nor been deleted."""
    return {text_id: text_in(data) for text_id, data in store.texts(list({row.text_id for row in some})).items()}
