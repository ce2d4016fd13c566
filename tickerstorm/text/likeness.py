"""Tells whether two texts are near-copies, from a small sketch of each.

A sketch holds eight MinHash bands, by which likely copies are looked up, and a hash of each word, by which they are
checked.
"""

import re
import struct
import unicodedata
from collections.abc import Iterable
from zlib import crc32

from rensa import RMinHash

from tickerstorm.companies.cues import everyday_words
from tickerstorm.companies.folding import fold

ALIKE = 0.6
"""Near-copies share this much of all the words that either has."""

MIN_WORDS = 3
MAX_WORDS = 60

BANDS = 8
_bands = struct.Struct(f"<{BANDS}I")

_NOT_PROSE = re.compile(r"https?:\S*|www\.\S+|[@$]\w+")
_FALL = re.compile(r"[-−–](?<![\w%].)[$€£]?\d")


def shows_a_fall(text: str) -> bool:
    """Whether a figure has a minus sign. "+8%" and "-8%" are different news in the same words."""
    return _FALL.search(text) is not None


def sketch(text: str, falls: bool) -> bytes:
    """Empty for a text that is too short to be more than an exact copy. `falls` is from `shows_a_fall`."""
    plain = _NOT_PROSE.sub(" ", text if text.isascii() else unicodedata.normalize("NFKC", text))
    words = set(filter(str.isalpha, fold(plain).split()[:MAX_WORDS]))
    # A flood is varied with random letters, which are in no dictionary.
    known = words & everyday_words()
    if len(known) >= MIN_WORDS:
        words = known
    words.discard("rt")
    if len(words) < MIN_WORDS:
        return b""
    minhash = RMinHash(2 * BANDS, int(falls))
    minhash.update(list(words))
    least = minhash.digest()
    hashes = sorted([hashed & 0xFFFF for hashed in map(crc32, map(str.encode, words))])
    return _bands.pack(*map(int.__xor__, least[:BANDS], least[BANDS:])) + struct.pack(f"<{len(hashes)}H", *hashes)


def bands(sketch: bytes) -> tuple[int, ...]:
    """Near-copies very probably have one of these in common."""
    return _bands.unpack_from(sketch) if sketch else ()


def likenesses(sketch: bytes, others: Iterable[bytes]) -> list[float]:
    """For each of the others, the share of the two texts' words that both have."""
    words = memoryview(sketch)[_bands.size :].cast("H")
    own, found = set(words), []
    for other in others:
        theirs = memoryview(other)[_bands.size :].cast("H")
        shared = len(own.intersection(theirs))
        found.append(shared / (len(words) + len(theirs) - shared))
    return found
