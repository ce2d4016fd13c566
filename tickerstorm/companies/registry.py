"""Every company that can be found, by id, ticker or name."""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence

from tickerstorm.companies import legal_names, tickers
from tickerstorm.companies.company import DATA, Company, read_rows
from tickerstorm.companies.folding import name_key
from tickerstorm.errors import TickerstormError

_MAX_QUERY_CHARS = 200
_CLOSE_ENOUGH = 75


class Registry:
    """Companies, the best known first. Where two claim a ticker or a name, the earlier one has it."""

    def __init__(self, companies: Iterable[Company], switched_off: Mapping[str, "Registry"] | None = None) -> None:
        self.switched_off = switched_off or {}
        """What a setting would add if it were on, by the setting's name."""
        self._companies = {company.id: company for company in companies}
        self.cashtags: dict[str, str] = {}
        """Each ticker in its normal spelling, with its company's id."""
        self.abroad: dict[str, list[Company]] = {}
        """Foreign companies by their ticker without its suffix, unless that is their American ticker too."""
        for company in self:
            for tag in company.cashtags:
                self.cashtags.setdefault(tag, company.id)
                if "." in tag and (root := tickers.home_root(tag)) and root not in company.cashtags:
                    self.abroad.setdefault(root, []).append(company)

    def __iter__(self) -> Iterator[Company]:
        return iter(self._companies.values())

    def __len__(self) -> int:
        return len(self._companies)

    def __getitem__(self, company_id: str) -> Company:
        return self._companies[company_id]

    def get(self, company_id: str) -> Company | None:
        return self._companies.get(company_id)

    def name(self, company_id: str) -> str:
        """The everyday name, or the id itself if it is unknown."""
        company = self._companies.get(company_id)
        return company.name if company else company_id

    def by_ticker(self, ticker: str) -> str | None:
        """The id for a present or former ticker, however it is spelt: `FB`, `brk-a`, `NYSE:UCB`, `EBR:UCB`."""
        ticker = tickers.normal(ticker)
        return self.cashtags.get(ticker.removesuffix(".US")) or (ticker if ticker in self._companies else None)

    def by_code(self, code: str) -> str | None:
        """The id for a ticker, an ISIN or a CIK, as a source gives it: `Paris:IPS`, `FR0010259150`, `CIK:320193`."""
        identifier = tickers.identifier(code)
        return self._by_identifier.get(identifier) if identifier else self.by_ticker(code)

    def by_name(self, name: str) -> list[Company]:
        """The companies that go by this name, whatever its case, accents and punctuation."""
        return self._by_name.get(name_key(name), [])

    def resolve(self, entry: str) -> Company:
        """The company that a person means by a ticker or a name. An unknown or ambiguous entry is an error."""
        entry = entry.strip()
        meant = self.meanings(entry)
        if len(meant) != 1:
            raise TickerstormError(self.why_unresolved(entry, meant, [] if meant else self.search(entry, limit=3)))
        return meant[0]

    def why_unresolved(self, entry: str, meant: Sequence[Company], close: Sequence[Company]) -> str:
        """A message for an entry that has several meanings, or none. `close` are the companies to suggest."""
        if meant:
            return f"{entry!r} is ambiguous: write {' or '.join(map(self._choice, meant))}."
        advice = f"Did you mean {', '.join(map(self._choice, close))}? Otherwise add" if close else "Add"
        return self.how_to_switch_on(entry) or f"No company is known as {entry[:60]!r}. {advice} it to your companies."

    def how_to_switch_on(self, entry: str) -> str | None:
        """Advice for a person who asks for a fund or a coin while those are switched off."""
        for setting, left_out in self.switched_off.items():
            if left_out.meanings(entry):
                return (
                    f"{entry!r} is one of the {setting}, which are switched off. "
                    f"Set TICKERSTORM_{setting.upper()}=true, or {setting} = true in tickerstorm.toml."
                )
        return None

    def coin(self, ticker: str) -> Company | None:
        """The coin with this ticker in its normal spelling, if coins are on. A company may have the ticker too."""
        return self.get(self.cashtags.get(ticker.removesuffix(".USD") + ".X", ""))

    def search(self, query: str, limit: int = 20) -> list[Company]:
        """Companies by ticker, name or product: exact matches, then partial ones, or failing those, near ones."""
        query = query.strip()[:_MAX_QUERY_CHARS]
        found = [*self.meanings(query), *self.abroad.get(tickers.normal(query), ())]
        if wanted := name_key(query.removeprefix("$")):
            spellings = self._by_product | self._by_name
            partial = [name for name in spellings if name.startswith(wanted) or (len(wanted) > 3 and wanted in name)]
            partial.sort(key=lambda name: (name != wanted, -_prominence(spellings[name][0])))
            found += [company for name in partial for company in spellings[name]]
            found = found or self._near(wanted, spellings)
        return list({company.id: company for company in found}.values())[:limit]

    def meanings(self, entry: str) -> list[Company]:
        """Each company that a person may mean by a ticker, an ISIN or a name."""
        entry = entry.strip()[:_MAX_QUERY_CHARS]
        ticker = tickers.normal(entry)
        listed = self.get(self.by_code(entry) or "")
        coins = [coin] if (coin := self.coin(ticker)) else []
        twins = [*self.abroad.get(ticker, ()), *coins]
        named = [] if entry.startswith("$") else self.by_name(entry)
        if listed is None:
            as_ticker = twins if entry.isupper() and not any("known" in company.tags for company in named) else []
            meant = as_ticker or named or twins or self.by_name(legal_names.everyday_name(entry))
            meant = meant or self._by_product.get(name_key(entry), [])
            most = max(map(_prominence, meant), default=None)
            meant = [company for company in meant if _prominence(company) == most]
        elif "known" in listed.tags and not entry.istitle():
            meant = [listed]
        else:
            # A little-known ticker does not win over a famous company that is called the same.
            rivals = [c for c in named if not entry.isupper() or entry in c.names]
            rivals += [c for c in twins if ("index" in c.tags and "known" not in listed.tags) or c in coins]
            meant = [*(company for company in rivals if "known" in company.tags), listed]
        return list({company.id: company for company in meant}.values())

    def _near(self, wanted: str, spellings: dict[str, list[Company]]) -> list[Company]:
        from rapidfuzz import fuzz, process

        famous = {tag.lower(): [c] for c in self if "known" in c.tags for tag in c.cashtags}
        choices = famous | spellings
        close = process.extract(wanted, list(choices), scorer=fuzz.ratio, score_cutoff=_CLOSE_ENOUGH, limit=30)
        close.sort(key=lambda match: -match[1] - 15 * ("known" in choices[match[0]][0].tags))
        return [company for name, *_ in close for company in choices[name]]

    def _choice(self, company: Company) -> str:
        """A spelling that can mean this company alone."""
        plain = self.meanings(company.id) == [company]
        spelling = company.id if plain else f"{'NASDAQ' if company.exchange == 'XNAS' else 'NYSE'}:{company.id}"
        return f"{spelling} ({company.name})"

    @functools.cached_property
    def _by_identifier(self) -> dict[str, str]:
        shipped = {code: row[0] for row in read_rows(DATA / "identifiers.tsv") for code in row[1].split("|")}
        return shipped | {code: company.id for company in self for code in company.identifiers}

    @functools.cached_property
    def _by_name(self) -> dict[str, list[Company]]:
        return _by_key((company, (company.name, *company.names)) for company in self)

    @functools.cached_property
    def _by_product(self) -> dict[str, list[Company]]:
        return _by_key((company, company.products) for company in self)


def _prominence(company: Company) -> int:
    return 2 if "known" in company.tags else int("large" in company.tags)


def _by_key(spellings: Iterable[tuple[Company, tuple[str, ...]]]) -> dict[str, list[Company]]:
    found: dict[str, list[Company]] = {}
    for company, names in spellings:
        for name in dict.fromkeys(filter(None, map(name_key, names))):
            found.setdefault(name, []).append(company)
    return found
