"""Each company's trading days: when they close, and what its price and volume did."""

import logging
from collections import defaultdict
from datetime import date, timedelta
from typing import NamedTuple

import exchange_calendars
import numpy as np
import pandas as pd

from tickerstorm.backtest.prices import Prices, Quote
from tickerstorm.companies import Registry, tickers
from tickerstorm.errors import TickerstormError

log = logging.getLogger(__name__)

USUAL_VOLUME_DAYS = 20

# Wider than any exchange's holidays, so that a calendar has a session on each side of the prices.
_MARGIN = timedelta(days=15)


class Market(NamedTuple):
    listings: dict[str, pd.DataFrame]
    """For each company, a row per trading day: `close_ms`, `return` less the market's, `volume` over the usual."""
    adjusted: bool
    """False with a single ticker, whose returns are left as they are."""
    unknown_tickers: list[str]


def build_market(prices: Prices, registry: Registry) -> Market:
    """A ticker's own exchange sets its close: BUD's is New York's, though the company is ABI.BR."""
    days = [day for quotes in prices.values() for day in quotes]
    closes = {mic: _closes_ms(mic, min(days), max(days)) for mic in {tickers.exchange_of(t) for t in prices}}
    frames = {ticker: _listing(quotes, closes[tickers.exchange_of(ticker)]) for ticker, quotes in prices.items()}
    if closed := len(days) - sum(frame["close"].count() for frame in frames.values()):
        log.warning(
            "%d of the %d prices are for days when their exchange was closed, and are left out.", closed, len(days)
        )

    if adjusted := len(frames) > 1:
        returns = pd.concat([frame["return"] for frame in frames.values()], axis=1, sort=True)
        # On a day when one ticker alone trades, there is no market to compare it with.
        market = returns.mean(axis=1).where(returns.count(axis=1) > 1)
        for frame in frames.values():
            frame["return"] -= market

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
    listings = {str(company): frames[max(own, key=lambda t: len(prices[t]))] for company, own in by_company.items()}
    return Market(listings, adjusted, unknown)


def _closes_ms(mic: str, first: date, last: date) -> pd.Series:
    try:
        closes = exchange_calendars.get_calendar(mic, start=first - _MARGIN, end=last + _MARGIN).closes
    except (ValueError, OverflowError, exchange_calendars.errors.CalendarError):
        raise TickerstormError(
            f"The trading days of {mic} are not known from {first} to {last}: check the prices' dates and tickers."
        ) from None
    return closes.dt.as_unit("ms").astype(np.int64)


def _listing(quotes: dict[date, Quote], closes_ms: pd.Series) -> pd.DataFrame:
    frame = pd.DataFrame(list(quotes.values()), index=pd.to_datetime(list(quotes)), dtype=float)
    # With a row for every session, a missing price leaves a gap and never a return over two days.
    frame = frame.reindex(closes_ms.index)
    usual = frame["volume"].shift().rolling(USUAL_VOLUME_DAYS, min_periods=5).median()
    frame["volume"] /= usual.where(usual > 0)
    frame["return"] = frame["close"] / frame["close"].shift() - 1
    frame["close_ms"] = closes_ms
    return frame
