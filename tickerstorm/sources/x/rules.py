"""The stream's rules: what to ask X for, given the watchlist."""

import logging
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from itertools import product
from pathlib import Path

from tickerstorm.companies import Company, Linker
from tickerstorm.companies.company import read_rows
from tickerstorm.companies.tickers import home_root
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.sources.watchlist import Watchlist
from tickerstorm.state.notebook import Notebook

log = logging.getLogger(__name__)

MAX_RULES = 1000
MAX_RULE_CHARS = 1024
MAX_UNPACKED = 25
"""A watchlist up to this long gets a rule for each company, which one change can pause. A longer one is packed."""
TAG = "tickerstorm:"
"""Begins the tag of each of our rules. The ids of its companies follow."""

NO_WATCHLIST = "X charges for every post, so it needs a watchlist. Name your companies, as in --watch AAPL,Umicore."

_CASHTAG = re.compile(r"[A-Z]{1,6}(\.[A-Z]{1,2})?")
_MAX_TAG_CHARS = 128


class RulePlan:
    """Which rules to ask for."""

    def __init__(self, settings: Settings) -> None:
        languages = _any(f"lang:{code}" for code in settings.languages)
        self._ending = f" {languages} -is:nullcast"
        self._room = MAX_RULE_CHARS - len(self._ending) - len("()")
        rows = read_rows(Path(__file__).with_name("market_words.tsv"))
        self._context = _any(
            word for code, words in rows if code == "en" or code in settings.languages for word in words.split()
        )
        self.rejected: dict[str, str] = {}
        """The terms that X does not take, each with its reason."""
        self._terms: dict[str, list[str]] = {}

    def follow(self, companies: Iterable[Company], linker: Linker) -> None:
        planned = {}
        for company in companies:
            if terms := self._terms.get(company.id) or self._fitted(_terms(company, linker, self._context)):
                planned[company.id] = terms
            else:
                log.warning("%s has no cashtag or name that X can match, so it gets no rule.", company.id)
        self._terms = planned

    @property
    def companies(self) -> Collection[str]:
        return self._terms.keys()

    def rules(self, paused: Collection[str] = (), slots: int = MAX_RULES) -> dict[str, str]:
        """Each rule's value with its tag. Groups are made before pausing, so that a pause changes only one rule."""
        rules = {}
        for group in self._groups(slots):
            if active := [company for company in group if company not in paused and self.terms_of([company])]:
                rules[self.rule(self.terms_of(active))] = TAG + ",".join(active)
        return rules

    def terms_of(self, companies: Collection[str]) -> list[str]:
        return [term for company in companies for term in self._terms[company] if term not in self.rejected]

    def rule(self, terms: Iterable[str]) -> str:
        return f"({' OR '.join(terms)}){self._ending}"

    def _fitted(self, terms: Iterable[str]) -> list[str]:
        fitted: list[str] = []
        for term in dict.fromkeys(terms):
            if len(" OR ".join([*fitted, term])) <= self._room:
                fitted.append(term)
        return fitted

    def _groups(self, slots: int) -> list[list[str]]:
        if len(self._terms) <= min(slots, MAX_UNPACKED):
            return [[company] for company in self._terms]
        groups: list[list[str]] = []
        for company in self._terms:
            joined = [*groups[-1], company] if groups else []
            length = len(" OR ".join(term for member in joined for term in self._terms[member]))
            if joined and length <= self._room and len(TAG + ",".join(joined)) <= _MAX_TAG_CHARS:
                groups[-1] = joined
            else:
                groups.append([company])
        if len(groups) > slots:
            raise TickerstormError(
                f"The watchlist needs {len(groups):,} rules on X, and there is room for {max(slots, 0):,}. "
                "Watch fewer companies, or delete the app's other rules."
            )
        return groups


def planned_rules(settings: Settings, notebook: Notebook) -> list[str]:
    """The rules that a run would ask for at the start of a day. X is not contacted."""
    plan, watchlist = RulePlan(settings), Watchlist(settings, notebook)
    plan.follow(watchlist.companies().values(), watchlist.linker())
    if not (rules := plan.rules()):
        raise TickerstormError(NO_WATCHLIST)
    return list(rules)


def companies_of(tags: Iterable[str]) -> set[str]:
    return {company for tag in tags if tag.startswith(TAG) for company in tag.removeprefix(TAG).split(",")}


def _terms(company: Company, linker: Linker, context: str) -> Iterator[str]:
    """What to match, the most telling first. Handles and products are left out: they bring customers, at a price."""
    for cashtag in (*company.cashtags, company.id, home_root(company.id) or ""):
        # $UCB is an American bank, so the Belgian UCB must not pay for it.
        if _CASHTAG.fullmatch(cashtag) and any(link.company == company.id for link in linker.link(f"${cashtag}")):
            yield f"${cashtag}"
    doubtful = []
    for name, accents in product(company.names or (company.name,), (True, False)):
        words = re.sub(r'["\\\x00-\x1f]', " ", name if accents else _without_accents(name)).split()
        if words and not name.startswith("@"):
            phrase = f'"{" ".join(words)}"'
            if company.is_doubtful(name) or not company.names:
                doubtful.append(phrase)
            else:
                yield phrase
    if doubtful:
        yield f"({_any(doubtful)} {context})"


def _without_accents(name: str) -> str:
    """X ignores case but not accents, and people often leave them out."""
    return "".join(char for char in unicodedata.normalize("NFD", name) if not "\u0300" <= char <= "\u036f")


def _any(terms: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(terms))
    return distinct[0] if len(distinct) == 1 else f"({' OR '.join(distinct)})"
