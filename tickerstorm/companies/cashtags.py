"""Reads cashtags, and tells a stock's from a coin's or a foreign twin's."""

import re
from collections.abc import Iterator, Set

from tickerstorm.companies import tickers, vectors
from tickerstorm.companies.company import Company
from tickerstorm.companies.registry import Registry
from tickerstorm.companies.words import everyday_words

CASHTAG = re.compile(
    r"\$(?<![\w]\$)(?:[A-Za-z][A-Za-z0-9]{0,11}(?:[._/-][A-Za-z]{1,2}\b)?|\d{4,6}\.[A-Za-z]{1,2})\b", re.A
)
LISTING = re.compile(r":(?<=[A-Za-z]{3}:) ?\$?([A-Z][A-Z0-9]{0,5}(?:[.-][A-Z]{1,2})?)\b")
"""The second half of `NYSE:T`. Starting at the colon makes the search quick."""

_EXCHANGE = re.compile(r"[A-Za-z]+$")
_PREFIXES = {prefix: suffix for prefix, suffix in tickers.SUFFIX_OF_PREFIX.items() if len(prefix) > 2}
_FUTURE_OR_COIN = ("_F", ".X")
_NAMED = 5.0
_PER_OTHER_STOCK = 0.4
_KNOWN = 1.0


class Cashtags:
    """Which company a cashtag stands for, if any."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._not_american = vectors.vector("+token") | vectors.vector("+abroad")
        self.sure: dict[str, str] = {}
        """The cashtags that need no context, as written in upper case."""
        self._famous: dict[str, str] = {}
        for company in registry:
            if "known" in company.tags:
                # People write $Tesla and $NVIDIA too.
                if len(company.name) > 4 and company.marks.get(company.name, "").count("?") < 2:
                    self._famous[company.name.upper()] = company.id
                for tag in company.cashtags:
                    contested = vectors.has_vector(f"${tag}") or f"${tag}" in company.marks or tag in registry.abroad
                    if not contested and registry.cashtags[tag] == company.id:
                        self.sure[f"${tag}"] = company.id

    def listings(self, text: str) -> Iterator[tuple[str, int, int]]:
        """The company, start and end of each ticker that is given with its exchange."""
        for match in LISTING.finditer(text):
            exchange = _EXCHANGE.search(text, max(match.start() - 13, 0), match.start())
            suffix = exchange and _PREFIXES.get(exchange[0].upper())
            if suffix and (company := self._registry.by_ticker(f"{match[1]}.{suffix}")):
                yield company, *match.span(1)

    def read(self, written: str) -> str:
        """The ticker in a cashtag, in its normal spelling: `$AAPL.It` and `$AAPL.O` hold `AAPL`. "" for none."""
        tag = written[1:].upper()
        if tag.isalnum():
            return tag
        tag = tickers.normal(tag)
        if tag in self._registry.cashtags:
            return tag
        root, _, suffix = tag.partition(".")
        foreign = suffix != "US" and tickers.home_root(tag) and written.endswith(f".{suffix}")
        return "" if foreign or written.upper().endswith(_FUTURE_OR_COIN) else root

    def settle(self, tag: str, words: Set[str], named: Set[str], stocks: int) -> str | None:
        """The company that `tag` means, given the post's words, the companies it may name and its sure cashtags."""
        american = self._registry.get(self._registry.cashtags.get(tag, ""))
        twins = self._registry.abroad.get(tag, ())
        other_meaning = vectors.vector(f"${tag}") if vectors.has_vector(f"${tag}") else {}
        if american is None and not twins:
            return self._famous.get(tag) if self._not_american.keys().isdisjoint(words) else None
        if american and not twins and f"${tag}" not in american.marks:
            if other_meaning.keys().isdisjoint(words) and self._not_american.keys().isdisjoint(words):
                return american.id

        market = vectors.closeness(vectors.vector("+market"), words) + _PER_OTHER_STOCK * min(stocks, 3)
        coin = vectors.closeness(other_meaning or vectors.vector("+token"), words)
        rivals = [(_as_twin(twin, tag, words, market, american), twin) for twin in twins]
        if american:
            rivals.insert(0, (_as_listed(american, tag, words, market), american))
        evidence, company = max(((e + _NAMED * (c.id in named), c) for e, c in rivals), key=lambda rival: rival[0])
        return company.id if evidence >= coin else None


def _as_listed(company: Company, tag: str, words: Set[str], market: float) -> float:
    own = vectors.closeness(vectors.of_company(company), words)
    doubt = company.marks.get(f"${tag}", "").count("?")
    if doubt:
        return own - 1.5 if doubt > 1 else own + market - 0.7
    if "known" in company.tags or "." in tag:
        return own + market + _KNOWN
    abroad = vectors.closeness(vectors.vector("+abroad"), words)
    return own - abroad if abroad >= 1 else own + market


def _as_twin(company: Company, tag: str, words: Set[str], market: float, american: Company | None) -> float:
    """The evidence for `$UMI` as `UMI.BR`. A bare cashtag is American by default, more so the shorter it is."""
    region = "+europe" if company.exchange in ("XBRU", "XAMS", "XPAR") else "+abroad"
    at_home = vectors.closeness(vectors.vector(region), words)
    own = vectors.closeness(vectors.of_company(company), words)
    if len(tag) < 3 or (american and "known" in american.tags):
        return own + min(at_home, 1.0) - 2.0
    if american:
        return own + 2 * at_home + market - 0.4
    distinct = "index" in company.tags or len(tag) > 3
    return own + at_home + market if distinct and tag.lower() not in everyday_words() else own + at_home - 1.0
