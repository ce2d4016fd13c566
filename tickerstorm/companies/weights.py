"""Weighs the clues for and against a doubtful link, with weights that training.companies fits."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import repeat
from math import sqrt
from operator import mul
from typing import NamedTuple

from tickerstorm.companies import vectors
from tickerstorm.companies.company import DATA, read_rows

WEIGHTS = DATA / "weights.tsv"

NEAR = "near "
"""Begins a feature that is a word of the context."""

NAME, TICKER, SUBJECT = "name", "ticker", "subject"
"""What can be in doubt: a word is a company's name, capitals are its ticker, or a broker is the news's subject."""


class Clues(NamedTuple):
    """What the text around `text[start:end]` shows. `question` is `NAME`, `TICKER` or `SUBJECT`."""

    question: str
    spelling: str
    """The name, ticker or broker that is asked about, which may have weights of its own."""
    company: str
    start: int
    end: int
    features: dict[str, float]
    nearby: set[str]
    outlet: bool
    """Whether the text is an outlet's, where the same words are far more often a company's name."""

    def scopes(self) -> tuple[str, ...]:
        """The sets of weights that add up: the spelling's own, then those that all spellings share."""
        own = self.spelling, self.question
        return (*own, f"{self.question} in news") if self.outlet else own

    def share_of_word(self) -> float:
        """What one word of the context counts for, so that length alone settles nothing."""
        return 4 / sqrt(len(self.nearby) + 4)


Judge = Callable[[Clues], bool]
"""Tells whether a doubtful link holds."""


class LinearJudge:
    """A logistic regression: a link holds when its weighted clues add up to more than 0."""

    def __init__(self, weights: Iterable[tuple[str, str, float]]) -> None:
        self._of_features: dict[str, dict[str, float]] = defaultdict(dict)
        self._of_words: dict[str, dict[str, float]] = defaultdict(dict)
        for scope, feature, weight in weights:
            table = self._of_words if feature.startswith(NEAR) else self._of_features
            table[scope][feature.removeprefix(NEAR)] = weight

    def __call__(self, clues: Clues) -> bool:
        return self.margin(clues) > 0

    def margin(self, clues: Clues) -> float:
        features, nearby = clues.features, clues.nearby
        total = context = 0.0
        for scope in clues.scopes():
            if weights := self._of_features.get(scope):
                total += sum(map(mul, map(weights.get, features, repeat(0.0)), features.values()))
            if weights := self._of_words.get(scope):
                context += vectors.closeness(weights, nearby)
        return total + context * clues.share_of_word()


@functools.cache
def shipped_judge() -> LinearJudge:
    return LinearJudge((scope, feature, float(weight)) for scope, feature, weight in read_rows(WEIGHTS))
