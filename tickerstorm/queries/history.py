"""A company's bars, in all or by source."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter
from typing import Literal

from msgspec import Struct
from msgspec.structs import astuple, replace

from tickerstorm.queries import stored_rows, tails
from tickerstorm.queries.lookup import kept_in
from tickerstorm.records import Bar
from tickerstorm.signals import sums
from tickerstorm.signals.sums import CONSUMER, COUNTED, Sums, Talk, step_and_source
from tickerstorm.state.keys import time_of
from tickerstorm.state.records import Header
from tickerstorm.state.rows import FULL_WEIGHT
from tickerstorm.store import Store
from tickerstorm.times import DAY_MS, HOUR_MS, LAST_DAY, MINUTE_MS, from_ms

Interval = Literal["minute", "hour", "day"]
SPAN_MS: dict[Interval, int] = {"minute": MINUTE_MS, "hour": HOUR_MS, "day": DAY_MS}

MAX_DAYS_BY_HOUR = 60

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
    clipped: bool = False,
) -> Iterator[Bar]:
    """The bars of one company or all that overlap a period, the oldest first. Quiet intervals have none.

    If they are `clipped`, the first and last hold only the period's posts, as far as their rows are kept.
    """
    header = store.header()
    since_ms = max(since_ms, kept_in(header).get(interval, since_ms))
    parts = _parts(store, company, interval, since_ms, until_ms, header if clipped else None)
    for (start_ms, owner), own in groupby((one for one in parts if source in (None, one[2])), key=itemgetter(0, 1)):
        figures = _figures(own)
        yield Bar(owner, from_ms(start_ms), figures[0] or 0.0, *figures[1:])


def by_source(store: Store, company: str, since_ms: int, until_ms: int, clipped: bool = False) -> list[SourceFigures]:
    """From the hours that overlap the period, or the days where hours are gone. The busiest source is first."""
    if (header := store.header()) is None:
        return []
    is_long = min(until_ms, header.newest_ms) - since_ms > MAX_DAYS_BY_HOUR * DAY_MS
    interval: Interval = "day" if is_long or since_ms < kept_in(header).get("hour", since_ms) else "hour"
    sources: dict[str, list[_Part]] = defaultdict(list)
    for part in _parts(store, company, interval, since_ms, until_ms, header if clipped else None):
        sources[part[2]].append(part)
    found = [SourceFigures(source, *_figures(parts)) for source, parts in sources.items()]
    return sorted(found, key=lambda one: (-one.mentions, one.source))


def csv_row(figures: Bar | SourceFigures) -> tuple[object, ...]:
    """Where no post counts there is no score, though a bar's JSON has 0."""
    return astuple(figures if figures.weight else replace(figures, score=None))


def _parts(
    store: Store, company: str | None, interval: Interval, since_ms: int, until_ms: int, clipping: Header | None
) -> Iterator[_Part]:
    span_ms = SPAN_MS[interval]
    if until_ms % DAY_MS == 0 and until_ms > since_ms and not clipping:
        # A period that ends at midnight does not mean the day that then begins.
        until_ms -= 1
    if clipping is None:
        return _summed(store, company, interval, since_ms, until_ms)

    def edge(first_ms: int, last_ms: int) -> Iterator[_Part]:
        if first_ms > last_ms:
            return iter(())
        is_kept = clipping.rows_from_ms is None or first_ms > clipping.rows_from_ms
        return (_from_rows if is_kept else _summed)(store, company, interval, first_ms, last_ms)

    whole_from_ms = min(since_ms + -since_ms % span_ms, until_ms + 1)
    whole_until_ms = max(whole_from_ms, until_ms + 1 - (until_ms + 1) % span_ms)
    whole = (
        _summed(store, company, interval, whole_from_ms, whole_until_ms - 1) if whole_until_ms > whole_from_ms else ()
    )
    return chain(edge(since_ms, whole_from_ms - 1), whole, edge(whole_until_ms, until_ms))


def _summed(store: Store, company: str | None, interval: Interval, since_ms: int, until_ms: int) -> Iterator[_Part]:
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
        yield from sorted(found, key=itemgetter(0, 1))


def _from_rows(store: Store, company: str | None, interval: Interval, since_ms: int, until_ms: int) -> Iterator[_Part]:
    """Of a period within one bar."""
    parts: dict[tuple[str, str, Talk], Sums] = defaultdict(Sums)
    for owner, row in stored_rows.between(store, company, since_ms, until_ms):
        talks = sums.talks_of(row)
        parts[owner, row.network, talks[0]].mentions += 1
        for talk in talks:
            sums.add_to([parts[owner, row.network, talk]], row, talk, 1, None)
    return ((since_ms - since_ms % SPAN_MS[interval], *name, parts[name]) for name in sorted(parts))


def _figures(parts: Iterable[_Part]) -> tuple[float | None, int, int, int, int, float, float | None, int]:
    talks: dict[str, list[Sums]] = {COUNTED: [], CONSUMER: []}
    mentions = 0
    for *_, talk, part in parts:
        mentions += part.mentions
        talks.get(talk, []).append(part)
    counted, consumer = sums.total(talks[COUNTED]), sums.total(talks[CONSUMER])
    labels = counted.positive, counted.neutral, counted.negative
    return counted.mean, mentions, *labels, counted.weight / FULL_WEIGHT, consumer.mean, consumer.posts
