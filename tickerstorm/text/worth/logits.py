"""What the linear reader and the encoder both give for a mention, and how that becomes its worth."""

from collections.abc import Sequence
from math import exp

from msgspec import Struct

from tickerstorm import records
from tickerstorm.records import DECISIVE_IMPACT, NEWS_IMPACT, OPINION_IMPACT

IMPORTANCES = ("filler", "opinion", "news", "decisive")
"""Filler takes in a company that is named only in passing."""

EVENTS = (None, *records.EVENTS)

OUTPUTS = (*IMPORTANCES, *(event or "none" for event in EVENTS))
"""The names of a mention's logits, in order."""

PRICE = "price"
"""The linear reader's last output: how much more often than usual such wording came with a big move of the price."""

MAX_FILLER_CHANCE = {True: 0.3, False: 0.85}
"""Of a mention that counts, in an outlet's item and in a person's post, where filler is rare and chatter is not."""

MAX_DOUBTED_IMPACT = 0.2
"""A mention with more counts even if it may be filler, since to lose news costs more than to keep filler."""

MAX_FILLER_IMPACT = 0.02

NEWS_HAS_AN_EVENT = 5.0
"""Is taken off the logit of no event, times the chance that a mention is news."""

_FIRST_EVENT = len(IMPORTANCES)
_EARNINGS, _FINANCIALS = EVENTS.index("earnings"), EVENTS.index("financials")


class Worth(Struct, frozen=True, gc=False, array_like=True):
    impact: float
    counts: bool
    event: str | None = None


PASSING = Worth(0.0, False)


def worth_of(logits: Sequence[float], from_outlet: bool) -> Worth:
    """From the logits of OUTPUTS and PRICE. The impact is the mean of the importances' landmarks, by their chances."""
    filler, opinion, news, decisive = map(exp, logits[:_FIRST_EVENT])
    if from_outlet:
        # Prices only choose between news and decisive news. Alone, they would pick lists of movers and transcripts.
        lifted = decisive * exp(logits[-1])
        news, decisive = (share * (news + decisive) / (news + lifted) for share in (news, lifted))
    whole = filler + opinion + news + decisive
    impact = round((opinion * OPINION_IMPACT + news * NEWS_IMPACT + decisive * DECISIVE_IMPACT) / whole, 4)
    counts = filler <= whole * MAX_FILLER_CHANCE[from_outlet] or impact > MAX_DOUBTED_IMPACT
    if not counts:
        impact = min(impact, MAX_FILLER_IMPACT)
        if from_outlet:
            return Worth(impact, False)
    events = [*logits[_FIRST_EVENT:-1]]
    events[0] -= NEWS_HAS_AN_EVENT * (news + decisive) / whole
    top = max(events)
    event = EVENTS[events.index(top)]
    if from_outlet and exp(events[_EARNINGS] - top) + exp(events[_FINANCIALS] - top) >= 1:
        # Bare figures are a kind of their own only among posts, where robots send them.
        event = "earnings"
    return Worth(impact, counts, event)
