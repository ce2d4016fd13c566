"""Which tickers are looked for without a dollar sign, and how often each is a word or a ticker."""

import functools
from typing import NamedTuple

from tickerstorm.companies import legal_names
from tickerstorm.companies.company import DATA, keyed_rows
from tickerstorm.companies.registry import Registry

NEVER = 9.0
"""The commonness of a ticker that is a word of grammar or a usual abbreviation, such as ALL or CEO."""

WORD_ZIPF = 3.3
"""From this commonness on, a ticker is a word too."""

MIN_LETTERS, MAX_LETTERS = 2, 5

_USAGE = DATA / "bare_tickers.tsv"


class Usage(NamedTuple):
    commonness: float
    """How often the letters are written for anything, on the Zipf scale."""
    popularity: float
    """How much traders talk of it, from 0 to 1."""


def is_candidate(written: str, registry: Registry) -> bool:
    shaped = written in registry.cashtags and MIN_LETTERS <= len(written) <= MAX_LETTERS and written.isalpha()
    return shaped and usage(written).commonness < NEVER


@functools.lru_cache(maxsize=4096)
def usage(ticker: str) -> Usage:
    """A ticker that the file lacks is one that the user added, and so cares about."""
    row = keyed_rows(_USAGE).get(ticker)
    return Usage(*map(float, row.split("\t"))) if row else Usage(legal_names.in_word_list(ticker.lower()), 1.0)
