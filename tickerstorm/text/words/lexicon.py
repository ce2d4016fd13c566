"""The tables of one language, and what they say of each term."""

import re
from collections.abc import Iterator
from pathlib import Path
from sys import intern
from typing import Any, NamedTuple

from tickerstorm.errors import TickerstormError
from tickerstorm.languages import FOLDER
from tickerstorm.text.comparisons import cues
from tickerstorm.text.words.tokens import COMPANY, shape, terms

Weight = Any
"""A complex number, so that one addition sums both parts: the value is real, and the force imaginary.

The value says which way a term leans. The force says how far a text that holds it is an opinion at all. Training
puts tuples of feature names in their place, and so learns from exactly what the reader sees.
"""

COLUMNS = ("term", "value", "force", "negated value", "negated force")
BASE = "<post>"
"""The row whose force every text starts with. In a pair, it stands for the start of the text."""

SHAPING = ("stop", "contrast", "comma", "pause", "and", "acts", "outdoes", "negator", "cause")
CUE = "?"
MIN_PART = 5
_CACHED_CHUNKS = 60_000
_SHORT_CHUNK = 5
_MAX_WORD = 40
_PHRASE_VALUE = 0.25
_TABLE = re.compile(r"(?:(?:[^\t\n ]++(?:\t-?\d++(?:\.\d++)?){4}|[^\t\n ]++ [^\t\n ]++(?:\t-?\d++(?:\.\d++)?){2})\n)*+")


class TermEntry(NamedTuple):
    term: str
    plain: Weight
    negated: Weight
    pairs: Any
    """For each term that may come next, the pair's weight and whether to show the two as one phrase."""
    role: str | None
    """`company`, one of SHAPING, or a class in brackets. A cue for a comparison has CUE before that."""


class Lexicon(dict[str, tuple[tuple[Any, ...], ...]]):
    """Maps a run of non-spaces to its terms: an entry's fields, then the start and end. It fills as it is asked."""

    def __init__(self, lang: str) -> None:
        self.lang = lang
        self.roles = roles_of(lang)
        self._cues = {term for cue in cues(lang) for spelt in (cue, cue + ".") for term, _, _ in terms(spelt)[:1]}
        self._rows: dict[str, str] = {}
        """Each term's cells, left as text until the term is met, which halves the time to load."""
        self.pairs: Any = {}
        self.base_force = 0.0
        self._entries: dict[str, TermEntry] = {}
        self._link: tuple[tuple[Any, ...], ...] = ()

    def __missing__(self, chunk: str) -> tuple[tuple[Any, ...], ...]:
        if chunk.startswith(("http://", "https://")) and chunk.isprintable():
            # Links never repeat, and are too common to cut up one by one.
            self._link = self._link or ((*self.entry("<link>"), 0, len("http")),)
            return self._link
        if (alike := shape(chunk)) != chunk:
            # A long number or a handle seldom comes again, and would only crowd out the words.
            return self.kept(chunk, self[alike]) if len(chunk) <= _SHORT_CHUNK else self[alike]
        entries = self._entries
        found = []
        for term, start, end in terms(chunk):
            if term not in entries:
                if len(entries) >= _CACHED_CHUNKS:
                    entries.clear()
                entries[term] = self.entry(term)
            found.append((*entries[term], start, end))
        return self.kept(chunk, tuple(found))

    def kept(self, chunk: str, found: tuple[tuple[Any, ...], ...]) -> tuple[tuple[Any, ...], ...]:
        if len(chunk) <= _MAX_WORD:
            if len(self) >= _CACHED_CHUNKS:
                self.clear()
            self[chunk] = found
        return found

    def entry(self, term: str) -> TermEntry:
        plain, negated = _weights(self._rows[term]) if term in self._rows else self._guessed(term)
        return TermEntry(intern(term), plain, negated, self.pairs.get(term), self.role(term))

    def role(self, term: str) -> str | None:
        role = self.roles.get(term)
        if role is None and self.lang == "nl":
            # The last part of a Dutch compound says what it is: a "nettoverlies" is a "verlies".
            role = next((role for tail in tails(term) if (role := self.roles.get(tail, "")).startswith("[")), None)
        return CUE + (role or "") if term in self._cues else role

    def _guessed(self, term: str) -> tuple[Weight, Weight]:
        """An unknown word takes most of the weight of a known word that it inflects or, in Dutch, is made of."""
        if len(term) <= MIN_PART:
            return 0j, 0j
        parts = [next(filter(None, map(self._rows.get, heads(term, self.lang))), None)]
        if self.lang == "nl":
            parts.append(next(filter(None, map(self._rows.get, tails(term))), None))
        found = [_weights(part) for part in parts if part]
        return (0.6 * sum(part[0] for part in found), 0.6 * sum(part[1] for part in found)) if found else (0j, 0j)

    def load(self, path: Path) -> "Lexicon":
        try:
            table = path.read_text(encoding="utf-8-sig").rstrip().partition("\n")[2]
            if not _TABLE.fullmatch(table + "\n"):
                raise ValueError
            for line in table.split("\n"):
                term, _, cells = line.partition("\t")
                if " " not in term:
                    self._rows[term] = cells
                else:
                    first, second = term.split(" ")
                    value, force = cells.split("\t")
                    weight = complex(float(value), float(force))
                    is_phrase = abs(weight.real) >= _PHRASE_VALUE and self._in_phrase(first) and self._in_phrase(second)
                    self.pairs.setdefault(first, {})[intern(second)] = (weight, is_phrase)
            self.base_force = _weights(self._rows[BASE])[0].imag
        except OSError as error:
            raise TickerstormError(f"Cannot read the words table {path}: {error.strerror}.") from None
        except (ValueError, LookupError):
            raise TickerstormError(f"{path} is not a words table; `python -m training.words` writes one.") from None
        return self

    def _in_phrase(self, term: str) -> bool:
        role = self.roles.get(term)
        return term not in (BASE, "<link>") and (role is None or role in ("negator", "cause") or role[0] == "[")


def _weights(cells: str) -> tuple[complex, complex]:
    value, force, negated_value, negated_force = cells.split("\t")
    return complex(float(value), float(force)), complex(float(negated_value), float(negated_force))


def heads(word: str, lang: str) -> Iterator[str]:
    """The word's beginnings, longest first. Outside Dutch, no more than an ending is cut off."""
    shortest = MIN_PART if lang == "nl" else max(MIN_PART, len(word) - 3)
    return (word[:length] for length in range(min(len(word) - 1, _MAX_WORD), shortest - 1, -1))


def tails(word: str) -> Iterator[str]:
    return (word[-length:] for length in range(min(len(word) - 3, _MAX_WORD), MIN_PART - 1, -1))


def class_files(lang: str) -> list[Path]:
    return [Path(__file__).with_name("classes.tsv"), FOLDER / lang / "word_classes.tsv"]


def roles_of(lang: str) -> dict[str, str]:
    roles = {COMPANY: "company"}
    for line in (line for path in class_files(lang) for line in path.read_text(encoding="utf-8").splitlines()):
        if not line.startswith("#"):
            name, members = line.split("\t")
            roles |= dict.fromkeys(members.split(), name if name in SHAPING else f"[{name}]")
    return roles
