"""The weighted combination of a mention's three parts."""

from tickerstorm.settings import Settings

DECIMALS = 4


def combine(sentiment: float, retweet: float, follower: float, settings: Settings) -> float:
    """A mention's score. The retweet and follower parts are already the sentiment times the reach."""
    total = settings.sentiment_weight * sentiment + settings.retweet_weight * retweet
    return rounded(total + settings.follower_weight * follower)


def score_parts(
    sentiment: float, retweet_reach: float, follower_reach: float, settings: Settings
) -> tuple[float, float, float]:
    """The retweet part, the follower part and the score.

    Reach multiplies the sentiment, so it strengthens or weakens an opinion and never makes one.
    """
    if not sentiment:
        return 0.0, 0.0, 0.0
    retweet, follower = rounded(sentiment * retweet_reach), rounded(sentiment * follower_reach)
    return retweet, follower, combine(sentiment, retweet, follower, settings)


def rounded(value: float) -> float:
    """To the published precision. It never gives -0.0, and raises on NaN, which JSON cannot carry."""
    return round(value * 10**DECIMALS) / 10**DECIMALS
