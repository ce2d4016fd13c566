"""The table that a backtest's figures come from."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date
from typing import Literal, NamedTuple

Figure = Literal["score", "closing_score", "buzz", "day_return", "next_return", "volume", "next_volume"]


class CompanyDay(NamedTuple):
    """A company's signals on one trading day, with what its price and volume did that day and the next."""

    company: str
    day: date
    mentions: int
    score: float
    """The mean of the day's mentions, by weight."""
    closing_score: float
    buzz: float | None
    """This and `closing_score` are the board's at the close."""
    day_return: float
    next_return: float | None
    volume: float | None
    next_volume: float | None
    big_move: bool | None
    """None while too few earlier moves are known."""
    ticker: str
    """As the file of prices spells it."""


class Session(NamedTuple):
    """A company's trading day."""

    company: str
    place: int
    """Among the days of its listing."""


class Pair(NamedTuple):
    day: date
    signal: float
    outcome: float


def pairs(days: Iterable[CompanyDay], signal: Figure, outcome: Figure) -> list[Pair]:
    """Two of the figures, from the rows that have both."""
    found = (Pair(row.day, getattr(row, signal), getattr(row, outcome)) for row in days)
    return [pair for pair in found if None not in pair]


def grouped(days: Iterable[CompanyDay], key: Callable[[date], int]) -> dict[int, list[CompanyDay]]:
    """The rows of each period, such as a year, the earliest first."""
    groups: dict[int, list[CompanyDay]] = defaultdict(list)
    for row in days:
        groups[key(row.day)].append(row)
    return dict(sorted(groups.items()))
