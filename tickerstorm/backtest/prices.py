"""Reads daily prices from the files that providers give."""

import logging
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from functools import cache
from pathlib import Path, PurePath
from typing import NamedTuple

from tickerstorm.backtest.price_tables import PriceCells, price_cells
from tickerstorm.companies import tickers
from tickerstorm.companies.calendars import time_zone
from tickerstorm.errors import TickerstormError
from tickerstorm.parsing.lines import Damaged
from tickerstorm.parsing.unpacking import COMPRESSED, Content, contents_at
from tickerstorm.parsing.values import (
    DateOrder,
    decimal_mark,
    evident_date_order,
    is_blank,
    parse_count,
    parse_local_time,
    parse_number,
    quoted,
)

log = logging.getLogger(__name__)

# Stooq's bulk files are named as aapl.us.txt.
_PRICE_FILE = re.compile(rf"[^.~].*\.(?:csv|tsv|xlsx|parquet|[a-z]{{2}}\.txt)(?:{COMPRESSED})?", re.IGNORECASE)
_AROUND_THE_TICKER = re.compile(
    r"""^(?:time_series_)?daily_(?:adjusted_)?  # Alpha Vantage
    | (?:\ -)?\ (?:\w+\ price\ history|historical\ data|données\ historiques|historische\ \w+).*  # Investing.com
    | (?:(?<=_us)|(?<=_uk)|(?<=_de)|(?<=_jp)|(?<=_hk))_d\b  # Stooq
    | \ ?\(\d+\)$  # A browser's second download
    """,
    re.IGNORECASE | re.VERBOSE,
)
_STOOQ_SUFFIXES = {"UK": "L", "JP": "T"}
_FRIDAY, _SUNDAY = 4, 6


class Quote(NamedTuple):
    close: float
    volume: int | None


class Prices(dict[str, dict[date, Quote]]):
    """The quotes of each ticker, in its normal spelling."""

    def __init__(self) -> None:
        self.spellings: dict[str, str] = {}
        """Each ticker as its file has it."""


def read_prices(paths: Iterable[str | os.PathLike[str]], date_order: DateOrder | None) -> Prices:
    """The quotes in files, archives and folders. A file that names no ticker is named after its ticker."""
    prices = Prices()
    for given in paths:
        empty, read = [], 0
        for path in _files_at(Path(given).expanduser()):
            for content in contents_at(path, _price_files):
                if rows := _priced_rows(content):
                    _add(prices, rows, content.name, date_order)
                    read += 1
                else:
                    empty.append(content.name)
        if not read:
            raise TickerstormError(f"{given} holds no prices.")
        if empty:
            log.warning("%d files hold no prices, such as %s.", len(empty), empty[0])
    return prices


def _price_files(paths: Sequence[str]) -> list[str]:
    return [path for path in paths if _PRICE_FILE.fullmatch(PurePath(path).name)]


def _files_at(path: Path) -> list[str]:
    """A folder with no prices of its own stands for those below it, as Stooq's does."""
    if not path.is_dir():
        return [str(path)]
    for pattern in ("*", "**/*"):
        if files := _price_files(sorted(str(file) for file in path.glob(pattern) if file.is_file())):
            return files
    raise TickerstormError(f"The folder {path} holds no .csv files.")


def _priced_rows(content: Content) -> list[PriceCells]:
    try:
        # Yahoo writes "null" on a day without trading, and gives a dividend a row with no close.
        return [row for row in price_cells(content) if not is_blank(row.close)]
    except (Damaged, UnicodeError) as error:
        raise TickerstormError(f"Cannot read {content.name}: {error}.") from None


def _add(prices: Prices, rows: list[PriceCells], name: str, date_order: DateOrder | None) -> None:
    mark = decimal_mark(row.close for row in rows)
    order = evident_date_order(row.date for row in rows) or date_order
    moment_of = cache(lambda text: parse_local_time(text, order))
    own = None if any(row.ticker for row in rows) else _ticker_in_name(name)
    stamped: dict[str, list[tuple[int, datetime, Quote]]] = defaultdict(list)
    for row in rows:
        try:
            quote = Quote(parse_number(row.close, mark), parse_count(row.volume))
            if quote.close <= 0:
                raise ValueError(f"{quoted(row.close)} is not a price")
            if not row.ticker and own is None:
                raise ValueError("the ticker is missing")
            stamped[row.ticker or own or ""].append((row.line, moment_of(row.date), quote))
        except ValueError as error:
            raise TickerstormError(f"{name}, line {row.line}: {error}.") from None
    for written, quotes in stamped.items():
        ticker = _ticker(written)
        prices.spellings.setdefault(ticker, written)
        known = prices.setdefault(ticker, {})
        for (line, _, quote), day in zip(quotes, _days([moment for _, moment, _ in quotes], ticker), strict=True):
            if known.setdefault(day, quote).close != quote.close:
                cure = "keep one for each day" + (", or add a Ticker column" if own else "")
                raise TickerstormError(f"{name}, line {line}: {ticker} already has another price on {day}; {cure}.")


def _ticker_in_name(name: str) -> str:
    stem = PurePath(re.sub(f"{COMPRESSED}$", "", name)).stem
    return _AROUND_THE_TICKER.sub("", stem)


def _ticker(given: str) -> str:
    root, dot, suffix = tickers.normal(unicodedata.normalize("NFKC", given).rstrip(".")).rpartition(".")
    return root + dot + (_STOOQ_SUFFIXES.get(suffix, suffix) if dot else suffix)


def _days(moments: list[datetime], ticker: str) -> list[date]:
    """The trading day that each stamp means. A day's midnight, written in a zone further west, is on the day before."""
    if not any(moment.hour or moment.minute or moment.second for moment in moments):
        return [moment.date() for moment in moments]
    zone = time_zone(tickers.exchange_of(ticker))
    if all(moment.astimezone(zone).time() == time() for moment in moments):
        return [moment.astimezone(zone).date() for moment in moments]
    # The midnight may also be that of whoever saved the file. Its weeks then run from Sunday evening to Thursday's.
    evenings = {moment.weekday() for moment in moments if moment.hour >= 18}
    early = _SUNDAY in evenings and _FRIDAY not in evenings
    return [moment.date() + timedelta(days=early and moment.hour >= 18) for moment in moments]
