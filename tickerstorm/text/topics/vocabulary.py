"""The noise words and synonyms in force. They are applied when terms are read, so a new file tidies old terms too."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain

from tickerstorm.errors import TickerstormError
from tickerstorm.parsing.lines import NOT_UTF8, TOO_LONG
from tickerstorm.parsing.tables import column_key, open_lines
from tickerstorm.settings import Settings
from tickerstorm.text.topics.inflections import inflections
from tickerstorm.text.topics.terms import COMPANY, LANGUAGE, shipped_noise, spelt, unaccented

_HEADERS = {"leadingword", "leading", "word", "term"}
_UNDECODED = re.compile("[\udc80-\udcff\x00]")


@dataclass(frozen=True)
class Vocabulary:
    """With no arguments it leaves terms as they are."""

    noise: frozenset[str] = frozenset()
    synonyms: Mapping[str, str] = field(default_factory=dict)
    """Each synonym's leading word."""
    by_language: bool = False
    inflected: bool = False
    """Whether a word's plural and past tense count as that word."""

    def leading(self, term: str) -> str:
        """The term that this one counts as."""
        return self.synonyms.get(term) or " ".join([self.synonyms.get(word, word) for word in term.split(" ")])

    def forms(self, term: str) -> frozenset[str]:
        """The term and its inflections."""
        return inflections(term) if self.inflected else frozenset([term])

    def is_noise(self, term: str) -> bool:
        return term[0] == LANGUAGE or term in self.noise or not self.noise.isdisjoint(term.split(" "))

    def tidied(self, bags: list[list[str]]) -> list[list[str]]:
        """Each post's terms with synonyms merged, and without the noise that only its own language has."""
        if self.by_language:
            bags = [bag if (lang := _language(bag)) is None else list(set(bag) - shipped_noise(lang)) for bag in bags]
        if not self.synonyms:
            return bags
        merged = {term: led for term in set(chain.from_iterable(bags)) if (led := self.leading(term)) != term}
        unchanged = merged.keys().isdisjoint
        return [bag if unchanged(bag) else list({merged.get(term, term) for term in bag}) for bag in bags]


def load_vocabulary(settings: Settings) -> Vocabulary:
    """The shipped noise words with the user's own, and the user's synonyms."""
    noise = read_noise(settings.noise_file) if settings.noise_file else ()
    synonyms = read_synonyms(settings.synonyms_file) if settings.synonyms_file else {}
    return Vocabulary(shipped_noise("en").union(noise), synonyms, by_language=True, inflected=True)


def read_noise(path: str) -> set[str]:
    """One word or phrase to a line, or several with commas between them."""
    return {spelt(cell) for _, line in _lines(path) for cell in re.split("[,;\t]", line)} - {""}


def read_synonyms(path: str) -> dict[str, str]:
    """Lines of a leading word, a tab and a synonym. A synonym of a synonym gets that one's leading word."""
    leaders: dict[str, str] = {}
    for where, line in _lines(path):
        separator = next((mark for mark in "\t;," if mark in line), "\t")
        cells = [cell for cell in next(csv.reader([line], delimiter=separator)) if cell.strip()]
        if not leaders and len(cells) == 2 and column_key(cells[0]) in _HEADERS and "synonym" in cells[1].lower():
            continue
        pair = [spelt(cell) for cell in cells]
        if len(pair) != 2 or not all(pair):
            raise TickerstormError(f"{where}: write a leading word, a tab and one synonym, not {line[:60]!r}.")
        leader, synonym = pair
        if leader != synonym and leaders.setdefault(synonym, leader) != leader:
            raise TickerstormError(f"{where}: {synonym!r} is already a synonym of {leaders[synonym]!r}; keep one line.")
    for synonym in leaders:
        trail = {synonym: None}
        while (leader := leaders[next(reversed(trail))]) in leaders:
            if leader in trail:
                raise TickerstormError(f"{path}: {leader!r} ends up as a synonym of itself; remove one of its lines.")
            trail[leader] = None
        leaders.update(dict.fromkeys(trail, leader))
    return leaders


def suggest_synonyms(by_frequency: Iterable[str], similarity: float) -> list[tuple[str, str]]:
    """Pairs of a leading word and a rarer word that is spelt much like it. No synonym leads another word."""
    from rapidfuzz import process
    from rapidfuzz.distance import Jaro

    waiting = list(by_frequency)
    pairs: list[tuple[str, str]] = []
    while waiting:
        leader = waiting.pop(0)
        # The margin keeps a pair that is exactly at the threshold from being lost to rounding.
        close = process.extract(leader, waiting, scorer=Jaro.similarity, score_cutoff=similarity - 1e-6, limit=None)
        # Words that begin differently, such as flight and light, are hardly ever variants.
        close = [match for match in close if unaccented(match[0])[:1] == unaccented(leader)[:1]]
        pairs += [(leader, word) for word, _, _ in close]
        for place in sorted((place for _, _, place in close), reverse=True):
            del waiting[place]
    return pairs


def _language(bag: list[str]) -> str | None:
    """Terms are sorted, so the language comes straight after the companies."""
    for term in bag:
        if term[0] != COMPANY:
            return term[1:] if term[0] == LANGUAGE else None
    return None


def _lines(path: str) -> Iterator[tuple[str, str]]:
    with open_lines(path) as lines:
        for number, line in lines:
            where = f"{path}, line {number}"
            if line is None or _UNDECODED.search(line):
                raise TickerstormError(f"{where}: {TOO_LONG if line is None else NOT_UTF8}.")
            if (line := line.strip()).strip(',;\t" ') and not line.startswith("#"):
                yield where, line
