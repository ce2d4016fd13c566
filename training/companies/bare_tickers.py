"""How common each ticker is as a word, and how much traders talk of it."""

import math
import tomllib
from collections import Counter

from tickerstorm.companies.bare_tickers import MAX_LETTERS, MIN_LETTERS, NEVER
from tickerstorm.companies.cashtags import CASHTAG
from tickerstorm.companies.company import Company
from training.companies import posts
from training.companies.everyday import commonness
from training.companies.tables import HERE

COLUMNS = ("ticker", "commonness", "popularity")

_AMBIGUOUS_ZIPF = 5.0
_POSTS_FOR_MOST = 200
_MAX_FROM_POSTS = 0.6


def rows(companies: list[Company]) -> list[tuple[str, str, str]]:
    lists = tomllib.loads((HERE / "bare_tickers.toml").read_text(encoding="utf-8"))
    never, popular, ambiguous = (set(lists[name].split()) for name in ("never", "popular", "ambiguous"))
    uses = Counter(tag[1:] for text in posts.real() for tag in set(CASHTAG.findall(text)))
    found = []
    for company in companies:
        for tag in company.cashtags:
            if MIN_LETTERS <= len(tag) <= MAX_LETTERS and tag.isalpha():
                counted = _MAX_FROM_POSTS * min(math.log1p(uses[tag]) / math.log1p(_POSTS_FOR_MOST), 1.0)
                zipf = NEVER if tag in never else max(commonness(tag.lower()), _AMBIGUOUS_ZIPF * (tag in ambiguous))
                found.append((tag, f"{zipf:.1f}", f"{1.0 if tag in popular else counted:.2g}"))
    return sorted(found)
