"""The numbers by which filings and press wires name a company: the SEC's CIK, and ISINs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from tickerstorm.companies import Registry, tickers
from tickerstorm.companies.company import read_rows
from training.companies.tables import HERE


def rows(registry: Registry, listed: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """Each company's id with its identifiers. An ISIN that the list gives to two companies is left out.

    `listed` are more ISINs with their companies, which count where the other sources do not have them.
    """
    owners: dict[str, set[str]] = defaultdict(set)
    for code, company in (
        *((f"CIK:{cik}", company) for cik, company in read_rows(HERE / "ids.tsv")),
        *_isins(registry),
    ):
        if identifier := tickers.identifier(code):
            owners[identifier].add(company)
    surer = set(owners)
    for isin, company in listed:
        if tickers.identifier(isin) and isin not in surer:
            owners[isin].add(company)
    codes: dict[str, list[str]] = defaultdict(list)
    for identifier, companies in sorted(owners.items()):
        if len(companies) == 1:
            codes[companies.pop()].append(identifier)
    return [(company, "|".join(listed)) for company, listed in sorted(codes.items())]


def _isins(registry: Registry) -> Iterator[tuple[str, str]]:
    from pytickersymbols import PyTickerSymbols

    corrections = {row[0]: row[1] for row in read_rows(HERE / "corrections.tsv")}
    yield from ((isin, company) for company, isin in read_rows(HERE / "isins.tsv"))
    lists = PyTickerSymbols()
    for index in lists.get_all_indices():
        # Elsewhere, a symbol without a suffix is a local one that an American company may have too.
        is_american = index.startswith(("S&P", "NASDAQ", "DOW"))
        for stock in lists.get_stocks_by_index(index):
            ticker = tickers.normal(stock.get("symbol") or "")
            ticker = corrections.get(ticker, ticker)
            if (is_american or tickers.home_root(ticker)) and (company := registry.by_ticker(ticker)):
                yield from ((isin, company) for isin in stock.get("isins") or ())
