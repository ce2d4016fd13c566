"""Weighs the clues for and against a doubtful link, with weights that training.companies fits."""

import functools
from bisect import bisect_left
from collections.abc import Callable
from itertools import repeat
from math import sqrt
from operator import mul
from typing import NamedTuple

from tickerstorm.companies import vectors
from tickerstorm.companies.company import DATA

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

    def __init__(self, table: str) -> None:
        """`table` has a line of scope, feature and weight for each weight, in sorted order."""
        self._lines = table.splitlines()
        self._scopes: dict[str, tuple[dict[str, float], dict[str, float]]] = {}

    def __call__(self, clues: Clues) -> bool:
        return self.margin(clues) > 0

    def margin(self, clues: Clues) -> float:
        features, nearby = clues.features, clues.nearby
        total = context = 0.0
        for scope in clues.scopes():
            of_features, of_words = self._scopes.get(scope) or self._read(scope)
            if of_features:
                total += sum(map(mul, map(of_features.get, features, repeat(0.0)), features.values()))
            if of_words:
                context += vectors.closeness(of_words, nearby)
        return total + context * clues.share_of_word()

    def _read(self, scope: str) -> tuple[dict[str, float], dict[str, float]]:
        """The weights of a scope's features, and those of its nearby words. A run needs few of the scopes."""
        of_features: dict[str, float] = {}
        of_words: dict[str, float] = {}
        for line in self._lines[bisect_left(self._lines, f"{scope}\t") : bisect_left(self._lines, f"{scope}\n")]:
            _, feature, weight = line.split("\t")
            (of_words if feature.startswith(NEAR) else of_features)[feature.removeprefix(NEAR)] = float(weight)
        self._scopes[scope] = of_features, of_words
        return of_features, of_words


@functools.cache
def shipped_judge() -> LinearJudge:
    return LinearJudge(WEIGHTS.read_text(encoding="utf-8").partition("\n")[2])
