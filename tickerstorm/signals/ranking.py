"""The order of the board."""

from collections.abc import Iterable
from datetime import UTC, datetime

from tickerstorm.records import Update
from tickerstorm.state.records import Header
from tickerstorm.times import from_ms


def reader_now(header: Header | None) -> datetime:
    """The time that `stale_at` is compared with: the clock's for a live store, else that of its newest post."""
    return datetime.now(UTC) if header is None or header.mode == "live" else from_ms(header.clock_ms)


def ranked(updates: Iterable[Update], now: datetime) -> list[Update]:
    """Companies with fresh evidence by score, the highest first. Then thin and stale ones, by the posts that count."""

    def place(update: Update) -> tuple[bool, bool, bool, float, str]:
        stale = update.stale_at <= now
        counted = update.mentions - update.uncounted
        return not counted, stale, update.thin, -(counted if stale or update.thin else update.score), update.company

    return sorted(updates, key=place)
