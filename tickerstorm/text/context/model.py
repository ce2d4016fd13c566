"""Scores a text with the encoder, seconded by the `words` model."""

import hashlib
import math
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from tickerstorm.errors import TickerstormError
from tickerstorm.records import Link, Opinion
from tickerstorm.settings import Settings
from tickerstorm.text.context.encoder import Encoder
from tickerstorm.text.context.excerpt import MOST_PIECES, excerpt
from tickerstorm.text.context.head import Evidence, Head
from tickerstorm.text.context.pieces import COMPANY, END, START, Piece, Span, Vocabulary, places
from tickerstorm.text.opinion import NEUTRAL_BAND, NO_OPINION, Share, shared_out
from tickerstorm.text.words import WordsModel

SHIPPED = Path(__file__).parent / "weights"

MOST_COMPANIES = 3
"""A post that names more is a list, which weighs little in any score and is left to the `words` model."""

ENCODER_WEIGHT = 0.4
WORDS_WEIGHT = 1.5
"""How far the encoder's logits and the `words` model's sentiment each move the result's logits."""

WORDS_POWER = 0.7
"""Lifts faint sentiments of the `words` model, which it has drawn towards 0."""

NEUTRAL_SHIFT = 0.8
"""Added to the logit of being neutral."""

_CASHTAG = re.compile(r"\$[A-Z]{1,5}\b")


class ContextModel:
    def __init__(self, settings: Settings) -> None:
        own = Path(settings.model_dir).expanduser() / "context" if settings.model_dir else SHIPPED
        # A folder that holds only retrained `words` tables is used with the shipped encoder.
        folder = SHIPPED if not own.exists() and own.with_name("words").is_dir() else own
        try:
            files = [(folder / name).read_bytes() for name in ("encoder.onnx", "head.npz", "vocabulary.tsv")]
            self._encoder = Encoder(files[0])
            self._head = Head(folder / "head.npz")
            self._vocabulary = Vocabulary.load(folder / "vocabulary.tsv")
        except Exception as error:  # ONNX Runtime raises nothing narrower.
            raise TickerstormError(
                f"Cannot load the context model from {folder}: {error}. "
                "Write it with `python -m training.context.export --model-dir DIR`, or leave model_dir unset."
            ) from None
        self._words = WordsModel(settings if own.with_name("words").is_dir() else replace(settings, model_dir=None))
        digest = hashlib.sha256(self._words.version.encode())
        for content in files:
            digest.update(content)
        self.version = f"context-{digest.hexdigest()[:6]}"
        self._cut = lru_cache(maxsize=2)(self._vocabulary.cut)
        self._projected = lru_cache(maxsize=16)(self._project)
        # Keyed by pieces, so that posts that differ only in their links or companies share an entry.
        self._evidence = lru_cache(maxsize=10_000)(self._weigh)

    def about(self, text: str, lang: str, links: Sequence[Link]) -> list[Opinion]:
        seconds = self._words.about(text, lang, links)
        if not links or _is_list(text, links):
            return seconds
        pieces = self._cut(text, _names(links))
        return [self._opinion(text, pieces, link.spans, second) for link, second in zip(links, seconds, strict=True)]

    def overall(self, text: str, lang: str, links: Sequence[Link]) -> Opinion:
        second = self._words.overall(text, lang, links)
        if _is_list(text, links):
            return second
        return self._opinion(text, self._cut(text, _names(links)), [(0, len(text))], second)

    def _opinion(self, text: str, pieces: Sequence[Piece], spans: Sequence[Span], second: Opinion) -> Opinion:
        if len(pieces) > MOST_PIECES:
            pieces = excerpt(text, pieces, places(pieces, spans))
        if all(piece.id <= COMPANY for piece in pieces):
            return NO_OPINION
        ids = (START, *[piece.id for piece in pieces], END)
        evidence = self._evidence(ids, tuple(place + 1 for place in places(pieces, spans)))
        gain = WORDS_WEIGHT * abs(second.sentiment) ** (WORDS_POWER - 1) if second.sentiment else 0.0
        positive = math.exp(ENCODER_WEIGHT * evidence.positive + gain * second.sentiment)
        negative = math.exp(ENCODER_WEIGHT * evidence.negative - gain * second.sentiment)
        sentiment = (positive - negative) / (positive + negative + math.exp(NEUTRAL_SHIFT))
        return shared_out(text, _shares(pieces, evidence.leanings[1:-1], second, gain), _hushed(sentiment))

    def _project(self, ids: tuple[int, ...]) -> NDArray[np.float32]:
        return self._encoder(np.array(ids, np.int64))

    def _weigh(self, ids: tuple[int, ...], own: tuple[int, ...]) -> Evidence:
        return self._head.read(np.array(ids, np.int64), self._projected(ids), list(own))


def _is_list(text: str, links: Sequence[Link]) -> bool:
    return len(links) > MOST_COMPANIES or len(set(_CASHTAG.findall(text))) > MOST_COMPANIES


def _hushed(sentiment: float) -> float:
    """Draws a neutral sentiment towards 0, keeping its sign: faint leanings of plain news are noise in a score."""
    return sentiment * min(1.0, max(0.1, (sentiment / NEUTRAL_BAND) ** 2))


def _names(links: Sequence[Link]) -> tuple[Span, ...]:
    return tuple(span for link in links for span in link.spans)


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
