"""Finds the companies that a post is about."""

import functools
from collections.abc import Sequence
from operator import attrgetter

from msgspec.structs import replace

from tickerstorm.companies import passing, roles, senses, ticker_senses
from tickerstorm.companies.cashtags import LISTING, Cashtags, SpansByCompany
from tickerstorm.companies.folding import fold, unstyled
from tickerstorm.companies.loading import Added, load_registry
from tickerstorm.companies.names import NameIndex, Occurrence
from tickerstorm.companies.registry import Registry
from tickerstorm.companies.weights import Judge, shipped_judge
from tickerstorm.records import FILINGS, OUTLETS, Link, Post, Via
from tickerstorm.settings import Settings

_BY_PLACE = attrgetter("spans")
_MAX_REMEMBERED_POSTS = 1024
_MAX_REMEMBERED_CHARS = 600


class _Indexes:
    """What all the linkers of one registry share."""

    def __init__(self, registry: Registry) -> None:
        self.cashtags = Cashtags(registry)
        self.names = NameIndex(registry)
        self.sources = {company.id for company in registry if not roles.SOURCE_TAGS.isdisjoint(company.tags)}
        self.sources_in_news = self.sources | {company.id for company in registry if "finance" in company.tags}
        self.recent: dict[str, tuple[list[Link], set[str]]] = {}
        """The links and unknown cashtags of recent posts, for their retweets and for a source that has linked them."""


_indexes_of = functools.lru_cache(maxsize=2)(_Indexes)


class Linker:
    """Links texts to companies by cashtag, name and product. A text's links never depend on other texts."""

    def __init__(self, settings: Settings, added: Added = (), judge: Judge | None = None) -> None:
        """`judge` decides on doubtful links in place of the shipped weights, which is how they are fitted."""
        self._judge = judge or shipped_judge()
        self._registry = load_registry(settings, added)
        self._indexes = indexes = _indexes_of(self._registry)
        self._cashtags, self._names = indexes.cashtags, indexes.names
        self._remembers = judge is None
        self._recent = indexes.recent if self._remembers else {}

    def link_post(self, post: Post, unknown: set[str] | None = None) -> list[Link]:
        """The companies of a post's text, and those that its source names. A filing has only the latter."""
        outlet = post.network in OUTLETS
        if not (post.companies or outlet):
            return self.link(post.text, (), unknown)
        given = list(dict.fromkeys(filter(None, map(self._registry.by_code, post.companies))))
        if post.network == FILINGS:
            return [link for link in self.link(post.text, given, outlet=True) if link.company in given]
        return self.link(roles.without_credits(post.text, post.author), given, unknown, outlet=outlet)

    def link(
        self, text: str, given: Sequence[str] = (), unknown: set[str] | None = None, *, outlet: bool = False
    ) -> list[Link]:
        """One link per company, in the order in which the text first names them.

        The companies in `given` are linked whatever the text says, with no spans and last if it does not name them.
        The cashtags that the registry lacks are added to `unknown`, in capitals and without their `$`.
        `outlet` is whether the text is an outlet's news.
        """
        if (remembered := self._recent.get(text)) and not (given or outlet):
            links, tags = remembered
            if unknown is not None:
                unknown |= tags
            return links[:]
        plain = text if text.isascii() else unstyled(text)
        # Some wires send all in lower case, where a missing capital says nothing.
        if outlet and plain.islower() and len(titled := plain.title()) == len(plain):
            plain = titled
        folded = fold(plain)
        words = folded.split()
        openings = self._names.openings(plain, words, not outlet)
        if not (openings or given or "$" in plain or (":" in plain and LISTING.search(plain))):
            return []
        occurrences = self._names.find(plain, folded, words, openings) if openings else []
        links = self._links(plain, words, occurrences, given, tags := set(), outlet)
        if unknown is not None:
            unknown |= tags
        if self._remembers and not (given or outlet) and len(text) <= _MAX_REMEMBERED_CHARS:
            if len(self._recent) >= _MAX_REMEMBERED_POSTS:
                self._recent.clear()
            self._recent[text] = links[:], tags
        return links

    def _links(
        self,
        text: str,
        words: list[str],
        occurrences: list[Occurrence],
        given: Sequence[str],
        unknown: set[str],
        outlet: bool,
    ) -> list[Link]:
        found = self._cashtags.find(text, words, occurrences, unknown) if "$" in text else {}
        listed = self._add_listings(text, occurrences, found) if ":" in text and LISTING.search(text) else None
        if listed:
            occurrences = [occurrence for occurrence in occurrences if occurrence.start not in listed]
        for company in given:
            found.setdefault(company, [])
        vias = self._add_names(text, words, occurrences, found, outlet) if occurrences else {}
        sources = self._indexes.sources_in_news if outlet else self._indexes.sources
        if not sources.isdisjoint(found):
            self._drop_sources(text, words, found, sources.intersection(found).difference(given), outlet)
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

    def _add_listings(self, text: str, occurrences: list[Occurrence], found: SpansByCompany) -> set[int]:
        """Adds the tickers that are given with their exchange, and returns where they start, known or not."""
        starts = set()
        for company, start, end in self._cashtags.listings(text, occurrences):
            if text[start - 1] != "$":
                starts.add(start)
                if company:
                    found.setdefault(company, []).append((start, end))
        return starts

    def _add_names(
        self, text: str, words: list[str], occurrences: list[Occurrence], found: SpansByCompany, outlet: bool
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
            if passing.is_retweeted(text, occurrence.start):
                continue
            if named_at and not settled and passing.is_carried_along(text, words, occurrence, named_at):
                continue
            # The company's cashtag settles a name that mostly means it anyway.
            if alias.doubt > settled:
                beside = occurrences[max(place - 1, 0) : place + 2]
                if not self._is_meant(occurrence, senses.Scene(text, words, beside, settled, sure > 0, outlet)):
                    continue
            may_be_passing = alias.platform and not (settled or (outlet and alias.via == "name"))
            if may_be_passing and passing.is_only_the_place(text, words, occurrence):
                continue
            if not settled or (vias.get(company) == "product" and alias.via != "product"):
                vias[company] = alias.via
            found.setdefault(company, []).append((occurrence.start, occurrence.end))
            sure += not alias.doubt
        return vias

    def _is_meant(self, occurrence: Occurrence, scene: senses.Scene) -> bool:
        """A doubtful name in capitals, such as SNAP, may also be its company's ticker."""
        alias = occurrence.alias
        if not alias.is_ticker:
            verdict = senses.clues(occurrence, scene)
            if verdict if isinstance(verdict, bool) else self._judge(verdict):
                return True
            ticker = self._names.ticker(scene.text[occurrence.start : occurrence.end])
            if ticker is None or ticker.company is not alias.company:
                return False
            occurrence = replace(occurrence, alias=ticker)
        verdict = ticker_senses.clues(occurrence, scene)
        return verdict if isinstance(verdict, bool) else self._judge(verdict)

    def _drop_sources(
        self, text: str, words: list[str], found: SpansByCompany, brokers: set[str], outlet: bool
    ) -> None:
        """Drops those that only rate, report or hold. Each is judged with all the others still there."""
        registry, sources = self._registry, []
        for company in brokers:
            span = roles.place_to_judge(text, words, found[company], outlet)
            if span and not self._judge(roles.clues(text, registry[company], span, found, registry, outlet)):
                sources.append(company)
        for company in sources:
            del found[company]


def _unnamed_last(link: Link) -> tuple[bool, tuple[tuple[int, int], ...]]:
    return not link.spans, link.spans
