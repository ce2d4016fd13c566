"""Each company's trading days: when they close, and what its price and volume did."""

import logging
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import date, datetime, time, timedelta
from statistics import fmean, median
from typing import NamedTuple

from tickerstorm.backtest.prices import Prices, Quote, read_prices
from tickerstorm.companies import Registry, load_registry, tickers
from tickerstorm.companies.calendars import closes_ms, time_zone
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.terminal import printable
from tickerstorm.times import to_ms

log = logging.getLogger(__name__)

USUAL_VOLUME_DAYS = 20
JUMP = 8
"""A close that is this many times the last, or this many times less, is taken for a fault in the prices."""

INDEXES = ("SPY", "SPY.US", "^GSPC", "^SPX")
"""The first of these that the prices have stands for the market."""

MIN_BIG_MOVE = 0.05
MIN_BIG_DEVIATIONS = 3
USUAL_MOVE_DAYS = 60

# The median size of a normal variable, times this, is its standard deviation.
_MEDIAN_TO_DEVIATION = 1.4826
_MIN_MOVE_DAYS = 20
_MIN_VOLUME_DAYS = 5
_NAMED_JUMPS = 5

# Wider than any exchange's holidays, so that a calendar has a session on each side of the prices.
_MARGIN = timedelta(days=15)

# Local times. The other exchanges open at 09:00.
_OPENS = dict.fromkeys(("XNYS", "XNAS", "XTSE", "XHKG"), time(9, 30)) | {"XBOM": time(9, 15)}
_OPENS |= dict.fromkeys(("XLON", "XDUB", "XLIS"), time(8)) | dict.fromkeys(("XASX", "XHEL", "XSAU"), time(10))


class Listing(NamedTuple):
    """A ticker's trading days in order. With an entry for each, a missing price never makes a return over two days."""

    ticker: str
    """As the file of prices spells it."""
    exchange: str
    days: list[date]
    closes_ms: list[int]
    returns: list[float | None]
    """Less the market's."""
    volumes: list[float | None]
    """Over the usual."""

    def opens_ms(self, place: int) -> int:
        return to_ms(datetime.combine(self.days[place], _OPENS.get(self.exchange, time(9)), time_zone(self.exchange)))

    def is_big(self, place: int) -> bool | None:
        """Whether a day's move is big. None if it is unknown, or too few before it are known."""
        move = self.returns[place]
        before = [abs(one) for one in self.returns[max(0, place - USUAL_MOVE_DAYS) : place] if one is not None]
        if move is None or len(before) < _MIN_MOVE_DAYS:
            return None
        return abs(move) >= MIN_BIG_MOVE and abs(move) >= MIN_BIG_DEVIATIONS * _MEDIAN_TO_DEVIATION * median(before)


class Market(NamedTuple):
    listings: dict[str, Listing]
    """By company."""
    adjusted: bool
    """False with a single ticker, whose returns are left as they are."""
    index_ticker: str | None
    unknown_tickers: list[str]


def listed_companies(prices: Prices, registry: Registry) -> dict[str, str]:
    """Each company's ticker. One with two listings is counted once, by that with more prices."""
    by_length = sorted(prices, key=lambda ticker: (-len(prices[ticker]), ticker))
    return {company: ticker for ticker in reversed(by_length) if (company := registry.by_ticker(ticker))}


def tickers_as_written(paths: Iterable[str | os.PathLike[str]], settings: Settings) -> dict[str, str]:
    """Each company's ticker as the files of prices spell it, to join a table to them."""
    prices = read_prices(paths, settings.date_order)
    listed = listed_companies(prices, load_registry(settings))
    return {company: prices.spellings[ticker] for company, ticker in listed.items()}


