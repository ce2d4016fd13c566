"""Scores a text with the encoder, seconded by the `words` model."""

import copy
import hashlib
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

from msgspec.structs import replace

from tickerstorm.companies.cashtags import CASHTAG
from tickerstorm.records import Link, Opinion
from tickerstorm.settings import Settings
from tickerstorm.text.context.excerpt import MAX_PIECES, excerpt
from tickerstorm.text.context.pieces import COMPANY, Piece, framed, places
from tickerstorm.text.context.reader import ANY_LANGUAGE, ContextReader, folders
from tickerstorm.text.model import WorthJudge
from tickerstorm.text.opinion import NEUTRAL_BAND, NO_OPINION, Share, shared_out
from tickerstorm.text.relevance import MAX_COMPANIES, MAX_COMPANIES_IN_NEWS
from tickerstorm.text.spans import Span, links_before
from tickerstorm.text.words import WordsModel
from tickerstorm.text.worth.linear import linear_reader
from tickerstorm.text.worth.logits import Worth, worth_of


class Blend(NamedTuple):
    encoder: float
    words: float
    """How far the encoder's logits and the `words` model's sentiment each move the result's logits."""
    neutral: float
    """Added to the logit of being neutral."""


POSTS = Blend(encoder=0.65, words=0.75, neutral=0.8)
POSTS_IN = {"fr": POSTS._replace(neutral=0.0)}
NEWS = Blend(encoder=0.8, words=0.7, neutral=-1.5)
"""In news that leans at all, a trader would rather hear which way."""

WORDS_POWER = 0.7
"""Lifts faint sentiments of the `words` model, which it has drawn towards 0."""

DOUBTFUL = {False: (0.0, 0.85), True: (0.1, 0.5)}
"""The encoder reads a person's post if the size of a `words` sentiment lies between these, by whether it has a link.
Such a post mostly passes on a headline or a robot's notice, in plain words."""

WORTH_SHARE = 0.5
"""The encoder's share in the logits of importance and event. The linear reader has the rest."""


