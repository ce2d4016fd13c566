"""A company's bars, in all or by source."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Literal

from msgspec import Struct

from tickerstorm.queries import tails
from tickerstorm.queries.lookup import kept_since
from tickerstorm.records import Bar
from tickerstorm.signals import sums
from tickerstorm.signals.sums import CONSUMER, COUNTED, Sums, step_and_source
from tickerstorm.state.keys import time_of
from tickerstorm.state.rows import FULL_WEIGHT
from tickerstorm.store import Store
from tickerstorm.times import DAY_MS, HOUR_MS, LAST_DAY, MINUTE_MS, from_ms

Interval = Literal["minute", "hour", "day"]
SPAN_MS: dict[Interval, int] = {"minute": MINUTE_MS, "hour": HOUR_MS, "day": DAY_MS}

_SERIES = {"minute": (sums.MINUTES, HOUR_MS), "hour": (sums.HOURS, HOUR_MS), "day": (sums.DAYS, DAY_MS)}

_Part = tuple[int, str, str, str, Sums]
"""The start of a bar, its company, a source and a kind of talk, with their sums."""


class SourceFigures(Struct, frozen=True):
    """A company's figures over a period from one source. The source is empty where a migrated store cannot tell."""

    source: str
    score: float | None
    mentions: int
    positive: int
    neutral: int
    negative: int
    weight: float
    consumer_score: float | None
    consumer_mentions: int


def bars(
    store: Store,
    company: str | None,
    interval: Interval,
    since_ms: int = 0,
    until_ms: int = LAST_DAY * DAY_MS,
    source: str | None = None,
) -> Iterator[Bar]:
    """The bars of one company or all that overlap a period, the oldest first. Quiet intervals have none."""
    since_ms = max(since_ms, kept_since(store).get(interval, since_ms))
    parts = (part for part in _parts(store, company, interval, since_ms, until_ms) if source in (None, part[2]))
    for (start_ms, owner), own in groupby(parts, key=lambda part: part[:2]):
        figures = _figures(own)
        yield Bar(owner, from_ms(start_ms), figures[0] or 0.0, *figures[1:])


def by_source(store: Store, company: str, since_ms: int, until_ms: int) -> list[SourceFigures]:
    """From the hours that overlap the period, or the days where hours are gone. The busiest source is first."""
    interval: Interval = "day" if since_ms < kept_since(store).get("hour", since_ms) else "hour"
    if min(until_ms, header.newest_ms if (header := store.header()) else 0) - since_ms > 60 * DAY_MS:
        interval = "day"
    sources: dict[str, list[_Part]] = defaultdict(list)
    for part in _parts(store, company, interval, since_ms, until_ms):
        sources[part[2]].append(part)
    found = [SourceFigures(source, *_figures(parts)) for source, parts in sources.items()]
    return sorted(found, key=lambda one: (-one.mentions, one.source))


def _parts(store: Store, company: str | None, interval: Interval, since_ms: int, until_ms: int) -> Iterator[_Part]:
    (series, cell_ms), span_ms = _SERIES[interval], SPAN_MS[interval]
    cells = tails.scan(store, series, company, since_ms - since_ms % cell_ms, until_ms)
    for key, together in groupby(cells, key=lambda cell: cell.key):
        found = []
        for cell in together:
            for name, part in series.decode(cell.value).items():
                step, source = step_and_source(name)
                start_ms = time_of(key) + (step * span_ms if span_ms < cell_ms else 0)
                if since_ms - span_ms < start_ms <= until_ms:
                    found.append((start_ms, cell.company, source, name[0], part))
        yield from sorted(found, key=lambda part: part[:2])


def _figures(parts: Iterable[_Part]) -> tuple[float | None, int, int, int, int, float, float | None, int]:
    talks: dict[str, list[Sums]] = {COUNTED: [], CONSUMER: []}
    mentions = 0
    for *_, talk, part in parts:
        mentions += part.mentions
        talks.get(talk, []).append(part)
    counted, consumer = sums.total(talks[COUNTED]), sums.total(talks[CONSUMER])
    labels = counted.positive, counted.neutral, counted.negative
    return counted.mean, mentions, *labels, counted.weight / FULL_WEIGHT, consumer.mean, consumer.posts
