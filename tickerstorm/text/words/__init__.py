"""The `words` model: a linear model over words and phrases, scoped to each company's clause.

A row of languages/XX/words.tsv is a term, two terms in a row, or two classes of word_classes.tsv up to eight terms
apart, as in "loss narrows". Its value says which way it leans, and its force how far a text that holds it is an opinion
at all. A term has both again for the four places after a negator. They are summed over the company's clause and scaled
by its length, and the sentiment is P(positive) - P(negative) of the logits `force + value`, `force - value` and 0.
"""

from tickerstorm.text.words.model import WordsModel

__all__ = ["WordsModel"]
