"""What a post weighs, given how many of its story and of its author's posts came before it.

A story's shares change only when its authors double, so a late post changes few of the weights after it.
"""

from math import log

from tickerstorm.state.rows import FULL_WEIGHT, Row

POSTS_BY_AN_AUTHOR = 8
"""An author's n-th post on a company in a day weighs 1/n, and those past this many weigh nothing."""

MAX_STORY_AUTHORS = 4096
"""Authors past this many add to a story's volume, and no longer to its weight."""


def weights(row: Row, earlier_authors: int, earlier_by_author: int) -> tuple[int, int]:
    """The weight and volume of a post whose story has had so many other authors.

    A story of n authors weighs about 1 + ln n, so a flood cannot turn a score. Its volume is about 2.4 √n, so that
    news which many pass on still shows in `buzz`.
    """
    weight = volume = row.base_weight / (earlier_by_author + 1)
    if earlier_authors:
        doubled_to = 1 << ((earlier_authors + 1).bit_length() - 1)
        volume *= row.audience / FULL_WEIGHT / doubled_to**0.5
        weight *= row.audience / FULL_WEIGHT * log(2) / doubled_to if doubled_to < MAX_STORY_AUTHORS else 0.0
    return round(weight), max(1, round(volume))
