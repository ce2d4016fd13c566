"""Reads cashtags, and tells a stock's from a coin's or a foreign twin's."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Set
from operator import attrgetter, itemgetter
from typing import NamedTuple

from tickerstorm.companies import tickers, vectors
from tickerstorm.companies.company import Company
from tickerstorm.companies.cues import everyday_words
from tickerstorm.companies.folding import fold
from tickerstorm.companies.names import TICKER_BEHIND, Occurrence
from tickerstorm.companies.registry import Registry

CASHTAG = re.compile(
    r"\$(?<![\w]\$)(?:[A-Za-z][A-Za-z0-9]{0,11}(?:[._/-][A-Za-z]{1,2}\b)?|\d{4,6}\.[A-Za-z]{1,2})\b", re.A
)
LISTING = re.compile(r":(?<=[A-Za-z]{2}:) ?\$?([A-Z][A-Z0-9]{0,5}(?:[.-][A-Z]{1,2})?)\b")
"""The second half of `NYSE:T`. Starting at the colon makes the search quick."""

SpansByCompany = dict[str, list[tuple[int, int]]]

_AFTER_ADDRESS_SIGN = re.compile(r"\$(?<=[/=?&#:,+(-]\$)")
_ADDRESS_PATH = re.compile(r"(?:://|\.[a-z]{2,6}/)\S*")
_NOTHING: frozenset[str] = frozenset()
_MAX_REMEMBERED = 20_000
_EXCHANGE = re.compile(r"[A-Za-z]+$")
_FUTURE_OR_COIN = ("_F", ".X")
_TICKER = re.compile(r"[A-Z]{1,6}|[A-Z0-9]{1,8}(?:\.[A-Z]{1,2})+")
_NAMED = 5.0
_PER_OTHER_STOCK = 0.4
_KNOWN = 1.0
_COIN = 1.5
"""With coins switched on, a ticker that a coin shares is the coin's unless the post points to the stock."""


class _Reading(NamedTuple):
    """What a cashtag stands for before its post is looked at."""

    tag: str
    company: str | None
    """The company, unless the post has one of `unless`. With `unless` None, only the post can settle it."""
    unless: frozenset[str] | None
    unknown: bool = False
    """Whether it has the shape of a ticker and the registry lacks it."""


class _Surroundings:
    """What is worked out once for all the doubtful cashtags of a post."""

    def __init__(self, words: set[str], occurrences: list[Occurrence], stocks: Set[str]) -> None:
        self.words = words
        self.named = {occurrence.alias.company.id for occurrence in occurrences}
        self.market = vectors.closeness(vectors.vector("+market"), words)
        self.market += _PER_OTHER_STOCK * min(len(stocks & words), 3)
        self.settled: dict[str, str | None] = {}


