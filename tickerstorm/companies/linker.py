"""Finds the companies that a post is about."""

from operator import attrgetter

from tickerstorm.companies import roles, senses
from tickerstorm.companies.cashtags import CASHTAG, LISTING, Cashtags, Found
from tickerstorm.companies.names import NameIndex, Naming
from tickerstorm.companies.registry import load_registry
from tickerstorm.companies.words import fold
from tickerstorm.records import Link, Via
from tickerstorm.settings import Settings

_BY_PLACE = attrgetter("spans")


class Linker:
    """Links texts to companies by cashtag, name and product. A text's links depend on nothing but that text."""

    def __init__(self, settings: Settings) -> None:
        registry = load_registry(settings)
        self._cashtags = Cashtags(registry)
        self._names = NameIndex(registry)
        self._outlets = {company.id for company in registry if "outlet" in company.tags}
        self._sources = self._outlets | {company.id for company in registry if "broker" in company.tags}

    def might_name(self, text: str) -> bool:
        """False for most texts that name no company, and never for one that `link` would link."""
        if ("$" in text and CASHTAG.search(text)) or self._names.openings(text, fold(text).split()):
            return True
        return ":" in text and any(self._cashtags.listings(text))

    def link(self, text: str) -> list[Link]:
        """One link per company, in the order in which the text first names them."""
        folded = fold(text)
        words = folded.split()
        openings = self._names.openings(text, words)
        namings = self._names.find(text, folded, words, openings) if openings else []
        found = self._cashtags.find(text, words, namings) if "$" in text else {}
        listed = self._add_listings(text, found) if ":" in text and LISTING.search(text) else None
        if listed:
            namings = [naming for naming in namings if naming.start not in listed]
        vias = self._add_names(text, words, namings, found) if namings else {}
        if not found:
            return []
        if not self._sources.isdisjoint(found) and (namings or roles.may_have_source(words)):
            self._drop_sources(text, found)
        links = []
        if not (namings or listed):
            for company, spans in found.items():
                links.append(Link(company, "cashtag", tuple(spans)))
            return links
        for company, spans in found.items():
            spans.sort()
            links.append(Link(company, vias.get(company, "cashtag"), tuple(spans)))
        if len(links) > 1:
            links.sort(key=_BY_PLACE)
        return links

    def _add_listings(self, text: str, found: Found) -> set[int]:
        """Adds the tickers that are given with their exchange, and returns where they start."""
        starts = set()
        for company, start, end in self._cashtags.listings(text):
            if text[start - 1] != "$":
                found.setdefault(company, []).append((start, end))
                starts.add(start)
        return starts

    def _add_names(self, text: str, words: list[str], namings: list[Naming], found: Found) -> dict[str, Via]:
        """Adds the names that mean their company. The sure ones go first, since they vouch for the doubtful."""
        vias: dict[str, Via] = {}
        for place, naming in sorted(enumerate(namings), key=lambda pair: pair[1].spelling.doubt):
            spelling = naming.spelling
            company = spelling.company.id
            settled = company in found
            if roles.is_retweeted(text, naming.start):
                continue
            # The company's cashtag settles a name that mostly means it anyway.
            if spelling.doubt > settled:
                beside = namings[max(place - 1, 0) : place + 2]
                if not senses.means_company(text, words, naming, beside, settled, bool(found)):
                    continue
            if spelling.platform and not settled and roles.in_passing(text, words, naming):
                continue
            if not settled or (vias.get(company) == "product" and spelling.via != "product"):
                vias[company] = spelling.via
            found.setdefault(company, []).append((naming.start, naming.end))
        return vias

    def _drop_sources(self, text: str, found: Found) -> None:
        others = len(found) > 1
        for company in self._sources.intersection(found):
            outlet = company in self._outlets
            if any(roles.is_source(text, start, end, outlet, others) for start, end in found[company]):
                del found[company]
