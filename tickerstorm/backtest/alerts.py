"""What prices did around alerts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import NamedTuple

import pandas as pd
from msgspec import Struct

from tickerstorm.backtest.days import session_of
from tickerstorm.backtest.market import Market
from tickerstorm.backtest.statistics import Interval, mean_interval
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
    alerts: int
    returns: list[MeanReturn]


class DatedAlert(Struct, frozen=True):
    day: date
    day_return: float
    volume: float | None
    """The day's trading volume over the usual."""
    alert: Alert


class Placed(NamedTuple):
    dated: DatedAlert
    returns: dict[int, float]


def place(alerts: Iterable[Alert], market: Market) -> Iterator[Placed]:
    """The alerts that fall on a trading day with a return."""
    for alert in alerts:
        listing = market.listings.get(alert.company or "")
        if listing is None:
            continue
        [session] = session_of(listing["close_ms"].to_numpy(), [to_ms(alert.at)])
        known = listing["return"].to_numpy()
        around = {offset: float(known[session + offset]) for offset in OFFSETS if 0 <= session + offset < len(known)}
        around = {offset: value for offset, value in around.items() if pd.notna(value)}
        if 0 in around:
            volume = listing["volume"].iloc[session]
            volume = round(float(volume), 2) if pd.notna(volume) else None
            yield Placed(DatedAlert(listing.index[session].date(), round(around[0], 4), volume, alert), around)


def returns_around(placed: Iterable[Placed]) -> list[AlertReturns]:
    groups: dict[tuple[str, str], list[Placed]] = defaultdict(list)
    for found in placed:
        alert = found.dated.alert
        groups[alert.rule, "above" if (alert.value or 0) > (alert.threshold or 0) else "below"].append(found)
    return [AlertReturns(*key, len(group), list(_means(group))) for key, group in sorted(groups.items())]


def strongest(placed: Iterable[Placed]) -> list[DatedAlert]:
    """Those that passed their threshold by the most, as a share of it, with one for a company and day."""
    best: dict[tuple[str | None, date], DatedAlert] = {}
    for dated in sorted((found.dated for found in placed), key=lambda dated: (-_strength(dated.alert), dated.day)):
        best.setdefault((dated.alert.company, dated.day), dated)
    return list(best.values())[:STRONGEST]


def _strength(alert: Alert) -> float:
    return abs((alert.value or 0) - (alert.threshold or 0)) / (abs(alert.threshold or 0) or 1)


def _means(group: Sequence[Placed]) -> Iterator[MeanReturn]:
    for offset in OFFSETS:
        known = [found for found in group if offset in found.returns]
        if known:
            values = pd.Series([found.returns[offset] for found in known])
            interval = mean_interval(values, pd.Series([found.dated.day for found in known]))
            yield MeanReturn(offset, round(float(values.mean()), 4), interval, round(float(values.abs().mean()), 4))
