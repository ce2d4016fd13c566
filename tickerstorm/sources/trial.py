"""What came back when a service was asked once, for `doctor`."""

from collections.abc import Sequence
from typing import NamedTuple


class Trial(NamedTuple):
    subject: str
    """The source, or one of its feeds."""
    detail: str
    answered: bool = True
    is_worrying: bool = False


def found(count: int, dates: Sequence[float], now: float) -> str:
    """How much a reply held, and how fresh it was."""
    items = f"{count:,} item{'s' * (count != 1)}"
    return f"{items}, the newest {duration(now - max(dates))} old" if dates else f"{items}{', undated' * bool(count)}"


def duration(seconds: float) -> str:
    for unit, unit_s in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * unit_s:
            return f"{seconds / unit_s:,.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"
