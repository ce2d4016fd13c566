"""Sums up the rows of each story, and says which stories matter most."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest
from math import exp2

from msgspec import Struct

from tickerstorm.records import OPINION_IMPACT, OUTLETS, Label
from tickerstorm.signals import events
from tickerstorm.signals.rows import telling, term_hashes
from tickerstorm.signals.weights import DECISIVE_WEIGHT
from tickerstorm.state.rows import FULL_WEIGHT, Row

MAX_OUTLETS = 12

_BARE_SHARE = 0.1
"""A post of next to no words tells this much of what another would."""


class Summary(Struct, frozen=True):
    """A story within some period."""

    first: Row
    last_ms: int
    last_text_id: str
    posts: int
    authors: int
    weight: int
    sentiment: float
    most_telling: Row | None = None
    """None if that is the first."""
    outlets: tuple[str, ...] = ()
    impact: float | None = None
    """The highest of its rows'."""

    @property
    def shown(self) -> Row:
        """The row whose text stands for the story."""
        return self.most_telling or self.first

    @property
    def event(self) -> str | None:
        return self.shown.event

    @property
    def sign(self) -> Label:
        return self.shown.label


def summarise(story: Iterable[Row]) -> Summary:
    """From the rows of one story, in any order."""
    rows = sorted(story, key=lambda row: (row.time_ms, row.post_id))
    first, last, shown = rows[0], rows[-1], max(rows, key=telling)
    weight = sum([row.weight for row in rows])
    sentiment = sum([row.weight * row.sentiment for row in rows]) / weight if weight else shown.sentiment
    outlets = dict.fromkeys([row.author for row in rows if row.author and row.network in OUTLETS])
    return Summary(
        first,
        last.time_ms,
        last.text_id,
        len(rows),
        len({row.author or row.post_id for row in rows}),
        weight,
        round(sentiment, 4),
        None if shown is first else shown,
        tuple(outlets)[:MAX_OUTLETS],
        max([row.impact for row in rows if row.impact is not None], default=None),
    )


def weightiest(rows: Iterable[Row], limit: int) -> list[Summary]:
    """The stories that matter most among some rows, given in any order. Of equals, one with an event is first."""

    def merit(story: Sequence[Row]) -> tuple[int, bool, float, str]:
        told = any(row.event for row in story)
        return worth[story[0].story], told, max([abs(row.score) for row in story]), story[0].story

    stories = _grouped(rows)
    worth = {story[0].story: sum(map(_worth, story)) for story in stories}
    least = min(nlargest(limit, worth.values()), default=0)
    contenders = [story for story in stories if worth[story[0].story] >= least]
    return [summarise(story) for story in nlargest(limit, contenders, key=merit)]


def leading(rows: Sequence[Row], direction: int, half_life_s: float, topics: Sequence[str] = ()) -> Summary | None:
    """The story that best explains a move of the score: up (1) or down (-1). With no direction, of the volume.

    One that has the leading topics or event counts for more, since it says what the others only react to.
    """
    event, terms = events.leading(rows), [term_hashes([topic]) for topic in topics]
    newest_ms = max([row.time_ms for row in rows], default=0)

    def force(story: Sequence[Row]) -> tuple[float, int, str]:
        parts = [
            exp2((row.time_ms - newest_ms) / 1000 / half_life_s)
            * _matters(row)
            * (row.spam_weight * row.score * direction if direction else row.volume * (1 + abs(row.sentiment)))
            for row in story
        ]
        on_topic = sum(any(term in row.term_hashes for row in story) for term in terms)
        on_event = event is not None and any(events.happening(row) == event for row in story)
        return round(sum(sorted(parts)) * (1 + on_topic + 2 * on_event)), len(story), story[0].story

    best = max(_grouped(rows), key=force, default=None)
    return summarise(best) if best else None


def _worth(row: Row) -> int:
    return round(row.spam_weight * _matters(row))


def _matters(row: Row) -> float:
    """A person's news weighs no more in a score than an opinion does, but it explains more."""
    if row.impact is None:
        return row.kind_weight / FULL_WEIGHT
    share = 1.0 if row.is_notice else row.kind_weight / FULL_WEIGHT * (_BARE_SHARE if row.is_bare else 1)
    return share * DECISIVE_WEIGHT * max(row.impact, OPINION_IMPACT)


def _grouped(rows: Iterable[Row]) -> Iterable[list[Row]]:
    stories: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if row.is_news:
            stories[row.story].append(row)
    return stories.values()
