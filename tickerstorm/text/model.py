"""Loads the sentiment model that the settings name."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tickerstorm.plugins import MODELS
from tickerstorm.records import Link
from tickerstorm.settings import Settings
from tickerstorm.text.opinion import NEUTRAL_BAND
from tickerstorm.text.own_model import CheckedModel
from tickerstorm.text.sentiment_model import SentimentModel
from tickerstorm.text.worth.logits import Worth

WorthJudge = Callable[[bool, str, Sequence[Link]], list[Worth]]
"""Gives each link's worth in a text, which is an outlet's or is not."""


class Models(NamedTuple):
    """One model at each depth of reading. Only `context` has depths: any other model fills them all."""

    usual: SentimentModel
    quick: SentimentModel
    """For what does not count."""
    thorough: SentimentModel
    """For a person's post that may be news."""
    news: SentimentModel
    judge_of: Callable[[str], WorthJudge | None] = lambda lang: None
    """A better judge of worth than the linear reader, in a language."""


def load_models(settings: Settings) -> Models:
    """Imports only the libraries that this model needs."""
    model = MODELS.create(settings.model, {"settings": settings}, ("version", "about", "overall"))
    band = getattr(model, "band", NEUTRAL_BAND)

    def with_own_words(model: SentimentModel) -> SentimentModel:
        if not settings.words_file:
            return model
        from tickerstorm.text.user_words import WithUserWords

        return WithUserWords(model, settings.words_file, band)

    if settings.model == "context":
        usual, quick, thorough, news = map(with_own_words, (model, model.words, model.thorough(), model.for_news()))
        return Models(usual, quick, thorough, news, model.judge_of)
    model = with_own_words(model if settings.model in MODELS.built_in else CheckedModel(model))
    return Models(model, model, model, model)
