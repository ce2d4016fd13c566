"""The events of a period."""

from collections.abc import Callable

from tickerstorm.records import Event, Mode
from tickerstorm.signals.events import SERIES, Hours, event_of, hours_by_event
from tickerstorm.state.keys import key_of, name_of
from tickerstorm.state.reader import CellReader
from tickerstorm.times import DAY_MS

FOLLOWED_DAYS = 7
"""How far outside a period its events are followed."""


def between(
    store: CellReader,
    company: str | None,
    period: tuple[int, int],
    kept_from_ms: int,
    company_name: Callable[[str], str],
    mode: Mode,
) -> list[Event]:
    """The events of one company or all that overlap a period, the newest first."""
    since_ms, until_ms = period
    first_ms = max(kept_from_ms, (since_ms // DAY_MS - FOLLOWED_DAYS) * DAY_MS)
    cells = list(store.scan(SERIES.name, company, first_ms, until_ms + FOLLOWED_DAYS * DAY_MS))
    # An event that overlaps the period has posts in it, or on both sides with no day of silence between them.
    low, high = key_of((since_ms // DAY_MS - 1) * DAY_MS), key_of(until_ms + 2 * DAY_MS)
    tallies: dict[tuple[str, str], Hours] = {(c.company, name_of(c.key)): {} for c in cells if low <= c.key < high}
    for cell in cells:
        if (hours := tallies.get((cell.company, name_of(cell.key)))) is not None:
            hours |= SERIES.decode(cell.value)
    found = [
        event_of(owner, company_name(owner), kind, mode, [hours[hour] for hour in run])
        for (owner, kind), hours in tallies.items()
        for run in hours_by_event(hours)
        if hours[run[0]].first_ms <= until_ms and hours[run[-1]].last_ms >= since_ms
    ]
    return sorted(found, key=lambda event: (event.first_seen, event.id), reverse=True)