def build_market(prices: Prices, registry: Registry) -> Market:
    """A ticker's own exchange sets its close: BUD's is New York's, though the company is ABI.BR."""
    days = {day for quotes in prices.values() for day in quotes}
    first, last = max(min(days), date.min + _MARGIN) - _MARGIN, min(max(days), date.max - _MARGIN) + _MARGIN
    exchanges = {ticker: tickers.exchange_of(ticker) for ticker in prices}
    closes = {mic: closes_ms(mic, first, last) for mic in set(exchanges.values())}
    jumps: list[str] = []
    by_ticker = {
        ticker: _listing(prices.spellings[ticker], exchanges[ticker], quotes, closes[exchanges[ticker]], jumps)
        for ticker, quotes in prices.items()
    }
    for jump in jumps[:_NAMED_JUMPS]:
        log.warning("%s, so that day's return is left out: look for a typo, a split or a change of unit.", jump)
    if jumps[_NAMED_JUMPS:]:
        log.warning("%d more such jumps are left out.", len(jumps) - _NAMED_JUMPS)
    if closed := sum(len(quotes.keys() - closes[exchanges[ticker]].keys()) for ticker, quotes in prices.items()):
        log.warning(
            "%d of the %d prices are for days when their exchange was closed, and are left out.",
            *(closed, sum(map(len, prices.values()))),
        )

    index = None
    if adjusted := len(by_ticker) > 1:
        index = next((ticker for ticker in INDEXES if ticker in prices), None)
        _subtract_market(by_ticker.values(), by_ticker[index] if index else None)

    listings = {company: by_ticker[one] for company, one in listed_companies(prices, registry).items() if one != index}
    unknown = sorted(ticker for ticker in prices if ticker != index and not registry.by_ticker(ticker))
    if not listings:
        raise TickerstormError(
            f"No company has any of the prices' tickers ({', '.join(unknown[:5])}): "
            "add a Ticker column, or name each file after its ticker, such as AAPL.csv."
        )
    if unknown:
        more = f" and {len(unknown) - 20:,} more" if unknown[20:] else ""
        log.warning("No company has these tickers, so no post is set beside them: %s%s.", ", ".join(unknown[:20]), more)
    return Market(listings, adjusted, index and prices.spellings[index], unknown)


def _listing(ticker: str, mic: str, quotes: dict[date, Quote], closes: dict[date, int], jumps: list[str]) -> Listing:
    days = list(closes)
    returns: list[float | None] = [None] * len(days)
    for place in range(1, len(days)):
        if (before := quotes.get(days[place - 1])) and (quote := quotes.get(days[place])):
            growth = quote.close / before.close
            if 1 / JUMP < growth < JUMP:
                returns[place] = growth - 1
            else:
                verb, times = ("rises", growth) if growth > 1 else ("falls", before.close / quote.close)
                jumps.append(f"{printable(ticker)} {verb} {times:.0f}-fold on {days[place]}")
    volumes = [quotes[day].volume if day in quotes else None for day in days]
    over: list[float | None] = list(_over_the_usual(volumes)) if any(volumes) else [None] * len(days)
    return Listing(ticker, mic, days, list(closes.values()), returns, over)


def _over_the_usual(volumes: list[int | None]) -> Iterator[float | None]:
    for place, volume in enumerate(volumes):
        before = [one for one in volumes[max(0, place - USUAL_VOLUME_DAYS) : place] if one is not None]
        usual = median(before) if len(before) >= _MIN_VOLUME_DAYS else 0
        yield volume / usual if volume is not None and usual > 0 else None


def _subtract_market(listings: Collection[Listing], index: Listing | None) -> None:
    """The market is the index, or the mean of all the tickers on a day for which there is none."""
    by_day: dict[date, list[float]] = defaultdict(list)
    for listing in listings:
        for day, value in zip(listing.days, listing.returns, strict=True):
            if value is not None:
                by_day[day].append(value)
    # On a day when one ticker alone trades, there is no market to compare it with.
    market = {day: fmean(values) for day, values in by_day.items() if len(values) > 1}
    if index:
        market |= {day: value for day, value in zip(index.days, index.returns, strict=True) if value is not None}
    for listing in listings:
        listing.returns[:] = [
            value - market[day] if value is not None and day in market else None
            for day, value in zip(listing.days, listing.returns, strict=True)
        ]
