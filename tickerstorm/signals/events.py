"""Makes one event of the many posts about a happening.

A cell tallies one company's posts of one kind, hour by hour, in a way that does not depend on their order. An hour
begins an event if it follows a day of silence, if it is a surge amid chatter that has been going on for a while, or if
it matters much more than the previews before it.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b

from msgspec import Struct

from tickerstorm.records import MIN_DECISIVE_IMPACT, MIN_NEWS_IMPACT, OUTLETS, Event, Label, Mode
from tickerstorm.signals.rows import url_of
from tickerstorm.signals.samples import MIN_WEIGHT
from tickerstorm.state.cells import Cells, Series, series_of
from tickerstorm.state.rows import Row
from tickerstorm.times import DAY_MS, HOUR_MS, from_ms

SILENCE_H = 24
BUILD_UP_H = 6
"""Posts this shortly before a surge are the start of the same story."""

SURGE_MENTIONS = 5
LEAP = 2
"""News has at least this many times the impact of its previews."""

POSTS_IN_AN_EVENT = 5

LEADING_SHARE = 0.1

SAME_HAPPENING = {"financials": "earnings"}


class Lead(Struct, frozen=True, gc=False, array_like=True, order=True):
    """The most telling of some posts."""

    from_outlet: bool
    impact: float
    sign: Label
    url: str


class Told(Struct, gc=False, array_like=True):
    """The posts of one hour that tell of one kind of event."""

    first_ms: int
    last_ms: int
    mentions: int
    posts: list[tuple[int, str]]
    """The time and id of the earliest few."""
    made_up: bool = False
    """Whether any is the demo's, which stays so when another run takes the store."""
    lead: Lead | None = None
    impact: int = 0
    """The sum over its posts, in hundredths. With `lead`, an hour of format 2 has none."""


Hours = dict[int, Told]

SERIES: Series[Hours] = series_of("events", Hours, dict, held=60)
"""A cell for each day, named by the kind of event."""

ANNOUNCED: Series[list[int]] = series_of("announced", list[int], list, held=60)
"""The first hours of the events that were announced. Like alerts, these depend on the order of the posts."""


