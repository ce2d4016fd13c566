"""What the classifier sees of a post: its words, its pairs of words, and its shape."""

import re
import string
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from tickerstorm.companies.cashtags import CASHTAG
from tickerstorm.records import Link

MAX_CHARS = 600
"""The start of a long post tells its kind."""

SHORT_WORDS = 6

BRANDS = frozenset(Path(__file__).with_name("brands.txt").read_text(encoding="utf-8").partition("\n")[2].split())

Feature = str | tuple[str, str]

_MARK = "\x01"
"""Becomes the underscore that begins a stand-in, once the text's own underscores are gone."""
_STAND_INS = {name: f" {_MARK}{name} " for name in ("cashtag", "name", "product", "handle", "link")}

# A link leaves its site's name, unless that is X's t.co, which says nothing. Bluesky shows links with no scheme.
_SCHEMES = re.compile(r"https?://(?:www\.|t(?=\.co/))?")
_PATHS = re.compile(r"\.[a-z]{2,4}/\S*")
_HANDLES = re.compile(r"@[\w.]+")
_SYMBOLS = re.compile(r"[^\w\x00-\x7f]")
_BLANKED = "".join(mark for mark in string.punctuation if mark not in "#$%@?!:|")
_PLAIN = bytes.maketrans(f"{_BLANKED}123456789{_MARK}".encode(), f"{' ' * len(_BLANKED)}000000000_".encode())


def features(text: str, links: Sequence[Link]) -> tuple[list[Feature], str]:
    """The words and pairs, and the shape: how the post names a company, and whether it is short."""
    names: list[str] = []
    # A source that tags a post with a company does what a cashtag does.
    via = "cashtag" if links else "nobody"
    text = text[:MAX_CHARS].replace(_MARK, " ")
    if named := [link for link in links if link.spans and not text.startswith("$", link.spans[0][0])]:
        text, names = _masked(text, named)
        via = _via(named)
    words = _words(text)
    singles = {*words, *names}
    if "_cashtag" in singles:
        via = "cashtag"
    return [*singles, *pairwise(words)], f"<{via}-short>" if len(words) <= SHORT_WORDS else f"<{via}-long>"


def _via(links: Sequence[Link]) -> str:
    if any(link.via == "cashtag" for link in links):
        return "cashtag"
    by_name = {link.company for link in links if link.via != "product"}
    return "product" if not by_name else "brand" if by_name <= BRANDS else "name"


def _masked(text: str, links: Sequence[Link]) -> tuple[str, list[str]]:
    """The text with stand-ins for its companies, so that a lesson holds for all of them, and the words taken out."""
    names: list[str] = []
    for start, end, via in sorted([(*span, link.via) for link in links for span in link.spans], reverse=True):
        if name := text[start:end].lower():
            if via != "cashtag":
                names += name.lstrip("@").split()
            is_handle = "@" in text[max(0, start - 1) : start + 1]
            text = f"{text[:start]}{_STAND_INS['handle' if is_handle else via]}{text[end:]}"
    return text, names


def _words(text: str) -> list[str]:
    """In lower case, with every digit as 0, so that all prices of a size are one word."""
    if not text.isascii():
        text = _SYMBOLS.sub(_spaced, unicodedata.normalize("NFKC", text).replace("’", "'").replace("\ufe0f", ""))
    text = text.lower()
    if "/" in text:
        text = _PATHS.sub(_STAND_INS["link"], _SCHEMES.sub(" ", text))
    if "$" in text:
        text = CASHTAG.sub(_STAND_INS["cashtag"], text)
    if "@" in text:
        text = _HANDLES.sub(" @ ", text)
    text = text.replace("&amp;", " ").replace("#", " # ").replace("?", " ? ").replace("!", " ! ").replace(":", " : ")
    return text.encode(errors="replace").translate(_PLAIN).decode().split()


def _spaced(symbol: re.Match[str]) -> str:
    return f" {symbol[0]} "
