"""A user's own word values, which overrule whichever model is in use."""

import hashlib
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from pathlib import Path

from tickerstorm.errors import TickerstormError
from tickerstorm.parsing.lines import numbered_lines
from tickerstorm.parsing.tables import find_header, read_table
from tickerstorm.parsing.values import parse_number
from tickerstorm.records import Link, Opinion
from tickerstorm.text.opinion import Share, shared_out
from tickerstorm.text.sentiment_model import SentimentModel
from tickerstorm.text.words.lexicon import Lexicon
from tickerstorm.text.words.model import LANGUAGES
from tickerstorm.text.words.reader import Mark, read
from tickerstorm.text.words.scope import clauses, owned
from tickerstorm.text.words.tokens import COMPANY, folded, terms

COLUMNS = {"word": ("term", "phrase", "words", "text"), "value": ("score", "sentiment", "weight", "polarity")}
MAX_VALUE = 5
MAX_PHRASE_TERMS = 8

NEGATED = -0.5
OTHERS = 0.5
"""What a user's word is multiplied by after a negation, and the model's own words beside it."""

_PLAIN_LINE = re.compile(r"(.*?[^\s,;|=])(?:\s*[\t,;|=]|\s)\s*\"?([+−-]?(?:\d+[.,]?\d*|\.\d+))\"?[\s,;]*")

Phrase = tuple[str, ...]


def read_user_words(path: str) -> dict[Phrase, float]:
    """Each word or phrase with its value, from -1 to 1. A list on a wider scale is divided by its largest value."""
    values = {}
    for line, word, written in _entries(path):
        try:
            value = parse_number(written)
        except ValueError as error:
            raise TickerstormError(f"{path}, line {line}: {error}.") from None
        if abs(value) > MAX_VALUE:
            raise TickerstormError(f"{path}, line {line}: {written} is too large; use a value from -1 to 1.")
        phrase = _phrase(word)
        if not 0 < len(phrase) <= MAX_PHRASE_TERMS:
            raise TickerstormError(f"{path}, line {line}: give a word, or a phrase of up to {MAX_PHRASE_TERMS} words.")
        values[phrase] = value
    largest = max([1.0, *map(abs, values.values())])
    return {phrase: value / largest for phrase, value in values.items()}


def _entries(path: str) -> Iterator[tuple[int, str, str]]:
    """The rows of a table with a header, or else of a plain list."""
    try:
        with Path(path).expanduser().open(encoding="utf-8-sig", newline="") as stream:
            lines = list(numbered_lines(stream))
    except OSError as error:
        raise TickerstormError(f"Cannot read the words file {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise TickerstormError(f"The words file {path} is not UTF-8 text; save it as UTF-8.") from None
    if find_header(lines, COLUMNS, list(COLUMNS)):
        yield from (
            (row.line, row.cells["word"], row.cells["value"]) for row in read_table(path, COLUMNS, list(COLUMNS))
        )
        return
    for number, text in lines:
        line = " ".join((text or "?").split())[:300].strip(",; ")
        if match := _PLAIN_LINE.fullmatch(line):
            if not line.startswith("# "):
                yield number, match[1], match[2]
        elif line and not line.startswith("#"):
            raise TickerstormError(f"{path}, line {number}: write a word and its value, such as `rug pull, -0.8`.")


def _phrase(text: str) -> Phrase:
    return tuple(_term(term, chunk[start:end]) for chunk in text.split() for term, start, end in terms(chunk))


def _term(term: str, written: str) -> str:
    """A user who lists `10x` means that number, where the tables mean any."""
    return folded(written) if term[0] == "<" and term not in (COMPANY, "<link>") else term


class _Spelling(Lexicon):
    """Marks each term with its own spelling, and whether it is negated, in place of a weight."""

    def __missing__(self, chunk: str) -> tuple[tuple[object, ...], ...]:
        found = []
        for term, start, end in terms(chunk):
            spelling = _term(term, chunk[start:end])
            found.append((term, (spelling, 1.0), (spelling, NEGATED), None, self.role(term), start, end))
        return self.kept(chunk, tuple(found))


class WithUserWords:
    """Puts the user's values in place of a model's for the same words. A value of 0 silences a word."""

    def __init__(self, model: SentimentModel, path: str, band: float) -> None:
        self._model, self._band = model, band
        self._values = read_user_words(path)
        self._longest: dict[str, int] = {phrase[0]: len(phrase) for phrase in sorted(self._values, key=len)}
        self._spellings = {lang: _Spelling(lang) for lang in LANGUAGES}
        digest = hashlib.sha256(ascii((model.version, sorted(self._values.items()))).encode()).hexdigest()
        self.version = f"{model.version.partition('-')[0]}-{digest[:6]}"

    def about(self, text: str, lang: str, links: Sequence[Link]) -> list[Opinion]:
        opinions = self._model.about(text, lang, links)
        marks, landmarks = read(text, links, self._spellings.get(lang, self._spellings["en"]), compares=False)
        if not (matches := self._matches(marks)):
            return opinions
        found = clauses(marks, landmarks)
        indexes = list(matches)
        adjusted = []
        for opinion, own in zip(opinions, owned(found, links), strict=True):
            spans = [(found[each].start, found[each].end) for each in own if found and not found[each].mirrored]
            if not own or not found:
                spans = [(0, len(marks))]
            within = [indexes[bisect_left(indexes, start) : bisect_left(indexes, end)] for start, end in spans]
            shares = [matches[index] for index in sorted({index for each in within for index in each})]
            adjusted.append(self._adjusted(text, opinion, shares))
        return adjusted

    def overall(self, text: str, lang: str, links: Sequence[Link]) -> Opinion:
        marks, _ = read(text, links, self._spellings.get(lang, self._spellings["en"]), compares=False)
        return self._adjusted(text, self._model.overall(text, lang, links), list(self._matches(marks).values()))

    def _matches(self, marks: Sequence[Mark]) -> dict[int, Share]:
        """The longest of the user's phrases that starts at each term, by that term's index."""
        matches = {}
        free_from = 0
        for index, (at, _, (spelling, factor)) in enumerate(marks):
            if spelling in self._longest and index >= free_from:
                phrase = tuple(mark[2][0] for mark in marks[index : index + self._longest[spelling]])
                if length := next((n for n in range(len(phrase), 0, -1) if phrase[:n] in self._values), 0):
                    free_from = index + length
                    matches[index] = (at, marks[free_from - 1][1], factor * self._values[phrase[:length]])
        return matches

    def _adjusted(self, text: str, opinion: Opinion, own: Sequence[Share]) -> Opinion:
        if not own:
            return opinion
        taken = {at for start, end, _ in own for at in range(start, end)}
        factor = OTHERS if any(value for _, _, value in own) else 1.0
        others = [(word.at, word.at + len(word.word), factor * word.value) for word in opinion.words]
        shares = sorted([*own, *(share for share in others if taken.isdisjoint(range(*share[:2])))])
        return shared_out(text, shares, max(-1.0, min(1.0, sum(value for _, _, value in shares))), self._band)