def add(cells: Cells, company: str, new: Sequence[Row], company_name: Callable[[str], str], mode: Mode) -> list[Event]:
    """Takes in rows that are new to the store. Gives the events to announce, each only once."""
    grouped = sorted(_grouped(new).items())
    for series in (SERIES, ANNOUNCED) if grouped else ():
        cells.hold_from(series, (min([day for (_, day), _ in grouped]) - 2) * DAY_MS)
    for (kind, day), rows in grouped:
        _count(cells.get(SERIES, day * DAY_MS, kind, changing=True), rows, mode)

    told = []
    for (kind, day), rows in grouped:
        hours: Hours = {}
        # These days settle whether one of this day's hours begins an event.
        for other in range(day - 2, day + 2):
            hours |= cells.get(SERIES, other * DAY_MS, kind)
        touched = {row.time_ms // HOUR_MS for row in rows}
        for run in hours_by_event(hours):
            if run[0] in touched and _is_news(
                cells, kind, run, 0 if _breaks(hours, run[0]) and run[0] != min(hours) else BUILD_UP_H
            ):
                told.append(event_of(company, company_name(company), kind, mode, [hours[hour] for hour in run]))
    return told


def leading(recent: Sequence[Row]) -> str | None:
    """The kind of event that an alert's rows mostly tell of, if any."""
    weights: Counter[str] = Counter()
    for row in recent:
        if kind := same_happening(row.event):
            weights[kind] += row.weight
    kind = max(sorted(weights), key=weights.__getitem__, default=None)
    return kind if kind and weights[kind] >= LEADING_SHARE * sum(row.weight for row in recent) else None


def same_happening(event: str | None) -> str | None:
    return SAME_HAPPENING.get(event, event) if event else None


def happening(row: Row) -> str | None:
    """The kind of event that a row tells of. Lists, promotions and posts that do not count tell of none."""
    if row.event and row.base_weight >= MIN_WEIGHT and row.is_news:
        return same_happening(row.event)
    return None


def _grouped(rows: Sequence[Row]) -> dict[tuple[str, int], list[Row]]:
    grouped: dict[tuple[str, int], list[Row]] = {}
    for row in rows:
        if row.event and (kind := happening(row)):
            grouped.setdefault((kind, row.time_ms // DAY_MS), []).append(row)
    return grouped


def _count(hours: Hours, rows: Sequence[Row], mode: Mode) -> None:
    for row in rows:
        told = hours.setdefault(row.time_ms // HOUR_MS, Told(row.time_ms, row.time_ms, 0, []))
        told.first_ms, told.last_ms = min(told.first_ms, row.time_ms), max(told.last_ms, row.time_ms)
        told.mentions += 1
        told.made_up |= "demo" in (row.network, mode)
        told.posts = sorted([*told.posts, (row.time_ms, row.post_id)])[:POSTS_IN_AN_EVENT]
        if row.impact is not None:
            lead = Lead(row.network in OUTLETS, row.impact, row.label, url_of(row) or "")
            told.lead, told.impact = max(lead, told.lead or lead), told.impact + round(100 * row.impact)


def hours_by_event(hours: Hours) -> Iterator[list[int]]:
    """The hours of each event."""
    run: list[int] = []
    for hour in sorted(hours):
        if run and (hour - run[-1] > SILENCE_H or _begins_surge(hours, hour) or _breaks(hours, hour)):
            yield run
            run = []
        run.append(hour)
    if run:
        yield run


def _begins_surge(hours: Hours, hour: int) -> bool:
    def surges(hour: int) -> bool:
        if hour not in hours or hours[hour].mentions < SURGE_MENTIONS:
            return False
        return hours[hour].mentions >= sum(hours[h].mentions for h in range(hour - SILENCE_H, hour) if h in hours)

    return (
        surges(hour)
        and any(earlier in hours for earlier in range(hour - SILENCE_H, hour - BUILD_UP_H))
        and not any(map(surges, range(hour - SILENCE_H, hour)))
    )


def _breaks(hours: Hours, hour: int) -> bool:
    """Whether an hour brings the news itself, after a day in which there were only previews and chatter."""
    lead = hours[hour].lead
    if lead is None or lead.impact < (MIN_NEWS_IMPACT if lead.from_outlet else MIN_DECISIVE_IMPACT):
        return False
    before = [hours[earlier] for earlier in range(hour - SILENCE_H, hour) if earlier in hours]
    return all(told.lead and told.lead.impact * LEAP <= lead.impact for told in before)


def _is_news(cells: Cells, kind: str, run: Sequence[int], build_up_h: int) -> bool:
    """Whether an event is yet to be announced, which it then counts as. A late post may have moved its start."""
    day = run[0] // 24
    announced = [hour for other in range(day - 1, day + 2) for hour in cells.get(ANNOUNCED, other * DAY_MS, kind)]
    if any(run[0] - build_up_h <= hour <= run[-1] for hour in announced):
        return False
    cells.get(ANNOUNCED, day * DAY_MS, kind, changing=True).append(run[0])
    return True


def event_of(company: str, name: str, kind: str, mode: Mode, tallies: Sequence[Told]) -> Event:
    identity = f"{company} {kind} {tallies[0].first_ms // HOUR_MS}"
    lead = max([tally.lead for tally in tallies if tally.lead], default=None)
    return Event(
        id=blake2b(identity.encode(), digest_size=8).hexdigest(),
        mode="demo" if any(tally.made_up for tally in tallies) else mode,
        company=company,
        name=name,
        event=kind,
        first_seen=from_ms(tallies[0].first_ms),
        last_seen=from_ms(tallies[-1].last_ms),
        mentions=sum(tally.mentions for tally in tallies),
        posts=tuple([post_id for tally in tallies for _, post_id in tally.posts][:POSTS_IN_AN_EVENT]),
        sign=lead.sign if lead else None,
        impact=lead.impact if lead else None,
        url=lead.url or None if lead else None,
    )
