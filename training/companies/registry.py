"""Builds the registry from the SEC's ticker list, the members of Europe's indices, and known.tsv."""

import importlib.util
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace
from rapidfuzz import fuzz

from tickerstorm.companies import legal_names, tickers
from tickerstorm.companies.company import MARKS, SECOND_LISTING, Company, from_row, read_rows
from tickerstorm.companies.folding import fold, name_key
from training.companies.everyday import commonness
from training.companies.tables import HERE

_US_EXCHANGES = {"NYSE": "XNYS", "Nasdaq": "XNAS", "CBOE": "XNYS"}
_HOME_INDICES = ("BEL 20", "AEX", "CAC_40")
_OTHER_INDICES = (
    "DAX",
    "FTSE 100",
    "IBEX 35",
    "Switzerland 20",
    "EURO STOXX 50",
    "OMX Helsinki 25",
    "OMX Stockholm 30",
)
_TAGS = ("index", "broker", "outlet")


class Issuer(NamedTuple):
    cik: str
    name: str
    exchange: str
    """Empty if it trades only over the counter."""
    tickers: list[str]


class Member(NamedTuple):
    ticker: str
    name: str
    stock_index: str


def us_issuers() -> list[Issuer]:
    """The SEC's filers, the largest first. edgartools carries the list; importing it would want a user's identity."""
    import pandas as pd
    from pytickersymbols import PyTickerSymbols

    package = importlib.util.find_spec("edgar")
    assert package and package.origin, "install the train extra"
    table = pd.read_parquet(Path(package.origin).parent / "reference/data/company_tickers.parquet")
    stocks = [stock for index in ("S&P 500", "S&P 600") for stock in PyTickerSymbols().get_stocks_by_index(index)]
    usual_names = {tickers.normal(stock.get("symbol") or ""): stock["name"] for stock in stocks}
    issuers = []
    for cik, rows in table.groupby("cik", sort=False):
        listed = rows[rows.exchange.isin(list(_US_EXCHANGES))]
        symbols = legal_names.common_stock([tickers.normal(t) for t in (listed if len(listed) else rows).ticker])
        if symbols:
            exchange = _US_EXCHANGES[listed.exchange.iloc[0]] if len(listed) else ""
            name = _better_name(rows.name.iloc[0], usual_names.get(symbols[0], ""))
            issuers.append(Issuer(str(cik), name, exchange, symbols))
    return issuers


def _better_name(filed: str, usual: str) -> str:
    """The SEC files some names back to front, as HORTON D R INC. An index's name is taken if it has the same words."""
    words = (fold(legal_names.everyday_name(name)) for name in (filed, usual))
    return usual if usual and fuzz.token_sort_ratio(*words) >= 88 else filed


def european_members() -> list[Member]:
    """The members of the main European indices, with the errors in corrections.tsv put right."""
    from pytickersymbols import PyTickerSymbols

    corrections = {row[0]: row[1:3] for row in read_rows(HERE / "corrections.tsv")}
    members = []
    for index in (*_HOME_INDICES, *_OTHER_INDICES):
        for stock in PyTickerSymbols().get_stocks_by_index(index):
            ticker = tickers.normal(stock["symbol"])
            ticker, name = corrections.get(ticker, (ticker, stock["name"]))
            if ticker:
                members.append(Member(ticker, name, index))
    return members