class Cashtags:
    """Which company a cashtag stands for, if any."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._not_american = frozenset(vectors.vector("+token") | vectors.vector("+abroad"))
        self._sure: dict[str, str] = {}
        self._readings: dict[str, _Reading] = {}
        known = [company for company in registry if "known" in company.tags]
        self._stocks = frozenset(
            f"${c.id.lower()}" for c in known if "coin" not in c.tags and not vectors.has_vector(f"${c.id}")
        )
        # People write $Tesla and $NVIDIA too.
        self._famous = {c.name.upper(): c.id for c in known if len(c.name) > 4 and "??" not in c.marks.get(c.name, "")}

    def find(
        self, text: str, words: list[str], occurrences: list[Occurrence], unknown: set[str] | None = None
    ) -> SpansByCompany:
        """The spans of each company's cashtags, outside web addresses. Those of no company are added to `unknown`."""
        if "/" in text and _AFTER_ADDRESS_SIGN.search(text):
            text = _ADDRESS_PATH.sub(lambda address: " " * len(address[0]), text)
        found: SpansByCompany = {}
        sure = self._sure
        context = post = None
        for match in CASHTAG.finditer(text):
            span = match.span()
            company = sure.get(match[0])
            if company is None:
                tag, company, unless, is_unknown = self._readings.get(match[0]) or self._read(match[0])
                if is_unknown and unknown is not None:
                    unknown.add(tag or tickers.normal(match[0]))
                if unless is not _NOTHING:
                    context = context or set(words)
                    if unless is None or not unless.isdisjoint(context):
                        post = post or _Surroundings(context, occurrences, self._stocks)
                        if tag not in post.settled:
                            post.settled[tag] = self._settle(tag, post)
                        company = post.settled[tag]
                if company is None:
                    continue
                span = span[0], span[0] + 1 + len(tag)
            if company in found:
                found[company].append(span)
            else:
                found[company] = [span]
        return found

    def listings(self, text: str, occurrences: list[Occurrence]) -> Iterator[tuple[str | None, int, int]]:
        """The company, start and end of each ticker that is given with its exchange. Another exchange's has none."""
        for match in LISTING.finditer(text):
            exchange = _EXCHANGE.search(text, max(match.start() - 13, 0), match.start())
            if exchange is None:
                continue
            in_brackets = text[exchange.start() - 1 : exchange.start()] == "("
            suffix = tickers.SUFFIX_OF_PREFIX.get(exchange[0].upper()) if in_brackets or len(exchange[0]) > 2 else None
            if suffix:
                company = self._registry.by_ticker(f"{match[1]}.{suffix}")
                is_former = company and self._is_former_ticker(text, match, company, occurrences)
                yield None if is_former else company, *match.span(1)
            elif in_brackets and exchange[0].isupper():
                yield None, *match.span(1)

    def _is_former_ticker(self, text: str, match: re.Match[str], company: str, occurrences: list[Occurrence]) -> bool:
        """Whether a ticker that has changed hands stands behind another company's name."""
        if not self._registry[company].is_doubtful(f"${match[1]}"):
            return False
        at = bisect_left(occurrences, match.start(), key=attrgetter("end"))
        named = occurrences[at - 1] if at else None
        return bool(named and named.alias.company.id != company and TICKER_BEHIND.match(text, named.end))

    def _read(self, written: str) -> _Reading:
        tag = self._ticker_in(written)
        company = self._registry.get(self._registry.cashtags.get(tag, ""))
        twins = self._twins(tag)
        if (coin := self._registry.coin(tag)) and coin is not company:
            reading = _Reading(tag, None, None)
        elif company and "coin" in company.tags:
            reading = _Reading(tag, company.id, _NOTHING)
        elif company is None and not twins and tag in self._famous:
            reading = _Reading(tag, self._famous[tag], self._not_american)
        elif company is None and not twins:
            shaped = _TICKER.fullmatch(tag or tickers.normal(written)) and not written.upper().endswith(_FUTURE_OR_COIN)
            left_out = any(other.by_ticker(tag) or other.coin(tag) for other in self._registry.switched_off.values())
            reading = _Reading(tag, None, _NOTHING, bool(shaped) and not left_out)
        elif company is None or company.is_doubtful(f"${tag}"):
            reading = _Reading(tag, None, None)
        else:
            unless = _NOTHING if "known" in company.tags and not twins else self._not_american
            telling = [*_other_meaning(tag), *(word for twin in twins for word in _telling_words(twin))]
            if twins and "known" not in company.tags:
                telling += vectors.vector("+europe")
            reading = _Reading(tag, company.id, unless.union(telling) if telling else unless)
        if len(self._readings) >= _MAX_REMEMBERED:
            self._readings.clear()
            self._sure.clear()
        self._readings[written] = reading
        if reading.company and reading.unless is _NOTHING and len(written) == 1 + len(tag):
            self._sure[written] = reading.company
        return reading

    def _twins(self, tag: str) -> list[Company]:
        """The foreign companies that are large enough for a cashtag to leave out their exchange."""
        return [twin for twin in self._registry.abroad.get(tag, ()) if "known" in twin.tags or "large" in twin.tags]

    def _ticker_in(self, written: str) -> str:
        """The ticker in its normal spelling: `$AAPL.It` and `$AAPL.O` hold `AAPL`. "" for a future or a foreigner."""
        tag = tickers.normal(written)
        if tag in self._registry.cashtags:
            return tag
        root, _, suffix = tag.partition(".")
        foreign = suffix != "US" and tickers.home_root(tag) and written.endswith(f".{suffix}")
        return "" if foreign or written.upper().endswith(_FUTURE_OR_COIN) else root

    def _settle(self, tag: str, post: _Surroundings) -> str | None:
        """The company whose vector is closest to the post, unless the coin's or other meaning's is closer."""
        american = self._registry.get(self._registry.cashtags.get(tag, ""))
        words, market = post.words, post.market
        rivals = [(_as_listed(american, tag, words, market), american)] if american else []
        rivals += [(_as_twin(twin, tag, words, market, american), twin) for twin in self._twins(tag)]
        if not rivals:
            return None
        evidence, company = max(((e + _NAMED * (c.id in post.named), c) for e, c in rivals), key=itemgetter(0))
        other = vectors.closeness(_other_meaning(tag) or vectors.vector("+token"), words)
        if coin := self._registry.coin(tag):
            return company.id if evidence >= other + _COIN + _NAMED * (coin.id in post.named) else coin.id
        return company.id if evidence >= other else None


def _other_meaning(tag: str) -> vectors.Vector:
    return vectors.vector(f"${tag}") if vectors.has_vector(f"${tag}") else {}


def _telling_words(company: Company) -> list[str]:
    return [*vectors.of_company(company), *fold(" ".join(company.names)).split()]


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
    worded = tag.lower() in everyday_words() and tag not in company.names
    if "index" in company.tags:
        return own + at_home + market - worded
    return own + at_home - 1.0 if worded or len(tag) == 3 else own + at_home + market
