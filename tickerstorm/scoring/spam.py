"""What a post's own text says of its weight. Floods are weighed in `signals.crowds`, where the day's posts meet."""

import re
import string
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path

from tickerstorm.records import Link

PROMOTION_WEIGHT = 0.1

_LINKS_AND_HANDLES = re.compile(r"https?:\S*|www\.\S+|@\w+")
_FILLER = (string.digits + string.punctuation + string.whitespace).encode()
_CASHTAG = re.compile(r"\$[a-z]+")
_PROMOTION = re.compile(
    "|".join(map(re.escape, Path(__file__).with_name("promotions.txt").read_text(encoding="utf-8").splitlines()))
)


def fingerprint(text: str) -> str:
    """The same for texts that differ only in case, links, handles, digits, punctuation or spacing."""
    essence = _LINKS_AND_HANDLES.sub("", text.lower()).encode().translate(None, _FILLER)
    return blake2b(essence, digest_size=6).hexdigest()


def text_weight(text: str, links: Sequence[Link]) -> float:
    """1 for an ordinary post, and less for a list of cashtags or a promotion."""
    lowered = text.lower()
    listed = max(len(links), len(set(_CASHTAG.findall(lowered))))
    weight = 1.0 if listed <= 2 else 2 / listed**2
    return weight * PROMOTION_WEIGHT if _PROMOTION.search(lowered) else weight
