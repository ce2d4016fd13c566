"""The weighted combination of a mention's three parts."""

from tickerstorm.records import Link, Mention, Opinion
from tickerstorm.settings import Settings

DECIMALS = 4


def combine(sentiment: float, retweet: float, follower: float, settings: Settings) -> float:
    """A mention's score. The retweet and follower parts are already the sentiment times the reach."""
    total = settings.sentiment_weight * sentiment + settings.retweet_weight * retweet
    return rounded(total + settings.follower_weight * follower)


def mention(
    link: Link, opinion: Opinion, retweet_reach: float, follower_reach: float, event: str | None, settings: Settings
) -> Mention:
    """Reach multiplies the sentiment, so it strengthens or weakens an opinion and never makes one."""
    sentiment = opinion.sentiment
    retweet = follower = score = 0.0
    if sentiment:
        retweet, follower = rounded(sentiment * retweet_reach), rounded(sentiment * follower_reach)
        score = combine(sentiment, retweet, follower, settings)
    return Mention(link.company, link.via, sentiment, opinion.label, retweet, follower, score, opinion.words, event)


def rounded(value: float) -> float:
    """To the published precision. It never gives -0.0, and raises on NaN, which JSON cannot carry."""
    return round(value * 10**DECIMALS) / 10**DECIMALS
