"""Finds the ticker, date, close and volume in a file of prices, however its provider lays them out."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tickerstorm.errors import TickerstormError
from tickerstorm.parsing import documents, tables
from tickerstorm.parsing.lines import Line
from tickerstorm.parsing.unpacking import Content

_keys = str.split
_TICKER = _keys("ticker symbol tickers symbols symbool symbole")
_DATE = _keys("date day datetime timestamp datum tradedate tradingday time index")
# A close that is adjusted for splits and dividends comes first, since a split would look like a crash.
_CLOSE = _keys(
    "adjclose adjustedclose adjusted close closelast closingprice closeprice clôture cloture slot slotkoers"
    " last lastprice dernier laatste price cours koers"
)
_VOLUME = _keys("volume vol")

# Alpha Vantage numbers its titles: "4. close".
_NUMBERING = re.compile(r"^\d\w?\. ")
_SYMBOL = r"[\^$]?[A-Za-z0-9][A-Za-z0-9.:=&-]{0,14}"
_FIGURE = r"(?:adj(?:usted)?[ ._]?)?close|adjusted|volume"
# quantmod's "AAPL.Close", and pandas' flattened "Close_AAPL" and "('Close', 'AAPL')".
_COMBINED = [
    re.compile(rf"(?:\(')?{first}(?:[._ ]|', '){second}(?:'\))?", re.IGNORECASE)
    for ticker, figure in [(rf"(?P<ticker>(?!adj[ ._]){_SYMBOL}?)", rf"(?P<figure>{_FIGURE})")]
    for first, second in ((ticker, figure), (figure, ticker))
]
_COLUMNS = {"ticker": _TICKER, "date": _DATE, "close": _CLOSE, "volume": _VOLUME}


class PriceCells(NamedTuple):
    line: int
    ticker: str
    """Empty if the file does not say."""
    date: str
    close: str
    volume: str


_Places = dict[str, dict[str, int]]
"""For each ticker, or for "" if the titles name none, the place of each figure."""


def price_cells(content: Content) -> Iterator[PriceCells]:
    """Raises `TickerstormError` if the layout is not known, or a row cannot be read."""
    if content.text and content.opening.lstrip().startswith("{"):
        yield from _alpha_vantage(content.text.read(documents.MAX_VALUE_CHARS), content.name)
        return
    lines = list(content.lines)
    if not any(text is None or text.strip() for _, text in lines):
        return
    for layout in (_stacked, _long, _combined, _wide):
        below = iter(lines)
        above: list[str] = []
        for header in tables.possible_headers(below, _COLUMNS):
            if places := layout(header.titles, above):
                yield from _cells(below, header, places, content.name)
                return
            above = header.titles
    if content.aside:
        return
    titles = max((header.titles for header in tables.possible_headers(lines, {})), key=len, default=[])
    raise TickerstormError(
        f"{content.name} has no header that names date and close. Its columns are {tables.listed(titles)}: rename two."
    )


def _cells(lines: Iterator[Line], header: tables.TableHeader, places: _Places, name: str) -> Iterator[PriceCells]:
    keys = list(map(_key, header.titles))
    date, ticker = str(_date_place(header.titles) or 0), str(_first(_TICKER, keys))
    header = header._replace(places={str(place): place for place in range(len(keys))})
    columns = [
        (
            own,
            str(next(figures[key] for key in _CLOSE if key in figures)),
            str(figures.get("volume", figures.get("vol"))),
        )
        for own, figures in places.items()
        if figures.keys() & _CLOSE
    ]
    for row in tables.well_formed(tables.rows(lines, header, {}), name):
        day = row.cells.get(date, "")
        if (
            tables.is_total(day)
            or tables.is_total(row.cells.get(ticker, ""))
            or (not day and any(map(tables.is_total, row.cells.values())))
        ):
            continue
        for own, close, volume in columns:
            cell = row.cells.get
            yield PriceCells(row.line, own or cell(ticker, ""), day, cell(close, ""), cell(volume, ""))


def _stacked(titles: Sequence[str], above: Sequence[str]) -> _Places:
    """yfinance saves a row of figures and a row of tickers, in either order."""
    places: _Places = defaultdict(dict)
    for figures, names in ((above, titles), (titles, above)):
        keys = list(map(_key, figures[1:]))
        labelled = len(names) == len(figures) > 1 and _key(names[0]) in ("", *_TICKER)
        if (
            labelled
            and {"close", "adjclose"} & set(keys)
            and not set(keys) & set(_DATE)
            and _key(figures[0]) not in _DATE
        ):
            for place, (name, key) in enumerate(zip(names[1:], keys, strict=True), 1):
                if name:
                    places[name][key] = place
    return places


def _long(titles: Sequence[str], _: Sequence[str]) -> _Places:
    keys = list(map(_key, titles))
    if _date_place(titles) is None or _first(_CLOSE, keys) is None:
        return {}
    return {"": {key: keys.index(key) for key in keys}}


def _combined(titles: Sequence[str], _: Sequence[str]) -> _Places:
    places: _Places = defaultdict(dict)
    for place, title in enumerate(titles):
        if match := next(filter(None, (pattern.fullmatch(title) for pattern in _COMBINED)), None):
            places[match["ticker"]][_key(match["figure"])] = place
    has_close = any(figures.keys() & _CLOSE for figures in places.values())
    return places if has_close and _date_place(titles) is not None else {}


def _wide(titles: Sequence[str], _: Sequence[str]) -> _Places:
    """A column of closes for each ticker. OPEN and LOW are tickers, but not beside High or Volume."""
    date = _date_place(titles)
    names = {title: place for place, title in enumerate(titles) if title and place != date}
    if date is None or {"high", *_VOLUME, *_TICKER} & set(map(_key, names)):
        return {}
    if not all(re.fullmatch(_SYMBOL, name) and re.search("[A-Za-z]", name) for name in names):
        return {}
    return {name: {"close": place} for name, place in names.items()}


def _alpha_vantage(text: str, name: str) -> Iterator[PriceCells]:
    try:
        reply = json.loads(text)
        ticker = next(value for key, value in reply["Meta Data"].items() if _key(key) == "symbol")
        for day, given in next(value for key, value in reply.items() if "Time Series" in key).items():
            figures = {_key(key): str(value) for key, value in given.items()}
            close = next(figures[key] for key in _CLOSE if key in figures)
            yield PriceCells(1, str(ticker), day, close, figures.get("volume", ""))
    except (ValueError, LookupError, AttributeError, StopIteration, RecursionError):
        raise TickerstormError(
            f"{name} is JSON, but no daily series of Alpha Vantage: save the prices as CSV."
        ) from None


def _key(title: str) -> str:
    return tables.column_key(_NUMBERING.sub("", title[:100]))


def _first(wanted: Sequence[str], keys: Sequence[str]) -> int | None:
    return next((keys.index(key) for key in wanted if key in keys), None)


def _date_place(titles: Sequence[str]) -> int | None:
    """pandas and R give the dates no title when they are the index."""
    keys = list(map(_key, titles))
    named = _first(_DATE, keys)
    return 0 if named is None and keys[1:] and keys[0] in ("", "unnamed0") else named
