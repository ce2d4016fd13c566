"""Questions that both the commands and the web service put to a store."""

from collections.abc import Iterator

import msgspec

from tickerstorm.companies import load_registry
from tickerstorm.periods import period
from tickerstorm.records import Alert
from tickerstorm.settings import Settings
from tickerstorm.store import Store
from tickerstorm.store.base import STREAM_CAPS
from tickerstorm.times import to_ms

_alert = msgspec.json.Decoder(Alert)


def company_id(store: Store, settings: Settings, entry: str) -> str:
    """The company that a user means. An id in the store is taken as it is, also if the writer's own file added it."""
    return entry if store.heads([entry]) else load_registry(settings).resolve(entry).id


def stored_period(store: Store, since: str | None, until: str | None) -> tuple[int, int]:
    """`periods.period`, with spans counted back from the store's newest post."""
    header = store.header()
    return period(since, until, header.newest_ms if header else 0)


def alerts_between(store: Store, company: str | None, since_ms: int, until_ms: int) -> Iterator[Alert]:
    """The alerts of one company or all, the newest first."""
    found = [_alert.decode(data) for _, data in store.newest("alerts", STREAM_CAPS["alerts"])]
    for alert in sorted(found, key=lambda alert: alert.at, reverse=True):
        if company in (None, alert.company) and since_ms <= to_ms(alert.at) <= until_ms:
            yield alert
