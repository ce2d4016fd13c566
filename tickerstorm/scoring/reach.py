"""How far a post carries, on a log scale that is 0 for a typical post and for an unknown count."""

from math import log10

DECADES_TO_FULL_REACH = 3


def follower_reach(followers: int | None, typical: int) -> float:
    """How far an author's audience is from a typical one: -1 to 1."""
    if followers is None:
        return 0.0
    return max(-1.0, min(1.0, log10((followers + 1) / (typical + 1)) / DECADES_TO_FULL_REACH))


def retweet_reach(retweets: int | None) -> float:
    """How widely a post was passed on: 0 to 1, since a fresh post always has no retweets."""
    if not retweets:
        return 0.0
    return min(1.0, log10(retweets + 1) / DECADES_TO_FULL_REACH)
