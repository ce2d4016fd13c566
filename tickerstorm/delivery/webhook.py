"""Sends fresh, live alerts to a webhook. It reads them back from the store, so scoring never waits for it."""

import logging
import threading
import time
from datetime import UTC, datetime, timedelta

import msgspec

from tickerstorm.delivery.webhook_message import message, shareable_story
from tickerstorm.errors import TickerstormError
from tickerstorm.records import Alert
from tickerstorm.settings import Settings
from tickerstorm.sources.http import Session, retry_after_s
from tickerstorm.store import Store

log = logging.getLogger(__name__)

FRESH_FOR = timedelta(minutes=15)
"""An older alert comes from a backfill, or from before a long outage, and is no longer worth a ping."""

_LOOK_BACK = 200
_POLL_S = 0.5
_MAX_PAUSE_S = 60.0
_MAX_ASKED_S = 3600.0


class Webhook:
    def __init__(self, store: Store, settings: Settings, stopped: threading.Event, first_pause_s: float = 1.0) -> None:
        self._store = store
        self._settings = settings
        self._stopped = stopped
        self._first_pause_s = first_pause_s
        self._cursor: str | None = None
        self._not_before = 0.0

    def run(self) -> None:
        while not self._stopped.is_set():
            try:
                self.send_new()
            except TickerstormError as error:
                log.debug("The webhook waits: %s", error)
            self._stopped.wait(_POLL_S)

    def send_new(self) -> None:
        found = self._store.read("alerts", self._cursor, _LOOK_BACK) if self._cursor else None
        if found is None:
            found = self._store.newest("alerts", _LOOK_BACK)[::-1]
        for cursor, data in found:
            alert = msgspec.json.decode(data, type=Alert)
            if alert.mode == "live" and _fresh_for_s(alert) > 0:
                body = message(alert, shareable_story(self._store, alert))
                # The token keeps a restart, or a second source on the same store, from sending it again.
                if self._store.once(f"webhook:{alert.id}", {}):
                    self._deliver(alert, body)
            self._cursor = cursor

    def _deliver(self, alert: Alert, body: dict[str, object]) -> None:
        pause_s = self._first_pause_s
        problem: str | None = "it had asked for a pause"
        # A pause that the receiver asked for holds for later alerts too.
        while (wait_s := max(self._not_before - time.monotonic(), 0)) < _fresh_for_s(alert):
            if self._stopped.wait(wait_s):
                break
            problem, retry_s = self._post(body)
            if retry_s is None:
                break
            self._not_before = time.monotonic() + min(max(pause_s, retry_s), _MAX_ASKED_S)
            pause_s = min(2 * pause_s, _MAX_PAUSE_S)
        if problem:
            log.warning("The alert %s did not reach the webhook: %s.", alert.id, problem)

    def _post(self, body: dict[str, object]) -> tuple[str | None, float | None]:
        """What went wrong, in words that hold nothing of the address, and the least wait if another try may help."""
        try:
            url = self._settings.secret("webhook_url") or ""
            with Session() as session, session.post(url, json=body, timeout=10) as response:
                status, wait_s = response.status_code, retry_after_s(response, time.time())
        except ValueError:
            return "its address is not an http(s) URL", None
        except (OSError, TickerstormError) as error:
            return type(error).__name__, 0.0
        if 200 <= status < 300:
            return None, None
        return f"it answered {status}", wait_s if status in (408, 429) or status >= 500 else None


def _fresh_for_s(alert: Alert) -> float:
    return (alert.at + FRESH_FOR - datetime.now(UTC)).total_seconds()
