"""Reads a user's companies: a small file of their own, or an official list as it was published."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tickerstorm.companies import legal_names, tickers
from tickerstorm.companies.company import SECOND_LISTING, Company, from_row
from tickerstorm.companies.cues import everyday_words
from tickerstorm.companies.folding import fold, name_key
from tickerstorm.companies.registry import Registry
from tickerstorm.errors import TickerstormError
from tickerstorm.parsing.tables import read_table

Fields = dict[str, str]

COLUMNS = {
    "id": ("company id",),
    "symbol": ("ticker", "ticker symbol", "code"),
    "name": ("security", "company name", "company", "title", "security name"),
    "names": ("aliases", "alias", "handles"),
    "products": ("brands", "product"),
    "cashtags": ("tickers", "cashtag"),
    "exchange": (),
    "mic": (),
    "tags": (),
    "about": (),
    "remove": (),
    "cik": (),
    "isin": (),
}
MAX_FILE_BYTES = 50 << 20
LISTED = "listed"
"""The tag of an imported row, whose names are as doubtful as those of any little-known company."""

_OWN_COLUMNS = ("id", "names", "products", "cashtags", "about", "remove")
_TICKER = re.compile(r"[A-Z0-9][A-Z0-9&]{0,11}(?:\.[A-Z0-9]{1,10}){0,2}")


class _Filer(msgspec.Struct):
    cik_str: int | str
    ticker: str
    title: str


class _FilersByExchange(msgspec.Struct):
    fields: list[str]
    data: list[list[int | str | None]]


def read_user_file(path: Path, shipped: Registry) -> list[Company]:
    """The companies that a file adds, and those of `shipped` that it changes, as they then are."""
    return own_companies(rows_of(path), shipped)


def own_companies(user_rows: Iterable[tuple[str, Fields]], shipped: Registry) -> list[Company]:
    """The same for rows, each with where it stands."""
    companies: dict[str, Company] = {}
    issuers: dict[str, list[Fields]] = {}
    for where, cells in user_rows:
        ticker = tickers.normal(cells["id"] or cells["symbol"]).removesuffix(".US")
        if any(cells[column] for column in _OWN_COLUMNS) or (cells["name"] and not ticker and not cells["cik"]):
            if not _TICKER.fullmatch(ticker):
                raise TickerstormError(f"{where}: the id must be a ticker such as AAPL or UMI.BR, not {ticker[:30]!r}.")
            company_id = _id_of(ticker, cells, shipped)
            companies[company_id] = _written(companies.get(company_id) or shipped.get(company_id), ticker, cells, where)
        elif _TICKER.fullmatch(ticker) and not tickers.ISIN.match(ticker):
            issuers.setdefault(cells["cik"] or ticker, []).append(cells | {"symbol": ticker})
    by_name: dict[str, Company] = {}
    for rows in issuers.values():
        if company := _listed(rows, shipped, companies, by_name):
            companies[company.id] = by_name[name_key(company.name)] = company
    return list(companies.values())


def _id_of(ticker: str, cells: Fields, shipped: Registry) -> str:
    owner = shipped.get(shipped.by_ticker(ticker) or "")
    if owner is None or (cells["name"] and owner.marks.get(f"${ticker}") == SECOND_LISTING):
        return ticker
    return owner.id


def rows_of(path: Path) -> Iterator[tuple[str, Fields]]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise TickerstormError(f"{path} is over 50 MB, which is too large for a list of companies.")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise TickerstormError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise TickerstormError(f"{path} is not UTF-8 text: save it as UTF-8.") from None
    if text.lstrip().startswith(("{", "[")):
        for cells in _sec_rows(path, text):
            yield str(path), dict.fromkeys(COLUMNS, "") | cells
    elif text.strip():
        for row in read_table(path, COLUMNS, required=[("id", "symbol")]):
            # `terminal.inert` puts an apostrophe before a cell that starts with a handle.
            yield f"{path}, line {row.line}", {name: cell.removeprefix("'") for name, cell in row.cells.items()}


def _sec_rows(path: Path, text: str) -> list[Fields]:
    try:
        content = msgspec.json.decode(text)
        if isinstance(content, dict) and "fields" in content:
            table = msgspec.convert(content, _FilersByExchange)
            rows = [dict(zip(table.fields, row, strict=True)) for row in table.data]
            columns = {"cik": "cik", "symbol": "ticker", "name": "name", "exchange": "exchange"}
            return [{ours: str(row[theirs] or "") for ours, theirs in columns.items()} for row in rows]
        filers = msgspec.convert(content, dict[str, _Filer]).values()
        return [{"cik": str(filer.cik_str), "symbol": filer.ticker, "name": filer.title} for filer in filers]
    except (ValueError, KeyError, RecursionError, msgspec.MsgspecError) as error:
        raise TickerstormError(
            f"{path} is not one of the SEC's ticker lists ({error}). Write your own companies as CSV, "
            "with the header id,name,names,products."
        ) from None


def _written(base: Company | None, ticker: str, cells: Fields, where: str) -> Company:
    """A row of the user's own. It adds to what `base` has, and its name and marks win."""
    name = cells["name"].rstrip("?~!") or (base.name if base else ticker)
    listed = LISTED in _items(cells["tags"].lower())
    names, products = _items(cells["names"] + "|" * listed), _items(cells["products"])
    if name_key(cells["name"]) and not listed and not (base and name in base.names and name == cells["name"]):
        names.insert(0, cells["name"].replace("|", " "))
    for spelling in (*names, *products):
        if not name_key(spelling) or len(spelling) > legal_names.MAX_NAME_CHARS:
            raise TickerstormError(f"{where}: {spelling[:30]!r} needs Latin letters or digits, at most 200 of them.")
    cashtags = [tickers.normal(tag) for cell in _items(cells["cashtags"]) for tag in cell.split()]
    marked = ("|".join(kind if listed else map(_with_mark, kind)) for kind in (names, products))
    added = from_row(ticker, name, "", "", "|".join([ticker, *cashtags]), *marked)
    base = base or Company(ticker, name, tickers.exchange_of(ticker))
    removed = {name_key(item.lstrip("$")) for item in _items(cells["remove"])}
    tags = [tag for tag in _items(cells["tags"].lower()) if tag in ("broker", "outlet")] + ["known"] * (not listed)
    if ticker in base.cashtags and not listed:
        added.marks.setdefault(f"${ticker}", "")

    def joined(old: tuple[str, ...], new: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(item for item in dict.fromkeys((*old, *new)) if name_key(item) not in removed)

    return Company(
        base.id,
        name,
        _exchange(cells) or base.exchange,
        tuple(dict.fromkeys((*base.tags, *tags))),
        joined(base.cashtags, added.cashtags),
        joined(base.names, added.names),
        joined(base.products, added.products),
        {spelling: mark for spelling, mark in (base.marks | added.marks).items() if mark},
        " ".join(word for word in fold(f"{base.about} {cells['about']}").split() if len(word) > 3),
        tuple(dict.fromkeys((*base.identifiers, *_identifiers(cells)))),
    )


def _identifiers(cells: Fields) -> tuple[str, ...]:
    codes = [f"CIK:{cells['cik']}", *_items(cells["isin"])]
    return tuple(filter(None, map(tickers.identifier, codes)))


def _items(cell: str) -> list[str]:
    return [" ".join(item.split()) for item in re.split(r"\|" if "|" in cell else "[;,]", cell) if item.strip()]


def _with_mark(spelling: str) -> str:
    """An everyday word is doubtful, unless the user says otherwise."""
    unmarked = spelling[0] != "@" and spelling[-1] not in "?!"
    words = fold(spelling).split()
    if unmarked and len(words) == 1 and (words[0] in everyday_words() or len(words[0]) < 3):
        return spelling + ("?" if spelling.isupper() else "??")
    return spelling


def _exchange(cells: Fields) -> str | None:
    given = (cells["mic"] or cells["exchange"]).upper()
    if re.fullmatch("X[A-Z]{3}", given):
        return given
    return "XNAS" if given == "NASDAQ" else tickers.MIC_OF_SUFFIX.get(tickers.SUFFIX_OF_PREFIX.get(given, ""))


def _listed(
    rows: list[Fields], shipped: Registry, own: dict[str, Company], by_name: dict[str, Company]
) -> Company | None:
    """One issuer of an official list: a new company, one with a new ticker, or None if it adds nothing."""
    symbols = legal_names.common_stock([row["symbol"] for row in rows])
    legal_name = rows[0]["name"]
    if not symbols or (legal_name and not legal_names.is_company(legal_name)):
        return None
    exchange = _exchange(rows[0]) or tickers.exchange_of(symbols[0])
    if not legal_name and exchange not in ("XNYS", "XNAS"):
        return None
    if not tickers.home_root(symbols[0]) and (suffix := tickers.SUFFIX_OF_PREFIX.get(exchange, "US")) != "US":
        symbols = [f"{symbol}.{suffix}" for symbol in symbols]
    name = legal_names.everyday_name(legal_name) or symbols[0]
    names = legal_names.names_of(name) if legal_name else {}

    # A second listing, or a renamed ticker, belongs to the company of that name.
    same = next((shipped.get(found) for symbol in symbols if (found := shipped.by_ticker(symbol))), None)
    namesakes = [
        c for spelling in list(names)[:2] for c in shipped.by_name(spelling) if _is_same(c, spelling, exchange)
    ]
    same = same or next(iter(namesakes), None) or by_name.get(name_key(name))
    if same:
        same = own.get(same.id, same)
        new = [symbol for symbol in symbols if symbol not in same.cashtags and not shipped.by_ticker(symbol)]
        return replace(same, cashtags=(*same.cashtags, *new)) if new else None
    names = {spelling: mark for spelling, mark in names.items() if not shipped.by_name(spelling)}
    marks = {spelling: mark for spelling, mark in names.items() if mark}
    return Company(symbols[0], name, exchange, (), tuple(symbols), tuple(names), (), marks, "", _identifiers(rows[0]))


def _is_same(company: Company, spelling: str, exchange: str) -> bool:
    """Two little-known companies in two countries may well share an ordinary word for a name."""
    return "known" in company.tags or company.exchange == exchange or name_key(spelling) not in everyday_words()
