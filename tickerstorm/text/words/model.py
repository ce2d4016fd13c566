"""Scores a text from the tables."""

import math
import re
from collections.abc import Sequence

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from tickerstorm.records import Link, Opinion
from tickerstorm.settings import Settings
from tickerstorm.text.opinion import shared_out


class WordsModel:
    def __init__(self, settings: Settings) -> None:
        self.version = "words-0"
        self._values = SentimentIntensityAnalyzer().lexicon
        self._values |= {"beats": 2, "surge": 2, "soars": 2, "up": 1, "down": -1, "misses": -2, "slumps": -2}

    def about(self, text: str, lang: str, links: Sequence[Link]) -> list[Opinion]:
        return [self.overall(text, lang, links)] * len(links)

    def overall(self, text: str, lang: str, links: Sequence[Link]) -> Opinion:
        shares = [(*m.span(), v) for m in re.finditer(r"\w+", text) if (v := self._values.get(m[0].lower()))]
        return shared_out(text, shares, math.tanh(sum(share[2] for share in shares) / 3))
