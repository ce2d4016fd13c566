"""What a post weighs, given its impact and how many of its story and of its author's posts came before it.

A share changes only when such a count doubles, so a late post changes few of the weights after it.
"""

from math import log

from tickerstorm.state.rows import FULL_WEIGHT, Row

POSTS_BY_AN_AUTHOR = 8
"""An author's n-th post on a company in a day weighs 1/n, and those past this many weigh nothing."""

MAX_STORY_AUTHORS = 4096
"""Authors past this many add to a story's volume, and no longer to its weight."""

DECISIVE_WEIGHT = 10
"""An outlet's item weighs this many times its impact: 0.5 for opinion, 3.5 for news and 10 for decisive news."""


def impact_weight(impact: float) -> int:
    return max(1, round(DECISIVE_WEIGHT * impact * FULL_WEIGHT))


def weights(row: Row, earlier_authors: int, earlier_by_author: int) -> tuple[int, int]:
    """The weight and volume of a post whose story has had so many other authors.

    A story of n authors weighs about 1 + ln n, so a flood cannot turn a score. Its volume is about 2.4 √n, so that
    news which many pass on still shows in `buzz`.
    """
    weight = volume = row.base_weight / (earlier_by_author + 1)
    if earlier_authors:
        doubled_to = _doubled_to(earlier_authors + 1)
        volume *= row.audience / FULL_WEIGHT / doubled_to**0.5
        weight *= row.audience / FULL_WEIGHT * log(2) / doubled_to if doubled_to < MAX_STORY_AUTHORS else 0.0
    return round(weight), max(1, round(volume))


def beyond(row: Row, highest_before: int) -> int:
    """The least weight of a report in a story whose impact weight was this: it adds all by which it matters more."""
    return max(0, row.base_weight * (row.impact_weight - highest_before) // row.impact_weight)


def among_opinions(weight: int, earlier_opinions: int) -> int:
    """The outlets' opinions of a company in a day halve in weight from the fourth on, the eighth, and so on."""
    return round(weight / max(1, _doubled_to(earlier_opinions + 1) / 2))


def _doubled_to(count: int) -> int:
    return 1 << (count.bit_length() - 1)