class ContextModel:
    def __init__(self, settings: Settings) -> None:
        self._readers = {lang: ContextReader(folder) for lang, folder in folders(settings.model_dir).items()}
        has_words = settings.model_dir and Path(settings.model_dir, "words").expanduser().is_dir()
        self.words = WordsModel(settings if has_words else replace(settings, model_dir=None))
        digests = [self.words.version.encode(), *(reader.digest for reader in self._readers.values())]
        self.version = f"context-{hashlib.sha256(b''.join(digests)).hexdigest()[:6]}"
        self._reads_all = self._reads_news = False

    def thorough(self) -> Self:
        """The same model, reading with the encoder also what `words` is sure of."""
        model = copy.copy(self)
        model._reads_all = True
        return model

    def for_news(self) -> Self:
        model = self.thorough()
        model._reads_news = True
        return model

    def judge_of(self, lang: str) -> WorthJudge | None:
        return partial(self._worths, lang) if self._reader(lang).judges_worth else None

    def about(self, text: str, lang: str, links: Sequence[Link]) -> list[Opinion]:
        if self._reads_news and (at := text.find("\n")) > 0:
            return self._by_headline_first(text, at, lang, links)
        return self._about(text, lang, links)

    def overall(self, text: str, lang: str, links: Sequence[Link]) -> Opinion:
        if self._reads_news and (at := text.find("\n")) > 0:
            by_headline = self.overall(text[:at], lang, links_before(links, at))
            if by_headline.label != "neutral":
                return by_headline
        by_words = self.words.overall(text, lang, links)
        return self._opinion(text, lang, links, (), by_words) if self._is_open(text, links, [by_words]) else by_words

    def _by_headline_first(self, text: str, at: int, lang: str, links: Sequence[Link]) -> list[Opinion]:
        leading = links_before(links, at)
        opinions = zip(leading, self._about(text[:at], lang, leading), strict=True)
        plain = {link.company: opinion for link, opinion in opinions if opinion.label != "neutral"}
        if len(plain) == len(links):
            return list(plain.values())
        return [
            plain.get(link.company, whole) for link, whole in zip(links, self._about(text, lang, links), strict=True)
        ]

    def _about(self, text: str, lang: str, links: Sequence[Link]) -> list[Opinion]:
        opinions = self.words.about(text, lang, links)
        if not self._is_open(text, links, opinions):
            return opinions
        return [self._opinion(text, lang, links, link.spans, each) for link, each in zip(links, opinions, strict=True)]

    def _is_open(self, text: str, links: Sequence[Link], by_words: Sequence[Opinion]) -> bool:
        """Whether the encoder is needed. A list weighs little in any score, so it is left to the `words` model."""
        if self._reads_news:
            return len(links) <= MAX_COMPANIES_IN_NEWS
        low, high = DOUBTFUL["://" in text]
        doubtful = self._reads_all or any(low <= abs(each.sentiment) <= high for each in by_words)
        return doubtful and not is_list(text, links)

    def _reader(self, lang: str) -> ContextReader:
        return self._readers.get(lang) or self._readers[ANY_LANGUAGE]

    def _question(
        self, text: str, lang: str, links: Sequence[Link], spans: Sequence[Span], from_outlet: bool
    ) -> tuple[list[Piece], tuple[int, ...], tuple[int, ...]]:
        """The pieces, their ids, and the company's places among those. With no spans, every company is meant."""
        pieces = self._reader(lang).cut(text, lang, tuple(span for link in links for span in link.spans))
        spans = spans or [(0, len(text))]
        if len(pieces) > MAX_PIECES:
            pieces = excerpt(text, pieces, places(pieces, spans))
        return pieces, framed(pieces, from_outlet), tuple(at + 1 for at in places(pieces, spans))

    def _opinion(
        self, text: str, lang: str, links: Sequence[Link], spans: Sequence[Span], by_words: Opinion
    ) -> Opinion:
        pieces, ids, own = self._question(text, lang, links, spans, self._reads_news)
        if max(ids) <= COMPANY:
            return NO_OPINION
        evidence = self._reader(lang).evidence(ids, own)
        blend = NEWS if self._reads_news else POSTS_IN.get(lang, POSTS)
        gain = blend.words * abs(by_words.sentiment) ** (WORDS_POWER - 1) if by_words.sentiment else 0.0
        positive = math.exp(blend.encoder * evidence.positive + gain * by_words.sentiment)
        negative = math.exp(blend.encoder * evidence.negative - gain * by_words.sentiment)
        sentiment = (positive - negative) / (positive + negative + math.exp(blend.neutral))
        shares = _shares(pieces, evidence.leanings[1 : len(pieces) + 1], by_words, gain / blend.encoder)
        return shared_out(text, shares, _hushed(sentiment))

    def _worths(self, lang: str, from_outlet: bool, text: str, links: Sequence[Link]) -> list[Worth]:
        worths = []
        for link in links:
            deep = (
                self._reader(lang)
                .worth_logits(*self._question(text, lang, links, link.spans, from_outlet)[1:])
                .tolist()
            )
            *linear, price = linear_reader().logits(text, links, link.spans)
            both = [WORTH_SHARE * a + (1 - WORTH_SHARE) * b for a, b in zip(deep, linear, strict=True)]
            worths.append(worth_of([*both, price], from_outlet))
        return worths


def is_list(text: str, links: Sequence[Link]) -> bool:
    return len(links) > MAX_COMPANIES or len(set(CASHTAG.findall(text))) > MAX_COMPANIES


def _hushed(sentiment: float) -> float:
    """Draws a neutral sentiment towards 0, keeping its sign: faint leanings of plain news are noise in a score."""
    return sentiment * min(1.0, max(0.1, (sentiment / NEUTRAL_BAND) ** 2))


def _shares(pieces: Sequence[Piece], leanings: Sequence[float], by_words: Opinion, gain: float) -> list[Share]:
    """Each word's part of the gap between the two logits. A phrase of the `words` model takes in its words."""
    phrases = [(word.at, word.at + len(word.word)) for word in by_words.words]
    weights = dict.fromkeys(phrases, 0.0)
    for span, word in zip(phrases, by_words.words, strict=True):
        weights[span] += 2 * gain * word.value
    for (_, start, end), leaning in zip(pieces, leanings, strict=True):
        if leaning:
            span = next((span for span in phrases if span[0] < end and start < span[1]), (start, end))
            weights[span] = weights.get(span, 0.0) + leaning
    return [(start, end, weight) for (start, end), weight in sorted(weights.items())]
