"""What every sentiment model offers, and the choice between them."""

from collections.abc import Sequence
from typing import Protocol

from tickerstorm.records import Link, Opinion
from tickerstorm.settings import Settings
from tickerstorm.text.opinion import NEUTRAL_BAND


class SentimentModel(Protocol):
    """Reads one text at a time, so that no result can depend on batch-mates. A text may still be HTML-escaped."""

    version: str
    """The model's name and a digest of its weights and the user's words, such as `words-3fa9c1`."""

    def about(self, text: str, lang: str, links: Sequence[Link]) -> list[Opinion]:
        """What the text says of each linked company, in the order of `links`."""

    def overall(self, text: str, lang: str, links: Sequence[Link]) -> Opinion:
        """What the text says as a whole. `links` may be empty, and `lang` may be any language."""


def load_model(settings: Settings) -> SentimentModel:
    """Loads the model that the settings name, and only the libraries that it needs."""
    model: SentimentModel
    band = NEUTRAL_BAND
    if settings.model == "vader":
        from tickerstorm.text.vader import BAND, VaderModel

        model, band = VaderModel(), BAND
    elif settings.model == "words":
        from tickerstorm.text.words import WordsModel

        model = WordsModel(settings)
    else:
        from tickerstorm.text.context import ContextModel

        model = ContextModel(settings)
    if settings.words_file:
        from tickerstorm.text.user_words import WithUserWords

        return WithUserWords(model, settings.words_file, band)
    return model
