"""Makes one event of the many posts about a happening.

A cell tallies one company's posts of one kind, hour by hour, in a way that does not depend on their order. An hour
begins an event if it follows a day of silence, or if it is a surge amid chatter that has been going on for a while.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b

import msgspec
from msgspec import Struct

from tickerstorm.records import Event, Mode
from tickerstorm.signals.cells import Cells
from tickerstorm.signals.samples import LEAST_WEIGHT
from tickerstorm.state import CellReader, Entry, Key, Row
from tickerstorm.times import DAY_MS, HOUR_MS, from_ms

KIND = "events"

ANNOUNCED = "announced"
"""The first hours of the events that were announced. Like alerts, these depend on the order of the posts."""

KINDS = (KIND, ANNOUNCED)

SILENCE_H = 24
BUILD_UP_H = 6
"""Posts this shortly before a surge are the start of the same story."""

SURGE_MENTIONS = 5
POSTS_IN_AN_EVENT = 5
FOLLOWED_DAYS = 7
"""How far outside a period its events are followed."""

LEADING_SHARE = 0.1

SAME_HAPPENING = {"financials": "earnings"}


class Tally(Struct, gc=False, array_like=True):
    first_ms: int
    last_ms: int
    mentions: int
    posts: list[tuple[int, str]]
    """The time and id of the earliest few."""


Hours = dict[int, Tally]

_hours = msgspec.json.Decoder(Hours)
_announced = msgspec.json.Decoder(list[int])


def wanted(company: str, entries: Sequence[Entry]) -> Iterable[Key]:
    """The cells that `add` will read."""
    return _nearby(company, _grouped(entries))


def add(
    cells: Cells,
    company: str,
    entries: Sequence[Entry],
    first_days: Mapping[str, int],
    name_of: Callable[[str], str],
    mode: Mode,
) -> list[Event]:
    """Takes in rows that are new to the store. Gives the events to announce, each only once."""
    grouped = {place: rows for place, rows in sorted(_grouped(entries).items()) if place[1] >= first_days[KIND]}
    if not grouped:
        return []
    cells.fetch(_nearby(company, grouped))
    for (kind, day), rows in grouped.items():
        key = KIND, day, company, kind
        cells.put(key, _tallied(cells.get(key, _hours) or {}, rows))

    told = []
    for (kind, day), rows in grouped.items():
        hours: Hours = {}
        for key in _around(KIND, company, kind, day):
            hours |= cells.get(key, _hours) or {}
        touched = {row.time_ms // HOUR_MS for row in rows}
        for run in _runs(hours):
            if run[0] in touched and _is_news(cells, company, kind, run):
                told.append(_event(company, name_of(company), kind, mode, [hours[hour] for hour in run]))
    return told


def between(
    store: CellReader, company: str | None, since_ms: int, until_ms: int, name_of: Callable[[str], str], mode: Mode
) -> list[Event]:
    """The events of one company or all that overlap a period, the newest first."""
    tallies: dict[tuple[str, str], Hours] = defaultdict(dict)
    for key, data in store.scan(KIND, since_ms // DAY_MS - FOLLOWED_DAYS, until_ms // DAY_MS + FOLLOWED_DAYS, company):
        tallies[key[2:]] |= _hours.decode(data)
    found = [
        _event(owner, name_of(owner), kind, mode, [hours[hour] for hour in run])
        for (owner, kind), hours in tallies.items()
        for run in _runs(hours)
        if hours[run[0]].first_ms <= until_ms and hours[run[-1]].last_ms >= since_ms
    ]
    return sorted(found, key=lambda event: (event.first_seen, event.id), reverse=True)


def leading(recent: Sequence[Row]) -> str | None:
    """The kind of event that an alert's rows mostly tell of, if any."""
    weights: Counter[str] = Counter()
    for row in recent:
        if row.event:
            weights[SAME_HAPPENING.get(row.event, row.event)] += row.weight
    kind = max(sorted(weights), key=weights.__getitem__, default=None)
    return kind if kind and weights[kind] >= LEADING_SHARE * sum(row.weight for row in recent) else None


def _grouped(entries: Sequence[Entry]) -> dict[tuple[str, int], list[Row]]:
    """The rows that tell of an event, by its kind and day. Lists and promotions tell of none."""
    grouped: dict[tuple[str, int], list[Row]] = {}
    for entry in entries:
        if (row := entry.row).event and row.base_weight >= LEAST_WEIGHT:
            grouped.setdefault((SAME_HAPPENING.get(row.event, row.event), row.time_ms // DAY_MS), []).append(row)
    return grouped


def _nearby(company: str, places: Iterable[tuple[str, int]]) -> list[Key]:
    return list({key for kind, day in places for cell in KINDS for key in _around(cell, company, kind, day)})


def _around(cell_kind: str, company: str, kind: str, day: int) -> list[Key]:
    """The cells that settle whether one of a day's hours begins an event."""
    return [(cell_kind, other, company, kind) for other in range(day - 2, day + 2)]


def _tallied(hours: Hours, rows: Sequence[Row]) -> Hours:
    for row in rows:
        tally = hours.setdefault(row.time_ms // HOUR_MS, Tally(row.time_ms, row.time_ms, 0, []))
        tally.first_ms, tally.last_ms = min(tally.first_ms, row.time_ms), max(tally.last_ms, row.time_ms)
        tally.mentions += 1
        tally.posts = sorted([*tally.posts, (row.time_ms, row.post_id)])[:POSTS_IN_AN_EVENT]
    return dict(sorted(hours.items()))


def _runs(hours: Hours) -> Iterator[list[int]]:
    """The hours of each event."""
    run: list[int] = []
    for hour in sorted(hours):
        if run and (hour - run[-1] > SILENCE_H or _begins_surge(hours, hour)):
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


def _is_news(cells: Cells, company: str, kind: str, run: Sequence[int]) -> bool:
    """Whether an event is yet to be announced, which it then counts as. A late post may have moved its start."""
    day = run[0] // 24
    keys = _around(ANNOUNCED, company, kind, day)[1:]
    announced = {key[1]: cells.get(key, _announced) or [] for key in keys}
    if any(run[0] - BUILD_UP_H <= hour <= run[-1] for hours in announced.values() for hour in hours):
        return False
    cells.put((ANNOUNCED, day, company, kind), [*announced[day], run[0]])
    return True


def _event(company: str, name: str, kind: str, mode: Mode, tallies: Sequence[Tally]) -> Event:
    identity = f"{company} {kind} {tallies[0].first_ms // HOUR_MS}"
    return Event(
        id=blake2b(identity.encode(), digest_size=8).hexdigest(),
        mode=mode,
        company=company,
        name=name,
        event=kind,
        first_seen=from_ms(tallies[0].first_ms),
        last_seen=from_ms(tallies[-1].last_ms),
        mentions=sum(tally.mentions for tally in tallies),
        posts=tuple([post_id for tally in tallies for _, post_id in tally.posts][:POSTS_IN_AN_EVENT]),
    )
