"""The `words` model: a linear model over words and phrases, scoped to each company's clause."""

from tickerstorm.text.words.model import WordsModel

__all__ = ["WordsModel"]
