"""What is owed to one receiver. The queue is the store's stream of alerts, and a note says how far it is done.

Processes take turns: one writes its name in the note, and keeps marking it while it sends. The others take over when
they have watched the note stand still for `TURN_LAPSES_S`, so no two clocks need agree. The note moves on only after a
message has been taken, so a kill at that very moment can repeat it, and nothing can lose it.
"""

import logging
import secrets
import time
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from tickerstorm.queries.receivers import BOOK, Progress, progress_in
from tickerstorm.records import Alert
from tickerstorm.store import Store
from tickerstorm.store.base import START

log = logging.getLogger(__name__)

TURN_LAPSES_S = 6.0

MAX_AGE = timedelta(days=7)
"""From `seen_at`. An alert that has found no taker in this long is given up."""

INHERITED_FOR = timedelta(days=1)
"""A new address takes over what was owed to a failing one of the same service, if that was in use so recently."""

_PAGE = 500
_MAX_LOOK_BACK = 5000

_alert = msgspec.json.Decoder(Alert)


class Owed(NamedTuple):
    alerts: list[Alert]
    too_old: list[Alert]
    cursor: str
    """Where the queue stands once these are dealt with."""


class TurnLost(Exception):
    """Another process has taken over, or the store was emptied."""


class Queue:
    def __init__(self, store: Store, key: str, receiver: str) -> None:
        """A receiver that the store does not know is owed the alerts from now on."""
        self._store, self._key, self._receiver = store, key, receiver
        self._me = secrets.token_hex(4)
        notes, now = store.notes(BOOK), datetime.now(UTC)
        self._note: str | None = None
        self.sender_is_alive = False
        """Whether another process has been seen to mark the note."""
        self._unchanged_since = time.monotonic()
        cursor = next((cursor for cursor, _ in store.newest("alerts", 1)), START)
        self.progress = Progress(receiver=receiver, cursor=cursor, done_until=now, marked_at=now)
        if key not in notes:
            if before := self._predecessor(notes.values(), now):
                self.progress = replace(self.progress, cursor=before.cursor, done_until=before.done_until)
            store.swap_note(BOOK, key, None, _encoded(self.progress))

    def refresh(self) -> None:
        while (note := self._store.notes(BOOK).get(self._key)) is None:
            again = replace(self.progress, cursor=self._cursor_at(self.progress.done_until), sender=None)
            self._store.swap_note(BOOK, self._key, None, _encoded(again))
        if note != self._note:
            self.sender_is_alive = self._note is not None
            self._note, self.progress, self._unchanged_since = note, progress_in(note), time.monotonic()

    def is_behind(self) -> bool:
        return self._store.read("alerts", self.progress.cursor, 1) != []

    def forget_watching(self) -> None:
        """While the store was away, the sender could not mark the note."""
        self._unchanged_since = time.monotonic()

    def take_turn(self) -> bool:
        lapsed = time.monotonic() - self._unchanged_since > TURN_LAPSES_S
        return (self.progress.sender in (None, self._me) or lapsed) and self._swap(sender=self._me)

    def mark(self, **changes: Any) -> None:
        """Keeps the turn, and changes these fields of the note."""
        while not self._swap(**changes):
            # A write whose answer was lost may have been made all the same.
            self.refresh()
            if self.progress.sender != self._me:
                raise TurnLost

    def owed(self, limit: int) -> Owed:
        """The first alerts that are owed. The cursor may move on though there are none. It needs the turn."""
        cursor, oldest = self.progress.cursor, datetime.now(UTC) - MAX_AGE
        found = self._store.read("alerts", cursor, _PAGE)
        if found is None:
            self.mark(cursor=self._cursor_at(self.progress.done_until))
            return self.owed(limit)
        alerts: list[Alert] = []
        too_old: list[Alert] = []
        for cursor, data in found:  # noqa: B007
            if (alert := _alert_in(data)) and alert.seen_at:
                (alerts if alert.seen_at > oldest else too_old).append(alert)
                if len(alerts) == limit:
                    break
        return Owed(alerts, too_old, cursor)

    def settle(self, owed: Owed, **changes: Any) -> None:
        times = [alert.seen_at for alert in (*owed.too_old, *owed.alerts) if alert.seen_at]
        self.mark(cursor=owed.cursor, done_until=max([self.progress.done_until, *times]), **changes)

    def _swap(self, **changes: Any) -> bool:
        progress = replace(self.progress, receiver=self._receiver, marked_at=datetime.now(UTC), **changes)
        if swapped := self._store.swap_note(BOOK, self._key, self._note, note := _encoded(progress)):
            self._note, self.progress, self._unchanged_since = note, progress, time.monotonic()
        return swapped

    def _cursor_at(self, done_until: datetime) -> str:
        """Finds the place again, after the store has lost the note or the message that it pointed to."""
        if self.progress.problem:
            log.warning("The store has lost data. Alerts in it that were owed to %s are given up.", self._receiver)
        found = self._store.newest("alerts", _MAX_LOOK_BACK)
        for cursor, data in found:
            if (alert := _alert_in(data)) and alert.seen_at and alert.seen_at <= done_until:
                return cursor
        if len(found) < _MAX_LOOK_BACK:
            return START
        log.warning("%s is too far behind: all but the last %d alerts are given up.", self._receiver, _MAX_LOOK_BACK)
        return found[-1][0]

    def _predecessor(self, notes: Iterable[str], now: datetime) -> Progress | None:
        service = self._receiver.split()[0].removesuffix("s")
        same = [one for one in map(progress_in, notes) if one.receiver.split()[0].removesuffix("s") == service]
        last = max(same, key=lambda one: one.marked_at, default=None)
        return last if last and last.problem and now - last.marked_at < INHERITED_FOR else None


def _encoded(progress: Progress) -> str:
    return msgspec.json.encode(progress).decode()


def _alert_in(data: bytes) -> Alert | None:
    try:
        return _alert.decode(data)
    except (msgspec.DecodeError, UnicodeDecodeError):
        log.warning("A message in the stream of alerts is no alert, and is passed over.")
        return None
