"""Sends fresh, live alerts to a webhook. It reads them back from the store, so scoring never waits for it."""

import html
import logging
import threading
from datetime import UTC, datetime, timedelta
from http import HTTPStatus

import msgspec

from tickerstorm.errors import TickerstormError
from tickerstorm.records import Alert
from tickerstorm.settings import Settings
from tickerstorm.store import Store

log = logging.getLogger(__name__)

FRESH_FOR = timedelta(minutes=15)
"""An older alert comes from a backfill, or from before a long outage, and is no longer worth a ping."""

_LOOK_BACK = 200
_POLL_S = 0.5
_LONGEST_PAUSE_S = 60.0


def message(alert: Alert) -> dict[str, object]:
    """JSON that Slack takes, with the whole alert beside it for other receivers."""
    text = alert.reason
    if alert.event:
        text += f" Event: {alert.event}."
    if alert.topics:
        text += f" Topics: {', '.join(alert.topics)}."
    # Slack reads <...> as a link or a mention.
    return {"text": html.escape(text, quote=False), "mrkdwn": False, "alert": msgspec.to_builtins(alert)}


class Webhook:
    def __init__(self, store: Store, settings: Settings, stopped: threading.Event, first_pause_s: float = 1.0) -> None:
        self._store = store
        self._settings = settings
        self._stopped = stopped
        self._first_pause_s = first_pause_s
        self._cursor: str | None = None
        # httpx logs each request's address, and this one is a secret.
        logging.getLogger("httpx").setLevel(logging.WARNING)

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
            # The token keeps a restart, or a second source on the same store, from sending it again.
            if alert.mode == "live" and _is_fresh(alert) and self._store.once(f"webhook:{alert.id}", {}):
                self._deliver(alert)
            self._cursor = cursor

    def _deliver(self, alert: Alert) -> None:
        import httpx

        pause_s = self._first_pause_s
        while True:
            try:
                response = httpx.post(self._settings.secret("webhook_url") or "", json=message(alert), timeout=10)
                if response.is_success:
                    return
                problem = f"it answered {response.status_code}"
                hopeless = not response.is_server_error and response.status_code != HTTPStatus.TOO_MANY_REQUESTS
            except (httpx.InvalidURL, httpx.UnsupportedProtocol):
                problem, hopeless = "its address is not an http(s) URL", True
            except (httpx.HTTPError, TickerstormError) as error:
                problem, hopeless = type(error).__name__, False
            if hopeless or self._stopped.wait(pause_s) or not _is_fresh(alert):
                log.warning("The alert %s did not reach the webhook: %s.", alert.id, problem)
                return
            pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)


def _is_fresh(alert: Alert) -> bool:
    return datetime.now(UTC) - alert.at < FRESH_FOR
