"""A source's sign of life, and the alerts about a source in trouble."""

import time
from collections.abc import Callable
from datetime import UTC, datetime

import msgspec

from tickerstorm.commit.access import StoreAccess
from tickerstorm.commit.batch import DEAD_LETTER, MALFORMED
from tickerstorm.records import Alert, Heartbeat, SourceHealth
from tickerstorm.sources.base import Source
from tickerstorm.state.records import SCORED
from tickerstorm.times import from_ms

LOST_AFTER_S = 60.0
"""A source that has been reconnecting for this long is lost."""

MAX_START_S = 600.0
"""A first reading can take minutes, as that of EDGAR's backlog does."""


class Pulse:
    def __init__(self, access: StoreAccess, source: Source, lag_s: Callable[[], float]) -> None:
        """`lag_s` gives the age of the oldest batch that is not yet committed."""
        self._access = access
        self._source = source
        self._lag_s = lag_s
        self._well_at = time.monotonic()
        # A service that may be asked only once a minute is not lost for one failed request.
        self._min_interval_s = getattr(source, "min_interval_s", 0)
        self._reported: str | None = None

    def beat(self) -> None:
        store, header, health = self._access.store, self._access.header(), self._source.health()
        lag_s = self._lag_s()
        if health.state == "finished" and lag_s:
            health = msgspec.structs.replace(health, state="running")
        fates = store.counts()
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
        store.beat(heartbeat)
        self._report(health, heartbeat.at)

    def _report(self, health: SourceHealth, now: datetime) -> None:
        if health.state in ("running", "finished"):
            self._well_at, self._reported = time.monotonic(), None
            return
        patience_s = MAX_START_S if health.state == "starting" else LOST_AFTER_S + self._min_interval_s
        spent = health.state == "budget-spent"
        rule, trouble = ("budget-spent", "has spent its budget") if spent else ("source-lost", "is lost")
        if self._reported == rule or not (
            spent or health.state == "failed" or time.monotonic() - self._well_at > patience_s
        ):
            return
        alert = Alert(
            id=f"{rule}-{health.name}-{now.date() if spent else int(now.timestamp())}",
            mode=self._source.mode,
            at=now,
            rule=rule,
            reason=f"The source {health.name} {trouble}. {health.detail}".strip(),
        )
        self._access.report(alert)
        self._reported = rule
