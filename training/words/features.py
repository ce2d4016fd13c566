"""Counts what the model's own reader sees in each labelled text."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tickerstorm.companies import Linker
from tickerstorm.records import Label, Link
from tickerstorm.settings import Settings
from tickerstorm.text.examples import Example, target_links
from tickerstorm.text.words.lexicon import Entry, Lexicon
from tickerstorm.text.words.model import LANGUAGES
from tickerstorm.text.words.reader import Mark, read
from tickerstorm.text.words.scope import clauses, owned


class Feature(NamedTuple):
    """A term, a negated term, or a pair of terms or classes with a space between them."""

    lang: str
    term: str
    negated: bool = False


class Row(NamedTuple):
    source: str
    lang: str
    features: Counter[Feature]
    length: int
    label: Label


def is_wordy(term: str) -> bool:
    return any(each[0].isalpha() for each in term.split())


def can_be_negated(term: str) -> bool:
    """An emoji or a smiley says the same after "not" as anywhere else."""
    return term[0].isalpha() or term[-1] == ">"


class _AnyPair:
    """Knows a weight for every term that may follow."""

    def __init__(self, lang: str, first: str) -> None:
        self._lang, self._first = lang, first

    def __contains__(self, second: str) -> bool:
        return True

    def __getitem__(self, second: str) -> tuple[tuple[Feature], bool]:
        return (Feature(self._lang, f"{self._first} {second}"),), False

    def get(self, first: str) -> "_AnyPair":
        return _AnyPair(self._lang, first)


class NamingLexicon(Lexicon):
    """Gives the names of features where a trained lexicon gives their weights."""

    def __init__(self, lang: str) -> None:
        super().__init__(lang)
        self.pairs = _AnyPair(lang, "")

    def entry(self, term: str) -> Entry:
        plain, negated = (Feature(self.lang, term),), (Feature(self.lang, term, negated=can_be_negated(term)),)
        return Entry(term, plain, negated, self.pairs.get(term), self.role(term))


def labelled_rows(sets: Mapping[str, Sequence[Example]]) -> list[Row]:
    linker = Linker(Settings())
    lexicons = {lang: NamingLexicon(lang) for lang in LANGUAGES}
    return [
        row
        for source, examples in sets.items()
        for example in examples
        if example.lang in lexicons
        for row in _rows_of(source, example, lexicons[example.lang], linker)
    ]


def _rows_of(source: str, example: Example, lexicon: NamingLexicon, linker: Linker) -> Iterator[Row]:
    """One row for the text's label or, failing a common one, one for each company that has words of its own."""
    text = example.text
    targets = target_links(example)
    links: list[Link] = [*targets, *linker.link(text)]
    marks, joints = read(text, links, lexicon)
    found = clauses(marks, joints)

    def row(terms: list[Mark], label: Label) -> Row:
        return Row(source, lexicon.lang, Counter(name for _, _, names in terms for name in names), len(terms), label)

    if example.label and len(set(example.targets.values())) < 2:
        yield row(marks, example.label)
    elif found:
        for link, indexes in zip(targets, owned(found, targets), strict=True):
            own = [found[index] for index in indexes if not found[index].mirrored and not found[index].is_bare()]
            if own:
                terms = [mark for clause in own for mark in marks[clause.start : clause.end]]
                yield row(terms, example.targets[link.company])
