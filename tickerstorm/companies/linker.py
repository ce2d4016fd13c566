"""Finds the companies that a post is about."""

from collections.abc import Sequence
from operator import attrgetter

from msgspec.structs import replace

from tickerstorm.companies import roles, senses, ticker_senses
from tickerstorm.companies.cashtags import LISTING, Cashtags, SpansByCompany
from tickerstorm.companies.folding import fold, unstyled
from tickerstorm.companies.loading import Added, load_registry
from tickerstorm.companies.names import NameIndex, Occurrence
from tickerstorm.companies.weights import Judge, shipped_judge
from tickerstorm.records import FILINGS, Link, Post, Via
from tickerstorm.settings import Settings

_BY_PLACE = attrgetter("spans")
_COMPANY_ID = attrgetter("alias.company.id")


class Linker:
    """Links texts to companies by cashtag, name and product. A text's links depend on nothing but that text."""

    def __init__(self, settings: Settings, added: Added = (), judge: Judge | None = None) -> None:
        """`judge` decides on doubtful names in place of the shipped weights, which is how they are fitted."""
        self._judge = judge or shipped_judge()
        self._registry = registry = load_registry(settings, added)
        self._cashtags = Cashtags(registry)
        self._names = NameIndex(registry)
        self._outlets = {company.id for company in registry if "outlet" in company.tags}
        self._sources = self._outlets | {company.id for company in registry if "broker" in company.tags}

    def unknown_cashtags(self, text: str) -> set[str]:
        """The cashtags that the registry lacks, in capitals and without their `$`."""
        unknown: set[str] = set()
        text = unstyled(text)
        if "$" in text:
            self._cashtags.find(text, fold(text).split(), [], unknown)
        return unknown

    def link_post(self, post: Post, unknown: set[str] | None = None) -> list[Link]:
        """The companies of a post's text, and those that its source names. A filing has only the latter."""
        if not post.companies and post.network != FILINGS:
            return self.link(post.text, (), unknown)
        given = list(dict.fromkeys(filter(None, map(self._registry.by_code, post.companies))))
        if post.network == FILINGS:
            return [link for link in self.link(post.text, given) if link.company in given]
        return self.link(post.text, given, unknown)

    def link(self, text: str, given: Sequence[str] = (), unknown: set[str] | None = None) -> list[Link]:
        """One link per company, in the order in which the text first names them.

        The companies in `given` are linked whatever the text says, with no spans and last if it does not name them.
        The text's `unknown_cashtags` are added to `unknown`, which saves reading it twice.
        """
        if not text.isascii():
            text = unstyled(text)
        folded = fold(text)
        words = folded.split()
        openings = self._names.openings(text, words)
        occurrences = self._names.find(text, folded, words, openings) if openings else []
        found = self._cashtags.find(text, words, occurrences, unknown) if "$" in text else {}
        listed = self._add_listings(text, found) if ":" in text and LISTING.search(text) else None
        if listed:
            occurrences = [occurrence for occurrence in occurrences if occurrence.start not in listed]
        for company in given:
            found.setdefault(company, [])
        vias = self._add_names(text, words, occurrences, found) if occurrences else {}
        if not found:
            return []
        sources = self._sources
        if not sources.isdisjoint(found) and (
            roles.may_have_source(words) or not sources.isdisjoint(map(_COMPANY_ID, occurrences))
        ):
            self._drop_sources(text, found, given)
        links = []
        if not (occurrences or listed):
            for company, spans in found.items():
                links.append(Link(company, "cashtag", tuple(spans)))
            return links
        for company, spans in found.items():
            spans.sort()
            links.append(Link(company, vias.get(company, "cashtag"), tuple(spans)))
        if len(links) > 1:
            links.sort(key=_unnamed_last if given else _BY_PLACE)
        return links

    def _add_listings(self, text: str, found: SpansByCompany) -> set[int]:
        """Adds the tickers that are given with their exchange, and returns where they start."""
        starts = set()
        for company, start, end in self._cashtags.listings(text):
            if text[start - 1] != "$":
                found.setdefault(company, []).append((start, end))
                starts.add(start)
        return starts

    def _add_names(
        self, text: str, words: list[str], occurrences: list[Occurrence], found: SpansByCompany
    ) -> dict[str, Via]:
        """Adds the names that mean their company. The sure ones go first, since they vouch for the doubtful."""
        vias: dict[str, Via] = {}
        places: Sequence[int] = range(len(occurrences))
        if len(occurrences) > 1:
            places = sorted(places, key=lambda place: occurrences[place].alias.doubt)
        named_at = {occurrence.start for occurrence in occurrences} if text.startswith(("@", ".@")) else None
        sure = len(found)
        for place in places:
            occurrence = occurrences[place]
            alias = occurrence.alias
            company = alias.company.id
            settled = company in found
            if roles.is_retweeted(text, occurrence.start):
                continue
            if named_at and not settled and roles.is_carried_along(text, words, occurrence, named_at):
                continue
            # The company's cashtag settles a name that mostly means it anyway.
            if alias.doubt > settled:
                beside = occurrences[max(place - 1, 0) : place + 2]
                if not self._is_meant(text, words, occurrence, beside, settled, sure > 0):
                    continue
            if alias.platform and not settled and roles.in_passing(text, words, occurrence):
                continue
            if not settled or (vias.get(company) == "product" and alias.via != "product"):
                vias[company] = alias.via
            found.setdefault(company, []).append((occurrence.start, occurrence.end))
            sure += not alias.doubt
        return vias

    def _is_meant(
        self, text: str, words: list[str], occurrence: Occurrence, beside: list[Occurrence], settled: bool, others: bool
    ) -> bool:
        """A doubtful name in capitals, such as SNAP, may also be its company's ticker."""
        alias = occurrence.alias
        if not alias.is_ticker:
            verdict = senses.clues(text, words, occurrence, beside, settled, others)
            if verdict if isinstance(verdict, bool) else self._judge(occurrence, verdict):
                return True
            ticker = self._names.ticker(text[occurrence.start : occurrence.end])
            if ticker is None or ticker.company is not alias.company:
                return False
            occurrence = replace(occurrence, alias=ticker)
        verdict = ticker_senses.clues(text, words, occurrence, beside, settled, others)
        return verdict if isinstance(verdict, bool) else self._judge(occurrence, verdict)

    def _drop_sources(self, text: str, found: SpansByCompany, given: Sequence[str]) -> None:
        others = len(found) > 1
        for company in self._sources.intersection(found).difference(given):
            outlet = company in self._outlets
            if any(roles.is_source(text, start, end, outlet, others) for start, end in found[company]):
                del found[company]


def _unnamed_last(link: Link) -> tuple[bool, tuple[tuple[int, int], ...]]:
    return not link.spans, link.spans
