"""Cuts a text into the encoder's pieces, remembering which word each came from. Training uses the same code."""

import html
import re
import unicodedata
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from tickerstorm.companies.cashtags import CASHTAG
from tickerstorm.text.comparisons import VERDICT_OF, phrase_for, with_verdicts
from tickerstorm.text.spans import Span

START, PAD, END, UNKNOWN, COMPANY = range(5)
"""Every name and cashtag is read as the one piece COMPANY, so that no company has a reputation in the weights."""

SPACE = "▁"
MAX_WORD = 40
MAX_LIST = 3

_UNITS = re.compile(
    rf"""(?P<skip>https?://\S*|\bhttps?\b:?|\bwww\.\S+|^RT\ @\w+:?|[\ufe0e\ufe0f\u200b-\u200f\U0001f3fb-\U0001f3ff])
      | (?P<cashtag>{CASHTAG.pattern})
      | (?P<handle>(?<!\w)@\w+)
      | (?P<hashtag>(?<![\w&])\#[^\W\d]\w*)
      | &(?:amp;)*(?:amp|lt|gt|quot|apos|nbsp|\#\d{{1,6}});
      | (?<!\w)[:;]-?[()DP](?!\w)
      | (?:(?<![\w%])[-+−])?[$€£]?\d+(?:[.,]\d+)*%?
      | [^\W\d_][^\W_]*(?:(?:['’]|&(?:amp;)?(?:\#39|\#x27|apos);|(?<=\w)[\u0300-\u036f])[^\W\d_]*)*
      | (?P<sign>\S)(?P=sign)*
    """,
    re.VERBOSE,
)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
_STRETCH = re.compile(r"(\D)\1{3,}")
_DECIMALS = re.compile(r"(?<=[1-9])[.,]\d+|(?<=\d0)[.,]\d+")
_PLAIN = str.maketrans("’‘“”−–—", "''\"\"---")


class Piece(NamedTuple):
    id: int
    start: int
    end: int
    """The offsets of the whole word, or of the run of names, that the piece is part of."""


def units(text: str, names: Iterable[Span]) -> Iterator[tuple[str | None, int, int]]:
    """Each word, number or sign as the encoder should see it, with its offsets. A company is None."""
    at = 0
    for start, end in [*sorted(names), (len(text), len(text))]:
        start -= start > at and text[start - 1] in "$#@"
        for found in _UNITS.finditer(text, at, max(at, start)):
            kind, word = found.lastgroup, found.group()
            if kind == "cashtag":
                yield None, *found.span()
            elif kind == "handle":
                yield " @", *found.span()
            elif kind == "hashtag":
                yield " " + _HUMP.sub(" ", word[1:]), *found.span()
            elif kind != "skip":
                joined = found.start() > 0 and not text[found.start() - 1].isspace() and not word[0].isalpha()
                elided = found.start() > 1 and text[found.start() - 1] in "'’-" and text[found.start() - 2].isalpha()
                yield word if joined or elided else " " + word, *found.span()
        if end > max(at, start):
            yield None, max(at, start), end
            at = end


def spelling(unit: str) -> str:
    """A unit in the vocabulary's spelling: unescaped, lower case, and with no letter or sign over three times."""
    plain = unicodedata.normalize("NFKC", html.unescape(html.unescape(unit[:MAX_WORD])))
    plain = _STRETCH.sub(r"\1\1\1", plain.lower().translate(_PLAIN))
    # The digits after a number's first group cost pieces and say nothing.
    plain = _DECIMALS.sub("", plain)
    # An emoji is the same piece with or without a space before it.
    return (plain.lstrip() if plain[-1:] >= "\u2190" else plain).replace(" ", SPACE)


class PieceTable(ABC):
    """The pieces that an encoder knows."""

    def __init__(self) -> None:
        self._ids = lru_cache(maxsize=50_000)(lambda unit: self.split(spelling(unit)))

    @abstractmethod
    def split(self, spelt: str) -> tuple[int, ...]:
        """The pieces that make up a unit, given in the vocabulary's spelling."""

    def cut(self, text: str, lang: str, names: Iterable[Span]) -> list[Piece]:
        """The text's pieces, without links, and with a verdict in place of each comparison of amounts.

        The middle of a list of companies shares one piece.
        """
        pieces: list[Piece] = []
        run = 0
        for unit, start, end in units(with_verdicts(text, lang), names):
            run = run + 1 if unit is None else 0
            if unit is not None:
                said = [" " + word for word in phrase_for(unit[-1], lang)] if unit[-1] in VERDICT_OF else [unit]
                pieces += [Piece(number, start, end) for word in said for number in self._ids(word[:MAX_WORD])]
                continue
            if run > MAX_LIST:
                last = pieces.pop()
                pieces[-1] = pieces[-1]._replace(end=last.end)
            pieces.append(Piece(COMPANY, start, end))
        return pieces


def framed(pieces: Sequence[Piece], from_outlet: bool) -> tuple[int, ...]:
    """The encoder's input. An outlet's item ends twice, since it is judged by its effect and a post by its tone."""
    return START, *[piece.id for piece in pieces], *(END,) * (1 + from_outlet)


def places(pieces: Sequence[Piece], spans: Sequence[Span]) -> list[int]:
    """The positions of the pieces that stand for companies and lie on any of the spans."""
    companies = [position for position, piece in enumerate(pieces) if piece.id == COMPANY]
    ends = [pieces[position].end for position in companies]
    found = set()
    for start, end in spans:
        index = bisect_right(ends, start)
        while index < len(companies) and pieces[companies[index]].start < end:
            found.add(companies[index])
            index += 1
    return sorted(found)
