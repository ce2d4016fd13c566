"""Sums up the rows of each story."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest
from math import exp2
from operator import attrgetter

from msgspec import Struct

from tickerstorm.records import FILINGS
from tickerstorm.signals import events
from tickerstorm.signals.rows import term_hashes
from tickerstorm.state.rows import Row

_WEIGHT = attrgetter("weight")


class Summary(Struct, frozen=True):
    """A story within some period."""

    first: Row
    last_ms: int
    last_text_id: str
    posts: int
    authors: int
    weight: int
    sentiment: float


def weightiest(rows: Iterable[Row], limit: int) -> list[Summary]:
    """The stories of some rows, given in any order. Among equals, one that tells of an event is first."""

    def merit(story: Sequence[Row]) -> tuple[int, bool, float, str]:
        told = any(row.event for row in story)
        return weights[story[0].story], told, max([abs(row.score) for row in story]), story[0].story

    stories = _grouped(rows)
    weights = {story[0].story: sum(map(_WEIGHT, story)) for story in stories}
    least = min(nlargest(limit, weights.values()), default=0)
    contenders = [story for story in stories if weights[story[0].story] >= least]
    return [_summary(story) for story in nlargest(limit, contenders, key=merit)]


def leading(rows: Sequence[Row], direction: int, half_life_s: float, topics: Sequence[str] = ()) -> Summary | None:
    """The story that does most to a score now: up (1) or down (-1). With no direction, to its volume.

    One that has the leading topics or event counts for more, since it says what the others only react to.
    """
    event, terms = events.leading(rows), [term_hashes([topic]) for topic in topics]
    newest_ms = max([row.time_ms for row in rows], default=0)

    def force(story: Sequence[Row]) -> tuple[float, int, str]:
        parts = [
            exp2((row.time_ms - newest_ms) / 1000 / half_life_s)
            * row.kind_weight
            * (row.spam_weight * row.score * direction if direction else row.volume * (1 + abs(row.sentiment)))
            for row in story
        ]
        on_topic = sum(any(term in row.term_hashes for row in story) for term in terms)
        on_event = event is not None and any(events.happening(row) == event for row in story)
        return round(sum(sorted(parts)) * (1 + on_topic + 2 * on_event)), len(story), story[0].story

    best = max(_grouped(rows), key=force, default=None)
    return _summary(best) if best else None


def _grouped(rows: Iterable[Row]) -> Iterable[list[Row]]:
    """A filing is news though it weighs nothing. Other posts that do not count make no story."""
    stories: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if row.kind_weight or row.network == FILINGS:
            stories[row.story].append(row)
    return stories.values()


def _summary(story: list[Row]) -> Summary:
    story = sorted(story, key=lambda row: (row.time_ms, row.post_id))
    weight = sum([row.weight for row in story])
    sentiment = sum([row.weight * row.sentiment for row in story]) / weight if weight else story[0].sentiment
    authors = len({row.author or row.post_id for row in story})
    return Summary(story[0], story[-1].time_ms, story[-1].text_id, len(story), authors, weight, round(sentiment, 4))
