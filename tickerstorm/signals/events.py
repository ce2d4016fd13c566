"""Makes one event of the many posts about a happening."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from tickerstorm.records import Event, Mode
from tickerstorm.signals.cells import Cells
from tickerstorm.state import Entry, Key, Row

KINDS = ("events",)


def wanted(company: str, entries: Sequence[Entry]) -> Iterable[Key]:
    """The cells that `add` will read."""
    return ()


def add(
    cells: Cells,
    company: str,
    entries: Sequence[Entry],
    first_days: Mapping[str, int],
    name_of: Callable[[str], str],
    mode: Mode,
) -> list[Event]:
    """Takes in rows that are new to the store. Gives the events to announce, each only once."""
    return []


def leading(recent: Sequence[Row]) -> str | None:
    """The kind of event that an alert's rows mostly tell of, if any."""
    return None
