"""What a post alone says of its weight. Floods are weighed in `signals.timeline`, where a company's posts meet."""

import re
import string
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path

from tickerstorm.companies.cashtags import CASHTAG
from tickerstorm.records import Link

PROMOTION_WEIGHT = 0.1
MIN_AUDIENCE = 0.1

UNLISTED_COMPANIES = 2
"""A post may name this many companies at full weight, as news of a deal does. Past that it is a list."""

TELLING_LETTERS = 24
"""A text with this many letters is known by its words alone. In a shorter one, emoji and hashtags are the message."""

_LINKS_AND_HANDLES = re.compile(r"https?:\S*|www\.\S+|@\w+")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_DIGIT = re.compile(r"\d")
_INVITATION_LINKS = ("/t.me/", " t.me/", "chat.whatsapp.com/")
_TO_SPACES = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))


def _read_promotions() -> dict[bytes, list[bytes]]:
    """The phrases by their longest word, which few posts have, and with a space at each end."""
    phrases = defaultdict(list)
    for line in Path(__file__).with_name("promotions.txt").read_bytes().splitlines():
        if line and not line.startswith(b"#"):
            phrases[max(line.split(), key=len)].append(b" %s " % line)
    return dict(phrases)


_PROMOTIONS = _read_promotions()
_PROMOTION_WORDS = frozenset(_PROMOTIONS)


def fingerprint(text: str) -> str:
    """The same for texts that differ only in case, links, handles, numbers, codes, punctuation, hashtags or emoji."""
    words, trimmings = [], []
    for token in _LINKS_AND_HANDLES.sub(" ", _folded(text)).split():
        if token.isalpha():
            words.append(token)
        elif not ("/" in token and "." in token):
            bare = token.strip(string.punctuation)
            is_plain = bare.isalpha() or not bare
            if is_plain or not _DIGIT.search(bare):
                trimmings.append(bare)
                if token[0] != "#":
                    words.append(bare if is_plain else _NOT_LETTERS.sub("", bare))
    essence = "".join(words[1:] if words[:1] == ["rt"] else words)
    if len(essence) < TELLING_LETTERS:
        essence += "".join(trimmings)
    return blake2b(essence.encode(), digest_size=6).hexdigest()


def text_weight(text: str, links: Sequence[Link]) -> float:
    """1 for an ordinary post, and less for a list of cashtags or a promotion."""
    folded = _folded(text)
    listed = max(len(links), UNLISTED_COMPANIES)
    if folded.count("$") > listed:
        listed = max(listed, len(set(CASHTAG.findall(folded))))
    weight = (UNLISTED_COMPANIES / listed) ** 2
    return weight * PROMOTION_WEIGHT if _promotes(folded) else weight


def audience(followers: int | None, typical: int) -> float:
    """How much an account adds to a story by repeating it. Accounts with no followers cost a promoter nothing."""
    return 1.0 if followers is None else min(1.0, max(MIN_AUDIENCE, followers / typical))


def _folded(text: str) -> str:
    """In lower case, and with the bold and wide letters that spam favours made plain."""
    return unicodedata.normalize("NFKC", text).lower()


def _promotes(folded: str) -> bool:
    words = folded.encode().translate(_TO_SPACES).split() if folded.isascii() else _words(folded)
    if telling := _PROMOTION_WORDS.intersection(words):
        spaced = b" %s " % b" ".join(words)
        for word in telling:
            if any(map(spaced.__contains__, _PROMOTIONS[word])):
                return True
    return "/" in folded and any(map(folded.__contains__, _INVITATION_LINKS))


def _words(folded: str) -> list[bytes]:
    return _NOT_LETTERS.sub(" ", folded).encode().split()
