"""Brings one receiver what it is owed, on a thread of its own, so that it holds up neither scoring nor another."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from tickerstorm.delivery.queue import MAX_AGE, Owed, Queue, TurnLost
from tickerstorm.delivery.receiver import Failure, Receiver
from tickerstorm.delivery.schedule import BriefSchedule
from tickerstorm.errors import StoreDamaged, StoreUnavailable, TickerstormError
from tickerstorm.queries.alert_headlines import AlertWithHeadline, with_headlines
from tickerstorm.queries.receivers import IN_USE_FOR
from tickerstorm.retries import pause_s
from tickerstorm.store import Store

log = logging.getLogger(__name__)

POLL_S = 0.1
MARK_EVERY_S = 1.0
FIRST_PAUSE_S, MAX_PAUSE_S, MAX_RETRY_AFTER_S = 1.0, 60.0, 3600.0

QUIET_S, MAX_GATHER_S = 0.4, 1.0
"""A message to a person leaves once no alert has joined it for the first time, and after the second at the latest."""

MAX_PER_MINUTE, SLOW_GAP_S = 10, 15.0
"""After this many messages to a person in a minute, alerts gather this long for the next."""

LAST_TRIES, MAX_LAST_PAUSE_S = 4, 10.0
"""How long a run that has ended keeps trying."""


class _Stopped(Exception):
    pass


class Courier(threading.Thread):
    def __init__(self, store: Store, receiver: Receiver, schedule: BriefSchedule) -> None:
        super().__init__(name=f"delivery to {receiver.name}", daemon=True)
        self._store, self._receiver, self._schedule = store, receiver, schedule
        self._queue = Queue(store, receiver.key, receiver.name)
        self._sent_at: deque[float] = deque(maxlen=MAX_PER_MINUTE)
        self._failures = self._last_tries = 0
        self._complaint = ""
        self.stopping = threading.Event()
        self.finishing = threading.Event()
        """Once this is set, it ends when nothing is owed, or when the receiver keeps failing."""

    def run(self) -> None:
        unusable = self._receiver.prepare()
        while not self.stopping.is_set():
            finishing = self.finishing.is_set()
            try:
                if self._round(unusable) and finishing:
                    return
                unusable = None
            except (TurnLost, StoreUnavailable):
                self._queue.forget_watching()
            except TickerstormError as error:
                self._complain(str(error))
            except _Stopped:
                return
            except Exception:
                log.exception("Delivery to %s failed, and will be tried again.", self._receiver.name)
                self.stopping.wait(MAX_PAUSE_S)
            self.stopping.wait(POLL_S)

    def _round(self, unusable: Failure | None) -> bool:
        """Whether nothing is left for this process to do."""
        queue = self._queue
        queue.refresh()
        before = queue.progress
        has_work = queue.is_behind() or self._schedule.due_day(before.brief_day)
        if not (has_work or unusable or abs(datetime.now(UTC) - before.marked_at) > IN_USE_FOR / 3):
            return True
        if not queue.take_turn():
            return not has_work or (queue.sender_is_alive and bool(before.problem))
        try:
            if unusable:
                queue.mark(**self._outcome(unusable))
            while self._send_alerts() or self._send_brief():
                pass
        finally:
            with suppress(TurnLost, TickerstormError):
                queue.mark(sender=None)
        return True

    def _send_alerts(self) -> bool:
        """Whether there was anything to try."""
        owed = self._gathered()
        if owed.cursor == self._queue.progress.cursor:
            return False
        failure, changes = None, {}
        if owed.alerts:
            try:
                told = with_headlines(self._store, owed.alerts)
            except StoreDamaged:
                told = [AlertWithHeadline(alert, None) for alert in owed.alerts]
            failure = self._try(lambda: self._receiver.send_alerts(told))
            changes = self._outcome(failure)
        if failure and not failure.is_final:
            self._pause(failure, changes)
            return True
        self._patiently(lambda: self._queue.settle(owed, **changes))
        name = self._receiver.name
        for alert in owed.too_old:
            log.warning("The alert %s is given up: it did not reach %s in %d days.", alert.id, name, MAX_AGE.days)
        for alert in owed.alerts if failure else ():
            log.warning("The alert %s is given up, since %s refuses it: %s.", alert.id, name, changes["problem"])
        return True

    def _send_brief(self) -> bool:
        if not (day := self._schedule.due_day(self._queue.progress.brief_day)):
            return False
        failure = self._try(lambda: self._receiver.send(self._schedule.message(), "brief"))
        changes = self._outcome(failure)
        if failure and not failure.is_final:
            self._pause(failure, changes)
            return True
        self._patiently(lambda: self._queue.mark(brief_day=day, **changes))
        if failure:
            log.warning("Today's brief is given up, since %s refuses it: %s.", self._receiver.name, failure.problem)
        return True

    def _gathered(self) -> Owed:
        """Makes one message of a burst."""
        limit = self._receiver.alerts_per_message
        owed = self._queue.owed(limit)
        if not 0 < len(owed.alerts) < limit or self._failures or self.finishing.is_set():
            return owed
        if len(self._sent_at) == MAX_PER_MINUTE and time.monotonic() - self._sent_at[0] < 60:
            self._wait(self._sent_at[-1] + SLOW_GAP_S - time.monotonic(), self.finishing.is_set)
        deadline = time.monotonic() + MAX_GATHER_S
        while (left_s := deadline - time.monotonic()) > 0:
            self._wait(min(QUIET_S, left_s))
            before, owed = owed, self._queue.owed(limit)
            if len(owed.alerts) == len(before.alerts):
                break
        self._sent_at.append(time.monotonic())
        return owed

    def _try(self, send: Callable[[], Failure | None]) -> Failure | None:
        """Sends on yet another thread, since the turn must be kept while a receiver takes its time."""
        if self.stopping.is_set():
            raise _Stopped
        outcome: list[Failure | TickerstormError | None] = []

        def attempt() -> None:
            try:
                outcome.append(send())
            except TickerstormError as error:
                outcome.append(error)
            except Exception as error:  # Its words may quote the address.
                outcome.append(Failure(f"sending raised {type(error).__name__}"))

        self._queue.mark()
        sender = threading.Thread(target=attempt, name=self.name, daemon=True)
        sender.start()
        sender.join(MARK_EVERY_S)
        while sender.is_alive():
            with suppress(StoreUnavailable, TurnLost):
                self._queue.mark()
            sender.join(MARK_EVERY_S)
        if isinstance(outcome[0], TickerstormError):
            raise outcome[0]
        return outcome[0]

    def _outcome(self, failure: Failure | None) -> dict[str, Any]:
        """Logs a change for the better or the worse, and gives the fields of the note that tell of it."""
        now, name = datetime.now(UTC), self._receiver.name
        if failure is None:
            if self._complaint:
                log.info("Delivery to %s works again.", name)
            self._failures, self._last_tries, self._complaint = 0, 0, ""
            return {"problem": None, "failing_since": None, "delivered_at": now}
        if not failure.is_final:
            self._complain(f"{failure.problem}. What it is owed is kept, and tried again.")
        return {"problem": failure.problem, "failing_since": self._queue.progress.failing_since or now}

    def _pause(self, failure: Failure, changes: dict[str, Any]) -> None:
        self._queue.mark(**changes)
        self._failures += 1
        asked_s, started = min(failure.asked_s, MAX_RETRY_AFTER_S), time.monotonic()
        self._wait(pause_s(self._failures, FIRST_PAUSE_S, MAX_PAUSE_S, asked_s), self.finishing.is_set)
        if self.finishing.is_set():
            self._last_tries += 1
            asked_s -= time.monotonic() - started
            if self._last_tries >= LAST_TRIES or asked_s > MAX_LAST_PAUSE_S:
                log.warning("What is still owed to %s will be sent by the next run.", self._receiver.name)
                raise _Stopped
            self._wait(pause_s(self._last_tries, FIRST_PAUSE_S, MAX_LAST_PAUSE_S, asked_s))

    def _wait(self, seconds: float, unless: Callable[[], bool] = bool) -> None:
        """Keeps the turn meanwhile."""
        now = time.monotonic()
        deadline, mark_at = now + seconds, now + MARK_EVERY_S
        while (now := time.monotonic()) < deadline and not unless():
            if self.stopping.wait(min(POLL_S, deadline - now)):
                raise _Stopped
            if now >= mark_at:
                with suppress(StoreUnavailable):
                    self._queue.mark()
                mark_at = now + MARK_EVERY_S

    def _patiently(self, write: Callable[[], None]) -> None:
        """A message that has gone out must be noted, or it would go out again."""
        while True:
            with suppress(StoreUnavailable):
                return write()
            if self.stopping.wait(POLL_S):
                raise _Stopped

    def _complain(self, complaint: str) -> None:
        if complaint != self._complaint:
            log.warning("Delivery to %s fails: %s", self._receiver.name, complaint)
        self._complaint = complaint
