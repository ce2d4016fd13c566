"""Judges an outlet's item by its headline, and turns to the summary only for what that leaves open."""

from collections.abc import Callable, Sequence

from tickerstorm.records import Link
from tickerstorm.text.spans import links_before
from tickerstorm.text.worth.logits import PASSING, Worth

Judge = Callable[[str, Sequence[Link]], list[Worth]]

PLAIN_IMPACT = 0.5
"""A headline with this much needs no summary. So much makes a company of the summary count beside the headline's."""


def headline_first(text: str, links: Sequence[Link], judge: Judge) -> list[Worth]:
    headline, _, summary = text.partition("\n")
    if not summary:
        return judge(text, links)
    leading = links_before(links, len(headline)) if links[0].spans else list(links)
    if not leading:
        return judge(text, links)
    first = dict(zip((link.company for link in leading), judge(headline, leading), strict=True))
    if len(leading) == len(links) and all(map(_is_settled, first.values())):
        return list(first.values())
    return [_of_both(first.get(link.company), whole) for link, whole in zip(links, judge(text, links), strict=True)]


def _is_settled(by_headline: Worth) -> bool:
    return not by_headline.counts or by_headline.impact >= PLAIN_IMPACT


def _of_both(by_headline: Worth | None, whole: Worth) -> Worth:
    if by_headline is None:
        return whole if whole.impact >= PLAIN_IMPACT else PASSING
    return by_headline if _is_settled(by_headline) or not whole.counts or whole.impact <= by_headline.impact else whole
