"""Says what a feature's weight is made of.

It is the sum of a part of its own and of parts that it shares with others: its stem, its class, and each lexicon's
opinion of it. So a word seen twice, or never, still gets a sensible weight. A larger size lets a part grow more freely.
"""

from collections.abc import Hashable, Mapping

from tickerstorm.text.words.lexicon import heads, roles_of, tails
from tickerstorm.text.words.model import LANGUAGES
from training.words.features import Feature, is_wordy
from training.words.priors import Values

SIZES = {"negated": 0.7, "stem": 0.7, "compound": 0.5, "symbol": 1.5, "lexicon": 4.0, "class pair": 2.5}

NEGATED_VALUE = -0.5
NEGATED_FORCE = 0.7
"""What a negated term starts from, as a multiple of the plain one."""

_ENDINGS = {"en": "ing ed es ly s e", "fr": "ement ent ees ant es er ee e s", "nl": "ende ing den ten en de te e t d s"}

Sized = dict[Hashable, float]


class Parts:
    def __init__(self, own: Mapping[str, Values], general: Mapping[str, Values], common: set[tuple[str, str]]) -> None:
        self._own, self._general, self._common = own, general, common
        self._roles = {lang: roles_of(lang) for lang in LANGUAGES}

    def of(self, feature: Feature) -> tuple[Sized, Sized]:
        """The parts of its value, and of its force."""
        lang, term, negated = feature
        if negated:
            value, force = self.of(Feature(lang, term))
            own: Sized = {feature: SIZES["negated"]}
            return _times(value, NEGATED_VALUE) | own, _times(force, NEGATED_FORCE) | own
        parts: Sized = {feature: 1.0}
        if " " not in term:
            parts |= self._of_word(lang, term)
        if term.startswith("[") and " " in term:
            parts[term] = SIZES["class pair"]
        elif not is_wordy(term) or term in self._own["en"]:
            # French and Dutch traders use the same emoji, signs and English slang.
            parts[term] = 1.0 if is_wordy(term) or " " in term else SIZES["symbol"]
        # The market's own lists come first: to a trader "gross" and "credit" are not what they are to others.
        origins = [("own", lang), ("own", "en"), ("general", lang if is_wordy(term) else "en")]
        for name, origin in origins:
            values = (self._own if name == "own" else self._general)[origin]
            if term in values:
                said = sum(values.get(each, 0.0) for each in term.split()) if " " in term else 0.0
                key = (name, origin, " " in term)
                size = SIZES["lexicon"]
                return parts | {key: size * (values[term] - said)}, parts | {key: size * abs(values[term])}
        return parts, parts

    def _of_word(self, lang: str, word: str) -> Sized:
        parts: Sized = {}
        if (role := self._roles[lang].get(word, "")).startswith("["):
            parts[role] = 1.0
        if word.isalpha() and len(word) > 3:
            stem = next((word[: -len(end)] for end in _ENDINGS[lang].split() if word[3:].endswith(end)), word)
            parts["stem", lang, stem[:8]] = SIZES["stem"]
        if lang == "nl" and len(word) > 7:
            for pieces in (heads(word, lang), tails(word)):
                if piece := next((piece for piece in pieces if (lang, piece) in self._common), None):
                    parts[Feature(lang, piece)] = SIZES["compound"]
        return parts


def _times(parts: Sized, factor: float) -> Sized:
    return {part: factor * size for part, size in parts.items()}
