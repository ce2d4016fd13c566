"""What is known of a doubtful name before its text is read: how headlines have used it, and its word's grammar."""

import functools
from math import log, log1p
from typing import NamedTuple

from tickerstorm.companies import legal_names
from tickerstorm.companies.company import DATA, keyed_rows

_WORD_ZIPF = 2.5
_MAX_USES = 300
_MIN_USES_PER_CONFIRMED = 100


class Uses(NamedTuple):
    commonness: float
    """In English, on the Zipf scale."""
    lower: float = 0
    capital: float = 0
    confirmed: float = 0
    """How many of its uses with a capital come with a sign of the company, such as its ticker."""


@functools.lru_cache(maxsize=4096)
def uses(name: str) -> Uses:
    """`name` is folded, with `_` between its words. A user's own name has no counts."""
    row = keyed_rows(DATA / "name_uses.tsv").get(name)
    return Uses(*map(float, row.split("\t"))) if row else Uses(legal_names.in_word_list(name))


def is_nearly_always_a_word(name: str) -> bool:
    _, lower, capital, confirmed = uses(name)
    return lower + capital > _MIN_USES_PER_CONFIRMED * (confirmed + 1)


@functools.lru_cache(maxsize=4096)
def features(name: str) -> dict[str, float]:
    zipf, lower, capital, confirmed = uses(name)
    return {
        "commonness of a phrase" if "_" in name else "commonness": max(zipf - _WORD_ZIPF, 0.0),
        "uses in lower case": log1p(min(lower, _MAX_USES)) / 2,
        "confirmed uses": log((confirmed + 0.5) / (lower + capital + 3) * 6) / 2,
        "often confirmed": log1p(min(confirmed, _MAX_USES)) / 2,
    }


@functools.lru_cache(maxsize=4096)
def traits(name: str) -> list[str]:
    """How the word behaves in its other meaning, which grammar.py explains."""
    return keyed_rows(DATA / "name_traits.tsv").get(name, "").split()
