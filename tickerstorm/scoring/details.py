"""Finds the names and amounts in a headline, by which one happening is told from another in the same words."""

import re
from collections.abc import Iterable
from pathlib import Path
from zlib import crc32

from tickerstorm.companies.cues import everyday_words
from tickerstorm.companies.folding import fold
from tickerstorm.state.rows import Details

MAX_CHARS = 300
MAX_OF_A_SORT = 8
MIN_COUNT = 100
MIN_SUM = 100_000
"""Less money than this is a price."""

_SCALES = {"k": 1e3, "mil": 1e6, "m": 1e6, "b": 1e9, "milliard": 1e9, "miljard": 1e9, "md": 1e9, "mld": 1e9, "t": 1e12}
_AMOUNT = re.compile(
    r"(?P<before>[$€£] ?)?(?<![\w.,])(?P<whole>\d{1,3}(?:[,. \u00a0\u202f]\d{3})+(?!\d)|\d+)(?:[.,](?P<part>\d+))?"
    r"(?: ?(?P<scale>milliard|miljard|mld|md|mil(?=lion|joen)|b(?=illion|l?n\b|\b)|m(?=l?n\b|\b)|t(?=rillion)|k\b)\w*)?"
    r"(?P<after> ?(?:d['’e] ?)?(?:[$€£]|euro|dollar))?(?![\w%]|[.,]\d| ?(?:%|per ?cent|procent))",
    re.IGNORECASE,
)
_WORD = re.compile(r"\w+")
_SENTENCE_EDGES = ".:;!?|-–—‘“\"'("


def _read_brokers() -> dict[str, int]:
    lines = Path(__file__).with_name("brokers.txt").read_text(encoding="utf-8").splitlines()
    return {name: _hash(line.split(", ")[0]) for line in lines if line[0] != "#" for name in line.split(", ")}


def _hash(word: str) -> int:
    return crc32(word.encode()) & 0xFFFF


_BROKERS = _read_brokers()
_BROKER = re.compile(rf"\b(?:{'|'.join(_BROKERS)})\b")


def details(headline: str, own_spans: Iterable[tuple[int, int]], event: str | None) -> Details:
    """`own_spans` are the places that name the company itself, which every item about it has."""
    text = headline[:MAX_CHARS]
    for start, end in own_spans:
        text = text[:start] + "_" * len(text[start:end]) + text[end:]
    prices, sums, counts = list[float](), list[float](), list[float]()
    for found in _AMOUNT.finditer(text):
        digits = re.sub(r"\D", "", found["whole"])[:15]
        value = float(f"{digits}.{found['part'] or 0}") * _SCALES.get((found["scale"] or "").lower(), 1)
        if found["before"] or found["after"]:
            (sums if value >= MIN_SUM else prices).append(value)
        elif value >= MIN_COUNT and not re.fullmatch(r"(19|20)\d\d", found[0]):
            counts.append(value)
    brokers = [_BROKERS[name] for name in _BROKER.findall(fold(text))] if event == "analyst" else []
    sorts = _names(text), brokers, prices, sums, counts
    return Details(*[tuple(dict.fromkeys(sort))[:MAX_OF_A_SORT] for sort in sorts])  # type: ignore[arg-type]


def _names(text: str) -> list[int]:
    """Words with a capital. Where any word would have one, as in Title Case, only those that are in no dictionary."""
    words = [word for word in _WORD.finditer(text) if len(word[0]) > 2 and word[0][0].isalpha()]
    capitals = [word for word in words if not word[0].islower()]
    is_title, known = 3 * len(capitals) > 2 * len(words), everyday_words()
    found = []
    for word in capitals:
        plain = fold(word[0])
        opens = text[: word.start()].rstrip()[-1:] in _SENTENCE_EDGES
        # Abbreviations are mostly the words of the trade, such as CEO and FDA.
        if not word[0].isupper() and (not (is_title or opens) or {plain, plain.removesuffix("s")}.isdisjoint(known)):
            found.append(_hash(plain))
    return found
