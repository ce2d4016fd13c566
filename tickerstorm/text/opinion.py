"""Turns a sentiment and the words behind it into an opinion whose words add up exactly."""

from collections.abc import Sequence

from tickerstorm.records import Label, Opinion, Word

NEUTRAL_BAND = 0.25
"""A sentiment nearer to 0 than this is labelled neutral."""

NO_OPINION = Opinion(0.0, "neutral")

Share = tuple[int, int, float]
"""The start and end of a word or phrase, and its weight on any scale."""

_STEPS = 10_000
_FAINT = 0.15


def label_of(sentiment: float, band: float = NEUTRAL_BAND) -> Label:
    return "positive" if sentiment >= band else "negative" if sentiment <= -band else "neutral"


def shared_out(text: str, shares: Sequence[Share], sentiment: float, band: float = NEUTRAL_BAND) -> Opinion:
    """Shares a sentiment out over words in proportion to their weights, to four decimals.

    Words far fainter than the strongest are left out, unless the sentiment rests on them.
    """
    total = 0.0
    if len(shares) > 2:
        weights = [share[2] for share in shares]
        floor = _FAINT * max(max(weights), -min(weights))
        strong = [share for share in shares if not -floor < share[2] < floor]
        whole = sum(weights)
        for share in strong:
            total += share[2]
        if total * whole >= 0.5 * whole * whole:
            shares = strong
        else:
            total = whole
    else:
        for share in shares:
            total += share[2]
    left = round(sentiment * _STEPS)
    if total * left <= 0:
        return NO_OPINION
    sentiment = left / _STEPS
    words = []
    for at, end, weight in shares[:-1]:
        if steps := round(weight * sentiment / total * _STEPS):
            words.append(Word(text[at:end], at, steps / _STEPS))
            left -= steps
    if left:
        at, end, _ = shares[-1]
        words.append(Word(text[at:end], at, left / _STEPS))
    return Opinion(sentiment, label_of(sentiment, band), tuple(words))
