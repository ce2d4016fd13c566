"""The events of a period. Both ends are included."""

from datetime import datetime

from msgspec.structs import asdict

from tickerstorm.choices import Desk
from tickerstorm.queries.lookup import kept_in
from tickerstorm.records import Event
from tickerstorm.settings import Settings
from tickerstorm.signals.events import SERIES, Hours, Told, event_of, hours_by_event
from tickerstorm.state.keys import key_of, name_of
from tickerstorm.store import Store
from tickerstorm.times import DAY_MS, from_ms

FOLLOWED_DAYS = 7
"""How far outside a period its events are followed."""


class EventWithin(Event, frozen=True, kw_only=True):
    """An event with what a period holds of it, by the hour."""

    mentions_within: int
    peak_at: datetime
    """The first post of its weightiest hour within the period."""


def events(store: Store, settings: Settings, company: str | None, since_ms: int, until_ms: int) -> list[Event]:
    """The events of one company or all that overlap a period, the newest first."""
    return [event for event, _ in _with_hours(store, settings, company, since_ms, until_ms)]


def events_within(store: Store, settings: Settings, company: str, since_ms: int, until_ms: int) -> list[EventWithin]:
    """The same, for a chart, on which an event that began earlier must have a place too."""
    found = []
    for event, hours in _with_hours(store, settings, company, since_ms, until_ms):
        within = [told for told in hours if told.last_ms >= since_ms and told.first_ms <= until_ms]
        peak = max(within, key=lambda told: (told.impact, told.mentions), default=None)
        peak_at = from_ms(max(since_ms, peak.first_ms if peak else since_ms))
        found.append(EventWithin(**asdict(event), mentions_within=sum(t.mentions for t in within), peak_at=peak_at))
    return found


def _with_hours(
    store: Store, settings: Settings, company: str | None, since_ms: int, until_ms: int
) -> list[tuple[Event, list[Told]]]:
    if (header := store.header()) is None:
        return []
    first_ms = (since_ms // DAY_MS - FOLLOWED_DAYS) * DAY_MS
    first_ms = max(first_ms, kept_in(header).get("events", first_ms))
    cells = list(store.scan(SERIES.name, company, first_ms, until_ms + FOLLOWED_DAYS * DAY_MS))
    # An event that overlaps the period has posts in it, or on both sides with no day of silence between them.
    low, high = key_of((since_ms // DAY_MS - 1) * DAY_MS), key_of(until_ms + 2 * DAY_MS)
    tallies: dict[tuple[str, str], Hours] = {(c.company, name_of(c.key)): {} for c in cells if low <= c.key < high}
    for cell in cells:
        if (hours := tallies.get((cell.company, name_of(cell.key)))) is not None:
            hours |= SERIES.decode(cell.value)
    name = Desk(settings, store).registry().name
    found = [
        (event_of(owner, name(owner), kind, header.mode, told), told)
        for (owner, kind), hours in tallies.items()
        for told in [[hours[hour] for hour in run] for run in hours_by_event(hours)]
        if told[0].first_ms <= until_ms and told[-1].last_ms >= since_ms
    ]
    return sorted(found, key=lambda one: (one[0].first_seen, one[0].id), reverse=True)