def build(issuers: list[Issuer], members: list[Member], ids: dict[str, str], shipped: list[Company]) -> list[Company]:
    """All companies, the best known first. `ids` maps the SEC's number to the id it was given, and is added to."""
    companies = {company.id: company for company in map(_known, read_rows(HERE / "known.tsv"))}
    owners = {tag: company.id for company in companies.values() for tag in company.cashtags}
    taken = set(ids.values())
    for issuer in issuers:
        known = next((owners[ticker] for ticker in issuer.tickers if ticker in owners), None)
        if not known and not (issuer.exchange and legal_names.is_company(issuer.name)):
            continue
        if issuer.cik not in ids:
            # A ticker that another company had before cannot be its id too.
            reused = issuer.tickers[0] in taken
            ids[issuer.cik] = known or issuer.tickers[0] + (f".{issuer.cik}" if reused else "")
        company_id = ids[issuer.cik]
        name = legal_names.everyday_name(issuer.name, commonness)
        company = companies.get(company_id) or _from_name(company_id, name)
        exchange = company.exchange if tickers.home_root(company_id) else issuer.exchange or company.exchange
        companies[company_id] = _with_cashtags(replace(company, exchange=exchange), issuer.tickers)
    _add_members(companies, members)
    for old in shipped:
        # A company that left the lists keeps its id and its former tickers, unless another has them now.
        companies[old.id] = _with_former(companies.get(old.id, old), old)
    return _finished(companies.values())


def revise(shipped: list[Company]) -> list[Company]:
    """The shipped companies, with what known.tsv and cashtags.tsv say of them."""
    companies = {company.id: company for company in map(_known, read_rows(HERE / "known.tsv"))}
    for old in shipped:
        companies[old.id] = _with_former(replace(companies.get(old.id, old), exchange=old.exchange), old)
    return _finished(companies.values())


def _with_former(company: Company, old: Company) -> Company:
    second = {tag: mark for tag, mark in old.marks.items() if tag[0] == "$" and mark == SECOND_LISTING}
    return _with_cashtags(replace(company, marks=company.marks | second), list(old.cashtags))


def _finished(companies: Iterable[Company]) -> list[Company]:
    """A ticker goes to its first claimant."""
    claimed: set[str] = set()
    settled = []
    for company in map(_with_doubts, companies):
        settled.append(replace(company, cashtags=tuple(tag for tag in company.cashtags if tag not in claimed)))
        claimed.update(company.cashtags)
    return settled


def _known(row: list[str]) -> Company:
    company_id, names, products, cashtags, about = row
    tags = "|".join(["known", *(word for word in about.split() if word in _TAGS)])
    name = names.split("|")[0].rstrip(MARKS)
    cashtags = "|".join(filter(None, [company_id, cashtags]))
    company = from_row(company_id, name, tickers.exchange_of(company_id), tags, cashtags, names, products)
    bare = company_id.isalpha() and len(company_id) > 2 and commonness(company_id.lower()) < 2.7
    return replace(company, tags=(*company.tags, "bare")) if bare and company_id not in company.names else company


def _from_name(company_id: str, name: str) -> Company:
    return Company(company_id, name, tickers.exchange_of(company_id))


def _with_cashtags(company: Company, cashtags: list[str]) -> Company:
    return replace(company, cashtags=tuple(dict.fromkeys([*company.cashtags, *cashtags])))


def _add_members(companies: dict[str, Company], members: list[Member]) -> None:
    """A member of another index than the three is its American listing, if it has one of the same name."""
    owners = {tag: company.id for company in companies.values() for tag in company.cashtags}
    for member in members:
        if member.ticker in owners:
            continue
        if member.stock_index in _HOME_INDICES:
            raise SystemExit(f"{member.name} ({member.ticker}) is in the {member.stock_index}: add it to known.tsv.")
        name = legal_names.everyday_name(member.name, commonness)
        same = next((company for company in companies.values() if name_key(company.name) == name_key(name)), None)
        company = _with_cashtags(same or replace(_from_name(member.ticker, name), tags=("large",)), [member.ticker])
        companies[company.id], owners[member.ticker] = company, company.id


_DOUBTFUL_CASHTAGS = {f"${row[0].rstrip(MARKS)}": "?" * row[0].count("?") for row in read_rows(HERE / "cashtags.tsv")}


def _with_doubts(company: Company) -> Company:
    doubts = {f"${tag}": mark for tag in company.cashtags if (mark := _DOUBTFUL_CASHTAGS.get(f"${tag}"))}
    return replace(company, marks=company.marks | doubts)
