"""Settles between the patterns and the classifier."""

from collections.abc import Sequence
from itertools import pairwise

from tickerstorm.text.events.classifier import Weights, features, margin, read_weights, with_patterns
from tickerstorm.text.events.patterns import load_patterns
from tickerstorm.text.topics.terms import unaccented

PASSAGE_WORDS = 90
"""The classifier learned from short posts, so a long one is read in passages, and the first event counts."""

OVERRULED = -900
"""A pattern gives way if the classifier's margin for its event is below this."""


class EventTagger:
    def __init__(self, weights: Weights | None = None) -> None:
        self._patterns, self._cues = load_patterns()
        self._weights = read_weights() if weights is None else weights
        self._wakers = self._patterns["en"].words.union(*self._cues.values())

    def tag(self, words: Sequence[str], lang: str) -> str | None:
        """The event that a post's words tell of. A language with no patterns of its own is read as English."""
        if len(words) > PASSAGE_WORDS:
            starts = range(0, len(words), PASSAGE_WORDS * 2 // 3)
            return next(filter(None, (self.tag(words[at : at + PASSAGE_WORDS], lang) for at in starts)), None)
        if lang != "en" and lang in self._patterns:
            fitting = self._patterns[lang].fitting(features([unaccented(word) or "." for word in words]))
            return fitting[0] if fitting else None
        if self._wakers.isdisjoint(words) and self._patterns["en"].pairs.isdisjoint(pairwise(words)):
            return None
        return self._english(words)

    def _english(self, words: Sequence[str]) -> str | None:
        found = features(words)
        fitting = self._patterns["en"].fitting(found)
        if fitting:
            found = with_patterns(found, fitting)
        margins = {
            event: margin(weights, found)
            for event, weights in self._weights.items()
            if event in fitting or not self._cues[event].isdisjoint(found)
        }
        best = max(margins, key=margins.__getitem__, default=None)
        if best is None or margins[best] <= 0:
            return next((event for event in fitting if margins.get(event, 0) >= OVERRULED), None)
        if best == "financials":
            # Reported figures are the broadest kind, so a post that says more is tagged by that.
            return next((event for event in ("earnings", "guidance") if event in fitting), best)
        return best
