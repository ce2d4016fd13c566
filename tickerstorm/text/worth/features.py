"""What the linear reader sees of one company in a text: the words and pairs of its clause, and its part in it."""

import re
import string
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tickerstorm.companies.cashtags import CASHTAG
from tickerstorm.languages import files_named
from tickerstorm.records import Link
from tickerstorm.text.spans import Span

Feature = str | tuple[str, str]

OWN, OTHER, START = "_own", "_other", "_start"
"""Stand for the company asked about, for any other, and for the start of a clause. No name has a weight of its own."""

MAX_CHARS, CHARS_BEFORE = 400, 60
"""Of a longer text, the passage around the company's first mention is read."""

NEAR_WORDS = 3
STEM_CHARS, TAIL_CHARS = 6, 7
LARGE_MOVE_PERCENT = 5

_EDGES = frozenset(
    word for path in files_named("clause_edges.txt").values() for word in path.read_text(encoding="utf-8").split()
)
_COMPANIES = frozenset((OWN, OTHER))
_TAG = "_tag"
_MARK = "\x01"
"""Becomes the underscore that begins a stand-in, once the text's own underscores are gone."""
_LINKS_AND_HANDLES = re.compile(r"https?:\S*|@\w+:?|&\w+;")
_PERCENTS = re.compile(r"(?<![\d.,])(\d{1,9})(?:[.,]\d+)? ?%")
_SYMBOLS = re.compile(r"[^\w\x00-\x7f]")
_BLANKED = "".join(mark for mark in string.punctuation if mark not in "$?:;")
_PLAIN = bytes.maketrans(f"{_BLANKED}123456789{_MARK}".encode(), f"{' ' * len(_BLANKED)}000000000_".encode())


def features(text: str, links: Sequence[Link], own: Sequence[Span]) -> tuple[set[str], set[tuple[str, str]], str]:
    """The words, the pairs, and the part that the company at the spans `own` plays."""
    words = _words(_masked(text, links, own))
    part = "<unnamed>"
    if OWN in words:
        words, part = _clause(words) if OTHER in words else (words, "<alone>")
    if _TAG in words:
        words = [word for word in words if word != _TAG]
    pairs = [*pairwise([START, *words])]
    if OWN in words:
        at = words.index(OWN)
        pairs += [(word, "_before") for word in words[max(0, at - NEAR_WORDS) : at]]
        pairs += [("_after", word) for word in words[at + 1 : at + 1 + NEAR_WORDS]]
    return {*words}, {*pairs}, part


def stems(word: str) -> tuple[str, ...]:
    """What a long word shares with its inflections and, in Dutch, with other compounds."""
    return (f"{word[:STEM_CHARS]}-", f"-{word[-TAIL_CHARS:]}") if len(word) >= STEM_CHARS else ()


def _masked(text: str, links: Sequence[Link], own: Sequence[Span]) -> str:
    at = max(0, own[0][0] - CHARS_BEFORE) if own and len(text) > MAX_CHARS else 0
    stop = at + MAX_CHARS
    parts: list[str] = []
    if _MARK in text:
        text = text.replace(_MARK, " ")
    for span in links[0].spans if len(links) == 1 else sorted(span for link in links for span in link.spans):
        start, end = span
        if at <= start < stop:
            parts += text[at:start], " \x01tag" * (text[start] == "$"), " \x01own " if span in own else " \x01other "
            at = end
    parts.append(text[at:stop])
    return "".join(parts)


def _words(text: str) -> list[str]:
    """In lower case, with every digit as 0, so that all amounts of a size are one word."""
    text = text.lower()
    if not text.isascii():
        text = _SYMBOLS.sub(" ", text.replace("€", "$").replace("£", "$"))
    if "/" in text or "@" in text or "&" in text:
        text = _LINKS_AND_HANDLES.sub(" ", text)
    if "$" in text:
        text = CASHTAG.sub(" \x01tag \x01other ", text)
    if "%" in text:
        text = _PERCENTS.sub(_size_of_move, text)
    text = text.replace(";", " ; ").replace(", ", " ; ").replace(". ", " ; ").replace("\n", " ; ")
    text = text.replace("?", " ? ").replace(":", " : ")
    return text.encode(errors="replace").translate(_PLAIN).decode().split()


def _size_of_move(percent: re.Match[str]) -> str:
    return " \x01large " if int(percent[1]) >= LARGE_MOVE_PERCENT else " \x01small "


def _clause(words: list[str]) -> tuple[list[str], str]:
    """The first clause that names the company, in a text that names others too, and the company's part in it."""
    start, end = 0, len(words)
    while start < end and words[start] == _TAG:
        start += 2
    if start == 2 and _COMPANIES.isdisjoint(words[2:3]):
        start = 0
    while end - 2 >= start and words[end - 2] == _TAG:
        end -= 2
    if OWN not in words[start:end] and (OTHER in words[start:end] or OWN not in words[:start]):
        # Cashtags around a sentence are its subject only if it has none of its own.
        return words, "<tagged>" if OTHER in words[start:end] or start else "<tagged-last>"
    if OWN in words[start:end]:
        words = words[start:end] if OTHER not in words[:start] or OWN not in words[:start] else words[start - 2 : end]
    words = next(clause for clause in _clauses(words) if OWN in clause)
    before = [word for word in words[: words.index(OWN)] if word != _TAG]
    if OTHER not in before:
        return words, "<first>" if OTHER in words else "<alone>"
    between = before[before.index(OTHER) :]
    return words, "<listed>" if all(word == OTHER or word in _EDGES for word in between) else "<later>"


def _clauses(words: list[str]) -> Iterator[list[str]]:
    """Cuts between two companies at the last edge, if the first of them has words of its own after it."""
    start = edge = 0
    said = -1
    for index, word in enumerate(words):
        if word in _COMPANIES:
            if edge and len(words) - edge > 2:
                yield words[start:edge]
                start = edge + 1
            edge = said = 0
        elif word in _EDGES:
            edge = index if said > 0 else edge
        elif said >= 0 and word != _TAG:
            said += 1
    yield words[start:]
