"""The stream's rules: built from the watchlist, and kept in step with those on X's server."""

import logging
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from itertools import product
from pathlib import Path

import tweepy

from tickerstorm.companies import Company, Linker, load_watchlist
from tickerstorm.companies.company import read_rows
from tickerstorm.companies.tickers import home_root
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.sources.x.faults import Refusal

log = logging.getLogger(__name__)

MAX_RULES = 1000
MAX_RULE_CHARS = 1024
TAG = "tickerstorm:"
"""Begins the tag of each of our rules. The ids of its companies follow."""

NO_WATCHLIST = "X charges for every post, so it needs a watchlist. Name your companies, as in --watch AAPL,Umicore."

_CASHTAG = re.compile(r"[A-Z]{1,6}(\.[A-Z]{1,2})?")
_MAX_TAG_CHARS = 128
_RULES_PER_CALL = 100


class Plan:
    """Which rules to ask for. A company has a rule of its own while there is room, so that it can be paused alone."""

    def __init__(self, settings: Settings, linker: Linker) -> None:
        languages = _any(f"lang:{code}" for code in settings.languages)
        self._ending = f" {languages} -is:nullcast"
        self._room = MAX_RULE_CHARS - len(self._ending) - len("()")
        rows = read_rows(Path(__file__).with_name("market_words.tsv"))
        context = _any(
            word for code, words in rows if code == "en" or code in settings.languages for word in words.split()
        )
        self._clauses: dict[str, str] = {}
        for company in load_watchlist(settings).values():
            if clause := self._fitted(_terms(company, linker, context)):
                self._clauses[company.id] = clause
            else:
                log.warning("%s has no cashtag or name that X can match, so it gets no rule.", company.id)

    @property
    def companies(self) -> Collection[str]:
        return self._clauses.keys()

    def rules(self, paused: Collection[str] = (), slots: int = MAX_RULES) -> dict[str, str]:
        """Each rule's value with its tag. Groups are made before pausing, so that a pause changes only one rule."""
        rules = {}
        for group in self._groups(slots):
            if active := [company for company in group if company not in paused]:
                value = f"({' OR '.join(self._clauses[company] for company in active)}){self._ending}"
                rules[value] = TAG + ",".join(active)
        return rules

    def _fitted(self, terms: Iterable[str]) -> str:
        clause = ""
        for term in dict.fromkeys(terms):
            if len(longer := f"{clause} OR {term}" if clause else term) <= self._room:
                clause = longer
        return clause

    def _groups(self, slots: int) -> list[list[str]]:
        if len(self._clauses) <= slots:
            return [[company] for company in self._clauses]
        groups: list[list[str]] = []
        for company in self._clauses:
            joined = [*groups[-1], company] if groups else []
            length = len(" OR ".join(self._clauses[member] for member in joined))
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


def planned_rules(settings: Settings) -> list[str]:
    """The rules that a run would ask for at the start of a day. X is not contacted."""
    rules = Plan(settings, Linker(settings)).rules()
    if not rules:
        raise TickerstormError(NO_WATCHLIST)
    return list(rules)


def synchronise(client: tweepy.StreamingClient, plan: Plan, paused: Collection[str]) -> int:
    """Makes our rules on the server those of the plan. Gives the number of other rules, which it leaves alone."""
    present = client.get_rules().get("data") or []
    ours = [rule for rule in present if (rule.get("tag") or "").startswith(TAG)]
    others = len(present) - len(ours)
    wanted = plan.rules(paused, MAX_RULES - others)
    stale = [rule["id"] for rule in ours if wanted.get(rule["value"]) != rule["tag"]]
    kept = {rule["value"] for rule in present if rule["id"] not in stale}
    missing = [tweepy.StreamRule(value, tag) for value, tag in wanted.items() if value not in kept]
    # Deleting comes first, to make room and to stop a paused company's posts soonest.
    for change, rules in ((client.delete_rules, stale), (client.add_rules, missing)):
        for start in range(0, len(rules), _RULES_PER_CALL):
            for error in change(rules[start : start + _RULES_PER_CALL]).get("errors", ()):
                if change == client.add_rules and error.get("title") != "DuplicateRule":
                    reason = " ".join(map(str, [error.get("title"), *error.get("details", ())]))
                    raise Refusal(
                        f"X rejected the rule {error.get('value')} ({reason}). "
                        "Change the watchlist, or the company's names in a companies file."
                    )
    return others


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
            if company.is_doubtful(name):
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
