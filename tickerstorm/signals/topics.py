"""The terms of each company's posts, hour by hour."""

from collections.abc import Iterable, Mapping, Sequence

from tickerstorm.settings import Settings
from tickerstorm.signals.cells import Cells
from tickerstorm.state import CellReader, Entry, Key

KINDS = ("topics",)


def wanted(company: str, entries: Sequence[Entry]) -> Iterable[Key]:
    """The cells that `add` will read."""
    return ()


def add(cells: Cells, company: str, entries: Sequence[Entry], first_days: Mapping[str, int]) -> None:
    """Takes in rows that are new to the store."""


def leading(store: CellReader, settings: Settings, company: str, since_ms: int, until_ms: int) -> tuple[str, ...]:
    """The few terms that an alert carries."""
    return ()
