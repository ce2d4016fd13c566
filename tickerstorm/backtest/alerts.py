"""What prices did around alerts."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from statistics import fmean
from typing import NamedTuple

from msgspec import Struct

from tickerstorm.backtest.market import Market
from tickerstorm.backtest.statistics import Interval, mean_interval
from tickerstorm.backtest.table import Session
from tickerstorm.records import Alert
from tickerstorm.times import to_ms

OFFSETS = range(-3, 4)
STRONGEST = 10


class MeanReturn(Struct, frozen=True):
    offset: int
    """Trading days from the alert's own. Day 0 includes what the price did before the alert."""
    mean: float
    interval: Interval | None
    size: float
    """The mean without regard to sign."""


class AlertReturns(Struct, frozen=True):
    """The returns around one rule's alerts in one direction."""

    rule: str
    direction: str
    """`above` or `below` the threshold, or the sign of the one item that fired the rule."""
    alerts: int
    returns: list[MeanReturn]


class DatedAlert(Struct, frozen=True):
    day: date
    day_return: float
    volume: float | None
    """The day's trading volume over the usual."""
    alert: Alert


class Placed(NamedTuple):
    session: Session
    dated: DatedAlert
    returns: dict[int, float]


def place(alerts: Iterable[Alert], market: Market) -> Iterator[Placed]:
    """The alerts that fall on a trading day with a return."""
    for alert in alerts:
        listing = market.listings.get(alert.company or "")
        if listing is None:
            continue
        session = bisect_right(listing.closes_ms, to_ms(alert.at))
        around = {
            offset: value
            for offset in OFFSETS
            if 0 <= session + offset < len(listing.days) and (value := listing.returns[session + offset]) is not None
        }
        if 0 in around:
            volume = listing.volumes[session]
            dated = DatedAlert(listing.days[session], round(around[0], 4), volume and round(volume, 2), alert)
            yield Placed(Session(str(alert.company), session), dated, around)


def returns_around(placed: Iterable[Placed]) -> list[AlertReturns]:
    groups: dict[tuple[str, str], list[Placed]] = defaultdict(list)
    for found in placed:
        groups[found.dated.alert.rule, _direction(found.dated.alert)].append(found)
    return [AlertReturns(*key, len(group), list(_means(group))) for key, group in sorted(groups.items())]


def strongest(placed: Iterable[Placed], closing_buzz: Mapping[tuple[str, date], float]) -> list[DatedAlert]:
    """The first alert of each of the company-days that closed with the most buzz.

    A rule fires as soon as its figure passes the threshold, so an alert's own value does not say how far the day went.
    """
    first: dict[tuple[str, date], DatedAlert] = {}
    for dated in sorted((found.dated for found in placed), key=lambda dated: (dated.alert.at, dated.alert.id)):
        first.setdefault((dated.alert.company or "", dated.day), dated)
    return [first[day] for day in sorted(first, key=lambda day: -closing_buzz.get(day, 0.0))[:STRONGEST]]


def _direction(alert: Alert) -> str:
    if alert.figure in (None, "impact"):
        return alert.sign or "neutral"
    return "above" if (alert.value or 0) > (alert.threshold or 0) else "below"


def _means(group: Sequence[Placed]) -> Iterator[MeanReturn]:
    for offset in OFFSETS:
        known = [found for found in group if offset in found.returns]
        if known:
            values = [found.returns[offset] for found in known]
            interval = mean_interval(values, [found.dated.day for found in known])
            yield MeanReturn(offset, round(fmean(values), 4), interval, round(fmean(map(abs, values)), 4))
