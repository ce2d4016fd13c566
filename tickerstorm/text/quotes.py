"""The view of a post's author, with any sentiment model: a quoted text and a notice are not the author's opinion."""

from collections.abc import Sequence

from tickerstorm.records import Label, Link, Opinion, Post, Word
from tickerstorm.text.opinion import NEUTRAL_BAND, NO_OPINION
from tickerstorm.text.sentiment_model import SentimentModel
from tickerstorm.text.spans import is_about_its_tag, links_before, links_from
from tickerstorm.text.stance import Stance, read_stance

DENIAL_SHARE = 0.6
"""To deny a view says less than to hold the opposite one."""

_OPPOSITE: dict[Label, Label] = {"positive": "negative", "negative": "positive", "neutral": "neutral"}


def author_views(model: SentimentModel, post: Post, lang: str, links: Sequence[Link]) -> list[Opinion]:
    """What the author says of each linked company. A quoted text counts only where the comment has no view."""
    if post.is_notice:
        return [NO_OPINION] * len(links)
    if post.quote_at is None:
        return _about(model, post, lang, links) if post.companies else model.about(post.text, lang, links)
    at = post.quote_at
    stance = read_stance(post.text[:at], lang)
    in_comment, in_quote = links_before(links, at), links_from(links, at)
    own = _by_company(model, stance.rest, lang, in_comment)
    quoted = _by_company(model, post.text[at:], lang, in_quote)
    # A comment that names no company is about those of the quote, unless the quote sets them against each other.
    unnamed = NO_OPINION
    if not own and not {"positive", "negative"} <= {opinion.label for opinion in quoted.values()}:
        unnamed = _overall(model, stance.rest, lang, ())
    whole_quote = NO_OPINION if quoted else _overall(model, post.text[at:], lang, ())
    return [
        _settled(own.get(link.company, unnamed), quoted.get(link.company, whole_quote), at, stance) for link in links
    ]


def author_view(model: SentimentModel, post: Post, lang: str, links: Sequence[Link]) -> Opinion:
    """What the author says as a whole."""
    if post.is_notice:
        return NO_OPINION
    if post.quote_at is None:
        return model.overall(post.text, lang, [link for link in links if link.spans])
    at = post.quote_at
    stance = read_stance(post.text[:at], lang)
    in_comment, in_quote = links_before(links, at), links_from(links, at)
    own, quoted = _overall(model, stance.rest, lang, in_comment), _overall(model, post.text[at:], lang, in_quote)
    return _settled(own, quoted, at, stance)


def _about(model: SentimentModel, post: Post, lang: str, links: Sequence[Link]) -> list[Opinion]:
    """Models are given only links with spans."""
    if is_about_its_tag(post, links):
        return [model.overall(post.text, lang, [])]
    opinions = _by_company(model, post.text, lang, [link for link in links if link.spans])
    return [opinions.get(link.company, NO_OPINION) for link in links]


def _by_company(model: SentimentModel, text: str, lang: str, links: Sequence[Link]) -> dict[str, Opinion]:
    opinions = model.about(text, lang, links) if links else []
    return {link.company: opinion for link, opinion in zip(links, opinions, strict=True)}


def _overall(model: SentimentModel, text: str, lang: str, links: Sequence[Link]) -> Opinion:
    return model.overall(text, lang, links) if text.strip(" \n.,!?") else NO_OPINION


def _settled(own: Opinion, quoted: Opinion, at: int, stance: Stance) -> Opinion:
    if own.label != "neutral" or (quoted.label == "neutral" and (own.sentiment or stance.denial)):
        return own
    if stance.denial:
        size = abs(quoted.sentiment)
        size = round(max(DENIAL_SHARE * size, min(size, NEUTRAL_BAND)), 4)
        sentiment = -size if quoted.sentiment > 0 else size
        return Opinion(sentiment, _OPPOSITE[quoted.label], (Word(*stance.denial, sentiment),))
    return Opinion(quoted.sentiment, quoted.label, tuple(Word(w.word, w.at + at, w.value) for w in quoted.words))
