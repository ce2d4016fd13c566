"""Counts what the model's own reader sees in each labelled text."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tickerstorm.companies import Linker
from tickerstorm.records import Link
from tickerstorm.settings import Settings
from tickerstorm.text.examples import Example, target_links
from tickerstorm.text.words.lexicon import Lexicon, TermEntry
from tickerstorm.text.words.model import LANGUAGES
from tickerstorm.text.words.reader import Mark, read
from tickerstorm.text.words.scope import clauses, owned
from training.lessons import Chances, Lesson, chances_of


class Feature(NamedTuple):
    """A term, a negated term, or a pair of terms or classes with a space between them."""

    lang: str
    term: str
    negated: bool = False


class CountedText(NamedTuple):
    source: str
    lang: str
    features: Counter[Feature]
    length: int
    chances: Chances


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

    def entry(self, term: str) -> TermEntry:
        plain, negated = (Feature(self.lang, term),), (Feature(self.lang, term, negated=can_be_negated(term)),)
        return TermEntry(term, plain, negated, self.pairs.get(term), self.role(term))


def labelled_rows(sets: Mapping[str, Sequence[Example]]) -> list[CountedText]:
    linker = Linker(Settings())
    lexicons = {lang: NamingLexicon(lang) for lang in LANGUAGES}
    return [
        row
        for source, examples in sets.items()
        for example in examples
        if example.lang in lexicons
        for row in _rows_of(source, example, lexicons[example.lang], linker)
    ]


def answered_rows(lessons: Sequence[Lesson]) -> list[CountedText]:
    """A row for what the teacher made of each post as a whole."""
    lexicon = NamingLexicon("en")
    return [
        _row("teacher", "en", read(lesson.text, [Link("", "name", lesson.names)], lexicon)[0], question.sentiment)
        for lesson in lessons
        for question in lesson.questions
        if not question.spans and question.sentiment
    ]


def headline_rows(source: str, lessons: Sequence[Lesson]) -> list[CountedText]:
    """A row for each headline that is news or opinion of one company. Filler is never asked for its sentiment."""
    lexicons = {lang: NamingLexicon(lang) for lang in LANGUAGES}
    rows = []
    for lesson in lessons:
        counted = [each for each in lesson.questions if each.importance and each.importance[0] < 0.5]
        if len(counted) == 1 and counted[0].sentiment:
            marks, _ = read(lesson.text, [Link("", "name", lesson.names)], lexicons[lesson.lang])
            rows.append(_row(source, lesson.lang, marks, counted[0].sentiment))
    return rows


def _row(source: str, lang: str, terms: list[Mark], chances: Chances) -> CountedText:
    return CountedText(source, lang, Counter(name for _, _, names in terms for name in names), len(terms), chances)


def _rows_of(source: str, example: Example, lexicon: NamingLexicon, linker: Linker) -> Iterator[CountedText]:
    """One row for the text's label or, failing a common one, one for each company that has words of its own."""
    text = example.text
    targets = target_links(example)
    links: list[Link] = [*targets, *linker.link(text)]
    marks, landmarks = read(text, links, lexicon)
    found = clauses(marks, landmarks)

    if example.label and len(set(example.targets.values())) < 2:
        yield _row(source, lexicon.lang, marks, chances_of(example.label))
    elif found:
        for link, indexes in zip(targets, owned(found, targets), strict=True):
            own = [found[index] for index in indexes if not found[index].mirrored and not found[index].is_bare()]
            if own:
                terms = [mark for clause in own for mark in marks[clause.start : clause.end]]
                yield _row(source, lexicon.lang, terms, chances_of(example.targets[link.company]))
