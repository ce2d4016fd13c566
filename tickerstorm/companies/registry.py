"""Every company that can be found, by id, ticker or name."""

import functools
from collections.abc import Iterable, Iterator

from tickerstorm.companies import tickers
from tickerstorm.companies.company import DATA, Company, from_row, read_rows
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings


class Registry:
    """Companies, the best known first."""

    def __init__(self, companies: Iterable[Company]) -> None:
        self._companies = {company.id: company for company in companies}
        self.cashtags = {tag: c.id for c in reversed(self._companies.values()) for tag in c.cashtags}

    def __iter__(self) -> Iterator[Company]:
        return iter(self._companies.values())

    def get(self, company_id: str) -> Company | None:
        return self._companies.get(company_id)

    def name(self, company_id: str) -> str:
        company = self._companies.get(company_id)
        return company.name if company else company_id

    def by_ticker(self, ticker: str) -> str | None:
        return self.cashtags.get(tickers.normal(ticker).removesuffix(".US"))

    def search(self, query: str, limit: int = 20) -> list[Company]:
        return [c for c in self if query.lower() in c.name.lower() or query.upper() in c.cashtags][:limit]

    def resolve(self, entry: str) -> Company:
        found = self.by_ticker(entry) or next((c.id for c in self if c.name.lower() == entry.lower()), None)
        if found is None:
            raise TickerstormError(f"No company is known as {entry!r}.")
        return self._companies[found]


def load_registry(settings: Settings) -> Registry:
    return _shipped()


@functools.cache
def _shipped() -> Registry:
    return Registry(from_row(*row) for row in read_rows(DATA / "companies.tsv"))
