"""When the daily brief is due."""

import time
from collections.abc import Callable
from datetime import UTC, datetime

from tickerstorm.choices import CurrentChoices
from tickerstorm.choices.daily_time import daily_time
from tickerstorm.delivery.brief import brief_message, make_brief
from tickerstorm.delivery.message import Message
from tickerstorm.store import Store

ASLEEP_AFTER_S = 30.0
"""A longer gap between two ticks means that the machine slept."""


class BriefSchedule:
    def __init__(
        self, store: Store, choices: CurrentChoices, catch_up_s: float, clock: Callable[[], float] = time.time
    ) -> None:
        """After a start or a sleep the brief waits `catch_up_s` for the sources, or it would tell of no news."""
        self._store, self._choices, self._catch_up_s, self._clock = store, choices, catch_up_s, clock
        self._awake_since = self._ticked_at = clock()
        self._due_at: datetime | None = None

    def tick(self) -> None:
        """To be called every few seconds."""
        now, due_at = self._clock(), None
        if abs(now - self._ticked_at) > ASLEEP_AFTER_S:
            self._awake_since = now
        if (written := self._choices.get().brief_at) and now - self._awake_since >= self._catch_up_s:
            due_at = daily_time(written).on_day_of(datetime.fromtimestamp(now, UTC))
        self._due_at, self._ticked_at = due_at if due_at and due_at.timestamp() <= now else None, now

    def due_day(self, last_day: str) -> str | None:
        """Today, if its brief is due to a receiver that last had one on `last_day`."""
        due_at, is_current = self._due_at, abs(self._clock() - self._ticked_at) <= ASLEEP_AFTER_S
        day = due_at.date().isoformat() if due_at and is_current else None
        return day if day != last_day else None

    def message(self) -> Message:
        """However late it is sent, it reaches back to the close before its time."""
        choices = self._choices.get()
        return brief_message(make_brief(self._store, choices, choices.watchlist, closed_before=self._due_at))
