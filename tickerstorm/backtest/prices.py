"""Reads daily prices: one long table of many tickers, Yahoo's export of one, or what yfinance saves."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tickerstorm import tables
from tickerstorm.companies import tickers
from tickerstorm.errors import TickerstormError
from tickerstorm.spellings import (
    DateOrder,
    decimal_mark,
    evident_date_order,
    is_blank,
    parse_count,
    parse_local_time,
    parse_number,
    quoted,
)

# A close that is adjusted for splits and dividends comes first, since a split would look like a crash.
_COLUMNS = {
    "ticker": ("symbol",),
    "date": ("day", "datetime", "timestamp"),
    "close": ("adj close", "adjusted close", "close", "close/last", "closing price"),
    "volume": (),
}


class Quote(NamedTuple):
    close: float
    volume: int | None


Prices = dict[str, dict[date, Quote]]
"""Each ticker's quotes."""


class _Cells(NamedTuple):
    line: int
    ticker: str
    date: str
    close: str
    volume: str


def read_prices(paths: Iterable[str | os.PathLike[str]], date_order: DateOrder | None) -> Prices:
    """The quotes in files, and in the CSV files of folders. A file with no ticker column is named after its ticker."""
    prices: Prices = defaultdict(dict)
    for given in map(Path, paths):
        files = sorted(given.glob("*.[cCtT][sS][vV]")) if given.is_dir() else [given]
        if not files:
            raise TickerstormError(f"The folder {given} holds no .csv files.")
        for path in files:
            _add(prices, path, date_order)
    return dict(prices)


def _add(prices: Prices, path: Path, date_order: DateOrder | None) -> None:
    # Yahoo writes "null" on a day without trading, and gives a dividend a row with no close.
    rows = [row for row in list(_stacked_header_rows(path)) or _rows(path) if not is_blank(row.close)]
    if not rows:
        raise TickerstormError(f"{path} holds no prices.")
    mark = decimal_mark(row.close for row in rows)
    order = evident_date_order(row.date for row in rows) or date_order
    day_of = cache(lambda text: parse_local_time(text, order).date())
    ticker_of = cache(tickers.normal)
    unnamed = not any(row.ticker for row in rows)
    for row in rows:
        try:
            quote = Quote(parse_number(row.close, mark), parse_count(row.volume))
            if quote.close <= 0:
                raise ValueError(f"{quoted(row.close)} is not a price")
            if not row.ticker and not unnamed:
                raise ValueError("the ticker is missing")
            # A browser saves a second download as "AAPL (1).csv".
            ticker = ticker_of(row.ticker or path.stem.partition(" (")[0])
            if prices[ticker].setdefault(day_of(row.date), quote).close != quote.close:
                raise ValueError(f"{ticker} already has another price on {day_of(row.date)}; keep one for each day")
        except ValueError as error:
            raise TickerstormError(f"{path}, line {row.line}: {error}.") from None


def _rows(path: Path) -> Iterator[_Cells]:
    for row in tables.read_table(path, _COLUMNS, ["date", "close"]):
        yield _Cells(row.line, *(row.cells[name] for name in _COLUMNS))


def _stacked_header_rows(path: Path) -> Iterator[_Cells]:
    """yfinance saves a column for each figure and ticker, under rows that start with Price, Ticker and Date."""
    with tables.open_lines(path) as lines:
        header = tables.find_header(lines, {"price": (), "close": (), "date": ()}, ["close"])
        if header is None or header.places.get("price") != 0 or "date" in header.places:
            return
        places = {str(place): place for place in range(len(header.titles))}
        found = tables.sound(tables.rows(lines, header._replace(places=places), dict.fromkeys(places, ())), path)
        names = next(found, tables.Row(0, {})).cells
        if names.get("0") != "Ticker":
            return
        figures: dict[str, dict[str, str]] = defaultdict(dict)
        for place, title in zip(places, header.titles, strict=True):
            figures[names[place]][title.lower()] = place
        for row in found:
            for ticker, columns in figures.items():
                if close := columns.get("adj close") or columns.get("close"):
                    volume = row.cells.get(columns.get("volume", ""), "")
                    yield _Cells(row.line, ticker, row.cells["0"], row.cells[close], volume)
