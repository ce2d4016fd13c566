"""The second reading of a post: each company's sentiment, from as deep a model as the first reading calls for."""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct

from tickerstorm.records import OUTLETS, Link, Opinion, Post
from tickerstorm.settings import Settings
from tickerstorm.text.model import load_models
from tickerstorm.text.opinion import NO_OPINION
from tickerstorm.text.quotes import author_view, author_views
from tickerstorm.text.relevance import MAX_COMPANIES, Relevance, worths_in
from tickerstorm.text.sentiment_model import SentimentModel
from tickerstorm.text.worth.logits import PASSING, Worth


class Reading(Struct, frozen=True, gc=False, array_like=True):
    """One company in one post."""

    opinion: Opinion
    worth: Worth


class Reader:
    def __init__(self, settings: Settings) -> None:
        self.models = load_models(settings)

    def about(self, post: Post, lang: str, links: Sequence[Link], relevance: Relevance) -> list[Reading]:
        worths: Sequence[Worth] = relevance.worths
        from_outlet = post.network in OUTLETS
        if relevance.may_be_news and (judge := self.models.judge_of(lang)):
            if from_outlet:
                worths = worths_in(post, links, partial(judge, True))
            elif len(links) <= MAX_COMPANIES and post.quote_at is None:
                # Whether a person's post counts is the same with every model.
                closer = zip(worths, worths_in(post, links, partial(judge, False)), strict=True)
                worths = [Worth(new.impact, True, new.event) if old.counts else old for old, new in closer]
        if not post.is_notice and (post.event or post.impact is not None):
            worths = [_as_told(post, worth) for worth in worths]
        if not from_outlet or relevance.kind == "consumer":
            return list(map(Reading, author_views(self._model(post, relevance), post, lang, links), worths))
        if not any(worth.counts for worth in worths):
            return [Reading(NO_OPINION, worth) for worth in worths]
        # What an item says is not about a company that it names in passing.
        opinions = zip(author_views(self.models.news, post, lang, links), worths, strict=True)
        return [Reading(opinion if worth.counts else NO_OPINION, worth) for opinion, worth in opinions]

    def overall(self, post: Post, lang: str, links: Sequence[Link], relevance: Relevance) -> Opinion:
        return author_view(self._model(post, relevance), post, lang, links)

    def _model(self, post: Post, relevance: Relevance) -> SentimentModel:
        if post.network in OUTLETS:
            return self.models.news
        if relevance.may_be_news:
            return self.models.thorough
        # A customer's post has a score of its own to count in.
        is_wanted = relevance.may_count() or relevance.kind == "consumer" or not relevance.worths
        return self.models.usual if is_wanted else self.models.quick


def _as_told(post: Post, worth: Worth) -> Worth:
    """What a source itself says of an item's event or impact stands."""
    if worth == PASSING:
        return worth
    if post.impact is None:
        return Worth(worth.impact, worth.counts, post.event)
    return Worth(post.impact, worth.counts or post.network in OUTLETS, post.event or worth.event)
