"""Adds the companies of the public lists and of listings.tsv to the registry, and joins second listings to theirs."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tickerstorm.companies import legal_names, tickers
from tickerstorm.companies.company import MARKS, SECOND_LISTING, SIZES, Company, read_rows
from tickerstorm.companies.folding import name_key
from training.companies.everyday import commonness
from training.companies.tables import HERE

_SIZE_OF_CAP = {"Mega Cap": "large", "Large Cap": "large", "Mid Cap": "mid", "Small Cap": "small"}
_NOT_COMMON_STOCK = re.compile(
    r"(?i)\b(warrants?|preferred|pref|notes|debentures|rights?|bonds?|(?<!common )units?)\b|%"
)
_OTHER_SHARES = re.compile(r"-(?:P[A-Z]{1,2}|PREF|WT|U)(?=\.)")
_SHARE_CLASS = re.compile(r"\.(?:[A-D]|SDB|UN)(?=\.)")
_ABROAD_IN_LONDON = re.compile(r"0\w{3}\.L")


class Listing(NamedTuple):
    ticker: str
    name: str
    tags: tuple[str, ...]
    exchange: str
    isin: str
    is_foreign: bool
    """Whether the company is from another country than the exchange."""


def american(public_data: Path) -> Iterator[Listing]:
    for row in _rows(public_data / "companies/us-2026.csv"):
        ticker = tickers.normal(row["symbol"])
        if not _NOT_COMMON_STOCK.search(row["name"]) and legal_names.common_stock([ticker]) and "^" not in ticker:
            exchange = "XNAS" if row["exchange"] == "nasdaq" else "XNYS"
            yield _listing(ticker, row, exchange, row["country"] != "United States")


def elsewhere(public_data: Path) -> list[Listing]:
    """Europe's and Canada's listings. Of one company's, that of its main shares at home comes first."""
    rows = _rows(public_data / "companies/europe-and-canada.csv")
    countries = defaultdict(list)
    for row in rows:
        countries[row["mic"]].append(row["country"])
    home = {mic: max(sorted(set(found)), key=found.count) for mic, found in countries.items()}
    listings = [
        _listing(ticker, row, row["mic"], row["country"] != home[row["mic"]])
        for row in rows
        # The list has some companies only by their preferred shares.
        if not _ABROAD_IN_LONDON.fullmatch(ticker := tickers.normal(_OTHER_SHARES.sub("", row["symbol"])))
    ]
    return sorted(listings, key=lambda each: (each.is_foreign, len(_root(each.ticker)), ".B." not in each.ticker))


def _rows(path: Path) -> list[dict[str, str]]:
    left_out = set((HERE / "left_out.txt").read_text(encoding="utf-8").partition("\n")[2].split())
    with path.open(encoding="utf-8", newline="") as file:
        return [
            row for row in csv.DictReader(file) if legal_names.is_company(row["name"]) and row["symbol"] not in left_out
        ]


def _listing(ticker: str, row: dict[str, str], exchange: str, is_foreign: bool) -> Listing:
    tags = _SIZE_OF_CAP.get(row["market_cap"]), "finance" if row["sector"] in ("Finance", "Financials") else None
    name = legal_names.everyday_name(row["name"], commonness)
    return Listing(ticker, name, tuple(filter(None, tags)), exchange, row.get("isin", ""), is_foreign)


def _root(ticker: str) -> str:
    return _SHARE_CLASS.sub("", ticker).partition(".")[0]


class Merger:
    """A registry that takes in listings. `names` has the names that they give to each company, some with marks."""

    def __init__(self, companies: list[Company]) -> None:
        self.companies = {company.id: company for company in companies}
        self.names: dict[str, list[str]] = defaultdict(list)
        self.written: dict[str, list[str]] = defaultdict(list)
        self.isins: list[tuple[str, str]] = []
        self._owners = {tag: company.id for company in reversed(companies) for tag in company.cashtags}
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._foreign: set[str] = set()
        for company in companies:
            self._note_names(company.id, (company.name, *company.names) if "known" in company.tags else (company.name,))

    def add_written(self) -> None:
        for company_id, names, other_tickers, tags in read_rows(HERE / "listings.tsv"):
            marked = names.split("|") if names else []
            if company_id not in self.companies:
                self._add(company_id, marked[0].rstrip(MARKS), tickers.exchange_of(company_id))
            self.written[company_id] += marked
            self._note_names(company_id, tuple(name for name in marked if "??" not in name))
            self._tag(company_id, tuple(filter(None, tags.split("|"))))
            for ticker in filter(None, other_tickers.split("|")):
                self._add_ticker(company_id, ticker)

    def add(self, listing: Listing) -> None:
        company_id = self._owners.get(listing.ticker)
        if company_id is None and (company_id := self._namesake(listing)):
            held = [tag for tag in self.companies[company_id].cashtags if _suffix(tag) == _suffix(listing.ticker)]
            # Another ticker on the same exchange is a share class, or else a bond or a second line of trading.
            if not held or (listing.ticker.count(".") > 1 and _root(listing.ticker) in map(_root, held)):
                self._add_ticker(company_id, listing.ticker)
        elif company_id is None:
            self._add(company_id := listing.ticker, listing.name, listing.exchange)
        self.names[company_id].append(listing.name)
        self._note_names(company_id, (listing.name,))
        self._tag(company_id, listing.tags)
        if listing.isin and listing.ticker in self._owners:
            self.isins.append((listing.isin, company_id))
        if listing.is_foreign and not _suffix(listing.ticker):
            self._foreign.add(company_id)

    def _namesake(self, listing: Listing) -> str | None:
        """The company of the same name, unless the two are at home in different countries."""
        for company_id in self._by_name.get(_key(listing.name), ()):
            held = self.companies[company_id].cashtags
            same_exchange = _suffix(listing.ticker) in map(_suffix, held)
            same_root = _root(listing.ticker) in map(_root, held)
            is_long = len(listing.name.split()) > 1 and name_key(listing.name) == _key(listing.name)
            if same_exchange or same_root or is_long or listing.is_foreign or company_id in self._foreign:
                return company_id
        return None

    def _add(self, ticker: str, name: str, exchange: str) -> None:
        self.companies[ticker] = Company(ticker, name, exchange, cashtags=(ticker,))
        self._owners[ticker] = ticker

    def _add_ticker(self, company_id: str, ticker: str) -> None:
        if ticker not in self._owners:
            self._owners[ticker] = company_id
            company = self.companies[company_id]
            marks = company.marks | {f"${ticker}": SECOND_LISTING}
            self.companies[company_id] = replace(company, cashtags=(*company.cashtags, ticker), marks=marks)

    def _note_names(self, company_id: str, names: tuple[str, ...]) -> None:
        for name in names:
            self._by_name[_key(name.rstrip(MARKS))].append(company_id)

    def _tag(self, company_id: str, tags: tuple[str, ...]) -> None:
        """A company keeps the first size that it is given."""
        company = self.companies[company_id]
        new = [tag for tag in tags if tag not in company.tags and not (tag in SIZES and company.size)]
        self.companies[company_id] = replace(company, tags=(*company.tags, *new))


def _suffix(ticker: str) -> str:
    return ticker.rpartition(".")[2] if tickers.home_root(ticker) else ""


def _key(name: str) -> str:
    return name_key(legal_names.without_wrappers(name))
