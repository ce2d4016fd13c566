"""One company's newest cells, held decoded in memory, with the changes that are yet to be written."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any, Generic, TypeVar

import msgspec

from tickerstorm.state.keys import END, just_after, key_of, name_of, time_of
from tickerstorm.state.reader import CellReader
from tickerstorm.state.records import Cell, Span, Write, decoded

T = TypeVar("T")

_PAGE = 32

_key_of = lru_cache(maxsize=4096)(key_of)
"""Companies share their hours and days."""


@dataclass(frozen=True, eq=False)
class Series(Generic[T]):
    """One kind of cell, of which each company has a run in the order of time."""

    name: str
    decode: Callable[[bytes], T]
    encode: Callable[[T], bytes]
    empty: Callable[[], T]
    held: int
    """How many of the newest cells stay in memory after a flush."""


def series_of(name: str, kind: Any, empty: Callable[[], Any], held: int, codec: Any = msgspec.json) -> Series[Any]:
    return Series(name, partial(decoded, codec.Decoder(kind)), codec.Encoder().encode, empty, held)


Address = tuple[int, str]
"""A cell's time and name."""


@dataclass(slots=True)
class _Held:
    whole_after_ms: int
    """Every cell after this time is in `values`, or does not exist."""
    values: dict[Address, Any] = field(default_factory=dict)
    changed: set[Address] = field(default_factory=set)
    page: dict[bytes, bytes] = field(default_factory=dict)
    page_span: tuple[bytes, bytes] = (b"", b"")
    """An older cell is read with those after it, which are likely to be wanted next."""

    def page_holds(self, key: bytes) -> bool:
        return self.page_span[0] <= key < self.page_span[1]

    def turn_to(self, low: bytes, found: Sequence[Cell], asked_for: int) -> None:
        self.page = {cell.key: cell.value for cell in found}
        self.page_span = low, just_after(found[-1].key) if len(found) == asked_for else END

    def take(self, series: Series[Any], from_ms: int, found: Sequence[Cell], asked_for: int) -> None:
        """Turns to a page that begins at this time, and keeps its cells if they are all that there are, and few."""
        self.turn_to(key_of(from_ms), found, asked_for)
        if len(found) <= series.held:
            self.whole_after_ms = from_ms - 1
            self.values = {
                (time_of(one.key), name_of(one.key)): series.decode(one.value) for one in found
            } | self.values

    def close_page(self) -> None:
        self.page, self.page_span = {}, (b"", b"")


class Cells:
    def __init__(self, store: CellReader, company: str, newest_ms: int) -> None:
        """`newest_ms` is the time of the company's newest stored post, after which no cell exists."""
        self._store = store
        self._company = company
        self._newest_ms = newest_ms
        self._held: dict[Series[Any], _Held] = {}

    def get(self, series: Series[T], time_ms: int, name: str = "", changing: bool = False) -> T:
        """A cell's value, which is empty if there is none. One that the caller is `changing` is flushed later."""
        held = self._held.get(series) or self._held.setdefault(series, _Held(self._newest_ms))
        address = time_ms, name
        value = held.values.get(address)
        if value is None:
            data = self._stored(series, held, key_of(time_ms, name)) if time_ms <= held.whole_after_ms else None
            value = held.values[address] = series.empty() if data is None else series.decode(data)
        if changing:
            held.changed.add(address)
        return value

    def hold_from(self, series: Series[Any], time_ms: int) -> None:
        """Reads all of a series' cells from this time on at once, if they are few enough to stay in memory."""
        held = self._held.get(series) or self._held.setdefault(series, _Held(self._newest_ms))
        if time_ms <= held.whole_after_ms and not held.page_holds(key := key_of(time_ms)):
            (found,) = self._store.pages([Span(series.name, self._company, key)], series.held + 1)
            held.take(series, time_ms, found, series.held + 1)

    def _stored(self, series: Series[Any], held: _Held, key: bytes) -> bytes | None:
        if not held.page_holds(key):
            (found,) = self._store.pages([Span(series.name, self._company, key)], _PAGE)
            held.turn_to(key, found, _PAGE)
        return held.page.get(key)

    @contextmanager
    def reading_ahead(self, from_ms: Mapping[Series[Any], int], most: int) -> Iterator[None]:
        """Reads in one go the newest cells of several series, each from its own time on, for use within the block."""
        wanted = {series: ms for series, ms in from_ms.items() if ms <= self._newest_ms and series not in self._held}
        spans = [Span(series.name, self._company, key_of(ms)) for series, ms in wanted.items()]
        for (series, ms), found in zip(wanted.items(), self._store.pages(spans, most) if spans else (), strict=True):
            held = self._held[series] = _Held(self._newest_ms)
            held.take(series, ms, found, most)
        yield
        for held in self._held.values():
            held.close_page()

    def values(self, series: Series[T], first_ms: int, last_ms: int) -> list[tuple[int, T]]:
        """The cells that have no name, by time, as they will be once flushed. Both ends are included."""
        held = self._held.get(series) or _Held(self._newest_ms)
        stored_ms, stored = min(last_ms, held.whole_after_ms), {}
        if first_ms <= stored_ms:
            low, high = key_of(first_ms), key_of(stored_ms)
            if held.page_holds(low) and held.page_holds(high):
                stored = {key: value for key, value in held.page.items() if low <= key <= high}
            else:
                stored = {c.key: c.value for c in self._store.scan(series.name, self._company, first_ms, stored_ms)}
        found = dict(zip(map(time_of, stored), map(series.decode, stored.values()), strict=True))
        found |= {time_ms: value for (time_ms, _), value in held.values.items() if first_ms <= time_ms <= last_ms}
        return sorted(found.items(), key=itemgetter(0))

    def between(self, series: Series[Any], first_ms: int, last_ms: int) -> list[Cell]:
        """The same, as the store would give them."""
        found = self.values(series, first_ms, last_ms)
        return [Cell(self._company, key_of(time_ms), series.encode(value)) for time_ms, value in found]

    def abandon(self, series: Series[Any], before_ms: int) -> None:
        """Lets go of earlier cells, and of their changes."""
        if held := self._held.get(series):
            held.changed = {address for address in held.changed if address[0] >= before_ms}
            held.values = {address: value for address, value in held.values.items() if address[0] >= before_ms}

    def flush(self, only: Collection[Series[Any]] | None = None) -> list[Write]:
        """Gives the changes of some series or all, and lets go of all but their newest cells."""
        writes: list[Write] = []
        for series, held in self._held.items():
            if only is not None and series not in only:
                continue
            values, name, encode, company = held.values, series.name, series.encode, self._company
            writes += [Write(name, company, _key_of(*at), encode(values[at])) for at in sorted(held.changed)]
            held.changed.clear()
            held.close_page()
            if len(values) > series.held:
                # Cells that were only looked for must not push out those that exist.
                values = held.values = {address: value for address, value in values.items() if value}
            if len(values) > series.held:
                # A new dict, since one never gives back the room that it had.
                addresses = sorted(values)
                held.whole_after_ms = max(held.whole_after_ms, addresses[-series.held - 1][0])
                held.values = {address: values[address] for address in addresses[-series.held :]}
        return writes
