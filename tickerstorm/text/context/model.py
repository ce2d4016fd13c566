"""Scores a text with the encoder, seconded by the `words` model."""

import hashlib
import math
import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from tickerstorm.records import Link, Opinion
from tickerstorm.settings import Settings
from tickerstorm.text.context.excerpt import MAX_PIECES, excerpt
from tickerstorm.text.context.pieces import COMPANY, END, START, Piece, Span, places
from tickerstorm.text.context.reader import ANY_LANGUAGE, ContextReader, folders
from tickerstorm.text.opinion import NEUTRAL_BAND, NO_OPINION, Share, shared_out
from tickerstorm.text.words import WordsModel

MAX_COMPANIES = 3
"""A post that names more is a list, which weighs little in any score and is left to the `words` model."""

ENCODER_WEIGHT = 0.65
WORDS_WEIGHT = 0.75
"""How far the encoder's logits and the `words` model's sentiment each move the result's logits."""

WORDS_POWER = 0.7
"""Lifts faint sentiments of the `words` model, which it has drawn towards 0."""

NEUTRAL_SHIFT = 0.8
"""Added to the logit of being neutral."""

_CASHTAG = re.compile(r"\$[A-Z]{1,5}\b")


class ContextModel:
    def __init__(self, settings: Settings) -> None:
        self._readers = {lang: ContextReader(folder) for lang, folder in folders(settings.model_dir).items()}
        has_words = settings.model_dir and Path(settings.model_dir, "words").expanduser().is_dir()
        self._words = WordsModel(settings if has_words else replace(settings, model_dir=None))
        digests = [self._words.version.encode(), *(reader.digest for reader in self._readers.values())]
        self.version = f"context-{hashlib.sha256(b''.join(digests)).hexdigest()[:6]}"

    def about(self, text: str, lang: str, links: Sequence[Link]) -> list[Opinion]:
        word_opinions = self._words.about(text, lang, links)
        if not links or is_list(text, links):
            return word_opinions
        # A company that a feed names, and the text does not, takes what the text says as a whole.
        asked = [link.spans or [(0, len(text))] for link in links]
        return [
            self._opinion(text, lang, links, spans, by_words)
            for spans, by_words in zip(asked, word_opinions, strict=True)
        ]

    def overall(self, text: str, lang: str, links: Sequence[Link]) -> Opinion:
        second = self._words.overall(text, lang, links)
        return second if is_list(text, links) else self._opinion(text, lang, links, [(0, len(text))], second)

    def _opinion(self, text: str, lang: str, links: Sequence[Link], spans: Sequence[Span], second: Opinion) -> Opinion:
        reader = self._readers.get(lang) or self._readers[ANY_LANGUAGE]
        pieces = reader.cut(text, lang, tuple(span for link in links for span in link.spans))
        if len(pieces) > MAX_PIECES:
            pieces = excerpt(text, pieces, places(pieces, spans))
        if all(piece.id <= COMPANY for piece in pieces):
            return NO_OPINION
        ids = (START, *[piece.id for piece in pieces], END)
        evidence = reader.evidence(ids, tuple(place + 1 for place in places(pieces, spans)))
        gain = WORDS_WEIGHT * abs(second.sentiment) ** (WORDS_POWER - 1) if second.sentiment else 0.0
        positive = math.exp(ENCODER_WEIGHT * evidence.positive + gain * second.sentiment)
        negative = math.exp(ENCODER_WEIGHT * evidence.negative - gain * second.sentiment)
        sentiment = (positive - negative) / (positive + negative + math.exp(NEUTRAL_SHIFT))
        return shared_out(text, _shares(pieces, evidence.leanings[1:-1], second, gain), _hushed(sentiment))


def is_list(text: str, links: Sequence[Link]) -> bool:
    return len(links) > MAX_COMPANIES or len(set(_CASHTAG.findall(text))) > MAX_COMPANIES


def _hushed(sentiment: float) -> float:
    """Draws a neutral sentiment towards 0, keeping its sign: faint leanings of plain news are noise in a score."""
    return sentiment * min(1.0, max(0.1, (sentiment / NEUTRAL_BAND) ** 2))


def _shares(pieces: Sequence[Piece], leanings: Sequence[float], second: Opinion, gain: float) -> list[Share]:
    """Each word's part of the gap between the two logits. A phrase of the `words` model takes in its words."""
    phrases = [(word.at, word.at + len(word.word)) for word in second.words]
    weights = dict.fromkeys(phrases, 0.0)
    for span, word in zip(phrases, second.words, strict=True):
        weights[span] += 2 * gain * word.value
    for (_, start, end), leaning in zip(pieces, leanings, strict=True):
        if leaning:
            span = next((span for span in phrases if span[0] < end and start < span[1]), (start, end))
            weights[span] = weights.get(span, 0.0) + ENCODER_WEIGHT * leaning
    return [(start, end, weight) for (start, end), weight in sorted(weights.items())]
