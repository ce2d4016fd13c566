"""The words by which a post is found.

The index holds 16 bits of a hash of each, in no order. Those do not spell out a text, and they only name candidates:
a search then looks at the text itself, so it cannot find one that has expired or been deleted.
"""

import re
import string
import struct
import unicodedata
from collections.abc import Iterable
from zlib import crc32

HASHED_BYTES = 7
"""Only this much of a word is hashed, so that a long word is found by its start."""

_ACCENTS = re.compile("[\u0300-\u036f]")
_FOREIGN_MARKS = re.compile(r"[^\w\x00-\x7f]")
_MARKS = bytes(code for code in range(128) if chr(code) not in f"{string.ascii_letters}{string.digits}_")
_MARKS_TO_SPACES = bytes.maketrans(_MARKS, b" " * len(_MARKS))
_MAX_HASHES = 0xFFFF


def folded(text: str) -> str:
    """In lower case and without accents."""
    return text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", text.casefold()))


def words_in(text: str) -> list[bytes]:
    """The runs of letters and digits, folded."""
    text = text.lower() if text.isascii() else _FOREIGN_MARKS.sub(" ", folded(text))
    return text.encode().translate(_MARKS_TO_SPACES).split()


def hashes_of(words: Iterable[bytes]) -> list[int]:
    return sorted({crc32(word[:HASHED_BYTES]) & 0xFFFF for word in words})


def word_hashes(text: str, author: str | None) -> bytes:
    """What the index holds of a post's text and author."""
    hashes = hashes_of(words_in(f"{text} {author}" if author else text))[:_MAX_HASHES]
    return struct.pack(f"<{len(hashes)}H", *hashes)
