"""One company's cells as a commit in the making sees them: the store's, under its own writes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import msgspec

from tickerstorm.state import CellReader, Key

T = TypeVar("T")

_encode = msgspec.json.Encoder().encode


class Cells:
    """Reads a cell from the store on first use, unless it was fetched ahead. It is a `CellReader` itself."""

    def __init__(self, store: CellReader, fetched: dict[Key, bytes | None], last_day: int) -> None:
        """`last_day` is that of the company's newest stored post: later days are known to be empty."""
        self._store = store
        self._fetched = fetched
        self._last_day = last_day
        self.writes: dict[Key, bytes] = {}

    def fetch(self, keys: Iterable[Key]) -> None:
        """Reads many cells in one round trip."""
        missing = [key for key in keys if key[1] <= self._last_day and key not in self._fetched]
        if missing:
            self._fetched.update(dict.fromkeys(missing))
            self._fetched.update(self._store.cells(missing))

    def raw(self, key: Key) -> bytes | None:
        if key in self.writes:
            return self.writes[key]
        if key[1] > self._last_day:
            return None
        if key not in self._fetched:
            self.fetch([key])
        return self._fetched[key]

    def get(self, key: Key, decoder: msgspec.json.Decoder[T]) -> T | None:
        data = self.raw(key)
        return None if data is None else decoder.decode(data)

    def put(self, key: Key, value: object) -> None:
        self.writes[key] = _encode(value)

    def cells(self, keys: Sequence[Key]) -> dict[Key, bytes]:
        found = self._store.cells([key for key in keys if key not in self.writes])
        return found | {key: self.writes[key] for key in keys if key in self.writes}

    def scan(self, kind: str, first_day: int, last_day: int, company: str | None = None) -> Iterator[tuple[Key, bytes]]:
        found = dict(self._store.scan(kind, first_day, last_day, company))
        for key, value in self.writes.items():
            if key[0] == kind and first_day <= key[1] <= last_day and company in (None, key[2]):
                found[key] = value
        return iter(sorted(found.items()))
