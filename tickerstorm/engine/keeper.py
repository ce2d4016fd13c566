"""What runs beside a source, in either engine: its saved position, its heartbeat, the webhook and tidying."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

import msgspec

from tickerstorm.engine.publisher import MALFORMED, SCORED, Publisher
from tickerstorm.engine.steps import DEAD_LETTER
from tickerstorm.engine.webhook import Webhook
from tickerstorm.errors import StoreUnavailable, TickerstormError
from tickerstorm.records import Alert, Heartbeat, SourceHealth
from tickerstorm.sources.base import Source
from tickerstorm.store import Store
from tickerstorm.times import from_ms

log = logging.getLogger(__name__)

BEAT_S = 2.0
LOST_AFTER_S = 60.0
"""A source that has been reconnecting for this long is lost."""


def saved_position(store: Store, source: Source) -> str | None:
    return store.notes("positions").get(source.name)


class Keeper:
    """Works in threads of its own, so that an outage or a slow webhook never holds up the source."""

    def __init__(self, publisher: Publisher, source: Source, lag_s: Callable[[], float], tidies: bool = True) -> None:
        """`lag_s` gives the age of the oldest batch that is not yet committed."""
        self._publisher = publisher
        self._store = publisher.store
        self._source = source
        self._lag_s = lag_s
        self._tidies = tidies
        self._position: str | None = None
        self._saved: str | None = None
        self._well_at = time.time()
        self._reported: str | None = None
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name="keeper", daemon=True)

    def start(self) -> None:
        self._thread.start()
        if self._source.mode == "live" and self._publisher.settings.secret("webhook_url"):
            webhook = Webhook(self._store, self._publisher.settings, self._stopped)
            threading.Thread(target=webhook.run, name="webhook", daemon=True).start()

    def committed(self, position: str | None) -> None:
        """Takes the end of the unbroken run of committed batches, tells the source, and saves it with the next beat."""
        if position is not None:
            self._position = position
            self._source.committed(position)

    def stop(self) -> None:
        """Waits briefly for a last beat."""
        self._stopped.set()
        self._thread.join(timeout=1.0)

    def _run(self) -> None:
        while not self._stopped.is_set():
            try:
                self.beat()
                if self._tidies:
                    self._publisher.tidy()
            except StoreUnavailable:
                pass  # Whoever is publishing reports the outage, and `status` sees the beats stop.
            except Exception:
                log.exception("Keeping the store failed, and will be tried again.")
            self._stopped.wait(BEAT_S)
        with suppress(TickerstormError):
            self.beat()

    def beat(self) -> None:
        """Saves the position, and sends the heartbeat and any alert about the source."""
        header, health, position = self._publisher.header(), self._source.health(), self._position
        if position is not None and position != self._saved:
            self._store.write_notes("positions", {self._source.name: position})
            self._saved = position
        lag_s = self._lag_s()
        if health.state == "finished" and lag_s:
            health = msgspec.structs.replace(health, state="running")
        fates = self._store.counts()
        heartbeat = Heartbeat(
            mode=header.mode,
            epoch=header.epoch,
            at=datetime.now(UTC),
            source=health,
            posts_in=sum(fates.values()),
            scored=fates.pop(SCORED, 0),
            malformed=fates.pop(MALFORMED, 0),
            dead_letters=fates.pop(DEAD_LETTER, 0),
            dropped=fates,
            lag_s=round(lag_s, 3),
            newest_post_at=from_ms(header.newest_ms) if header.newest_ms else None,
            scorer=header.scorer,
        )
        self._store.beat(heartbeat)
        self._report(health, heartbeat.at)

    def _report(self, health: SourceHealth, now: datetime) -> None:
        if health.state in ("running", "finished"):
            self._well_at, self._reported = time.time(), None
            return
        spent = health.state == "budget-spent"
        rule, trouble = ("budget-spent", "has spent its budget") if spent else ("source-lost", "is lost")
        if self._reported == rule or not (
            spent or health.state == "failed" or time.time() - self._well_at > LOST_AFTER_S
        ):
            return
        alert = Alert(
            id=f"{rule}-{health.name}-{now.date() if spent else int(self._well_at)}",
            mode=self._source.mode,
            at=now,
            rule=rule,
            reason=f"The source {health.name} {trouble}. {health.detail}".strip(),
        )
        self._store.once(alert.id, {}, [("alerts", msgspec.json.encode(alert))])
        self._reported = rule
