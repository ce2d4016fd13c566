"""Each company's trading days: when they close, and what its price and volume did."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import date, timedelta
from statistics import fmean, median
from typing import NamedTuple

from tickerstorm.backtest.prices import Prices, Quote
from tickerstorm.companies import Registry, tickers
from tickerstorm.companies.calendars import closes_ms
from tickerstorm.errors import TickerstormError

log = logging.getLogger(__name__)

USUAL_VOLUME_DAYS = 20
JUMP = 8
"""A close that is this many times the last, or this many times less, is taken for a fault in the prices."""

_MIN_VOLUME_DAYS = 5
_NAMED_JUMPS = 4

# Wider than any exchange's holidays, so that a calendar has a session on each side of the prices.
_MARGIN = timedelta(days=15)


class Listing(NamedTuple):
    """A ticker's trading days in order. With an entry for each, a missing price never makes a return over two days."""

    days: list[date]
    closes_ms: list[int]
    returns: list[float | None]
    """Less the market's."""
    volumes: list[float | None]
    """Over the usual."""


class Market(NamedTuple):
    listings: dict[str, Listing]
    """By company."""
    adjusted: bool
    """False with a single ticker, whose returns are left as they are."""
    unknown_tickers: list[str]


def build_market(prices: Prices, registry: Registry) -> Market:
    """A ticker's own exchange sets its close: BUD's is New York's, though the company is ABI.BR."""
    days = [day for quotes in prices.values() for day in quotes]
    first, last = max(min(days), date.min + _MARGIN) - _MARGIN, min(max(days), date.max - _MARGIN) + _MARGIN
    exchanges = {ticker: tickers.exchange_of(ticker) for ticker in prices}
    closes = {mic: closes_ms(mic, first, last) for mic in set(exchanges.values())}
    by_ticker = {ticker: _listing(ticker, quotes, closes[exchanges[ticker]]) for ticker, quotes in prices.items()}
    if closed := sum(day not in closes[exchanges[ticker]] for ticker, quotes in prices.items() for day in quotes):
        log.warning(
            "%d of the %d prices are for days when their exchange was closed, and are left out.", closed, len(days)
        )

    if adjusted := len(by_ticker) > 1:
        _subtract_market(by_ticker.values())

    by_company: dict[str | None, list[str]] = defaultdict(list)
    for ticker in sorted(prices):
        by_company[registry.by_ticker(ticker)].append(ticker)
    unknown = by_company.pop(None, [])
    if not by_company:
        raise TickerstormError(
            f"No company has any of the prices' tickers ({', '.join(unknown[:5])}): "
            "add a Ticker column, or name each file after its ticker, such as AAPL.csv."
        )
    if unknown:
        log.warning("No company has these tickers, so they count only towards the market: %s.", ", ".join(unknown[:20]))
    # A company with two listings is counted once, by the one with more prices.
    listings = {str(company): by_ticker[max(own, key=lambda t: len(prices[t]))] for company, own in by_company.items()}
    return Market(listings, adjusted, unknown)


def _listing(ticker: str, quotes: dict[date, Quote], closes: dict[date, int]) -> Listing:
    days = list(closes)
    returns: list[float | None] = [None] * len(days)
    jumps = 0
    for place in range(1, len(days)):
        if (before := quotes.get(days[place - 1])) and (quote := quotes.get(days[place])):
            growth = quote.close / before.close
            if 1 / JUMP < growth < JUMP:
                returns[place] = growth - 1
            elif (jumps := jumps + 1) <= _NAMED_JUMPS:
                log.warning(
                    "%s %s %.0f-fold on %s, so that day's return is left out: "
                    "look for a typo, a split or a change of unit.",
                    *(ticker, "rises" if growth > 1 else "falls", max(growth, before.close / quote.close), days[place]),
                )
    volumes = [quotes[day].volume if day in quotes else None for day in days]
    return Listing(days, list(closes.values()), returns, list(_over_the_usual(volumes)))


def _over_the_usual(volumes: list[int | None]) -> Iterator[float | None]:
    for place, volume in enumerate(volumes):
        before = [one for one in volumes[max(0, place - USUAL_VOLUME_DAYS) : place] if one is not None]
        usual = median(before) if len(before) >= _MIN_VOLUME_DAYS else 0
        yield volume / usual if volume is not None and usual > 0 else None


def _subtract_market(listings: Collection[Listing]) -> None:
    by_day: dict[date, list[float]] = defaultdict(list)
    for listing in listings:
        for day, value in zip(listing.days, listing.returns, strict=True):
            if value is not None:
                by_day[day].append(value)
    # On a day when one ticker alone trades, there is no market to compare it with.
    market = {day: fmean(values) for day, values in by_day.items() if len(values) > 1}
    for listing in listings:
        listing.returns[:] = [
            value - market[day] if value is not None and day in market else None
            for day, value in zip(listing.days, listing.returns, strict=True)
        ]
