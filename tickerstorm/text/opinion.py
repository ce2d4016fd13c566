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
    whole = peak = 0.0
    strongest = None
    for share in shares:
        weight = share[2]
        whole += weight
        if weight > peak or -weight > peak:
            peak, strongest = abs(weight), share
    left = round(sentiment * _STEPS)
    if strongest is None or whole * left <= 0:
        return NO_OPINION
    sentiment = left / _STEPS
    words: list[Word] = []
    place = 0
    if len(shares) > 1:
        floor = _FAINT * peak
        total = whole
        for share in shares:
            if -floor < share[2] < floor:
                total -= share[2]
        if total / whole < 0.5:
            total, floor = whole, 0.0
        factor = left / total
        for share in shares:
            at, end, weight = share
            if share is strongest:
                place = len(words)
            elif not -floor < weight < floor and (steps := round(weight * factor)):
                words.append(Word(text[at:end], at, steps / _STEPS))
                left -= steps
    # The strongest word takes what rounding leaves over.
    if left:
        at, end, _ = strongest
        words.insert(place, Word(text[at:end], at, left / _STEPS))
    return Opinion(sentiment, label_of(sentiment, band), tuple(words))
