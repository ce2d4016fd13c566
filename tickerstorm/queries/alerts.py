"""The alerts that have fired."""

from collections.abc import Iterator

from tickerstorm.records import Alert
from tickerstorm.signals.alerts import SERIES
from tickerstorm.state.records import decoded
from tickerstorm.store import Store
from tickerstorm.store.alert_texts import kept_alert


def alerts_between(store: Store, company: str | None, since_ms: int, until_ms: int) -> Iterator[Alert]:
    """The alerts of one company or all, the newest first."""
    if store.header():
        for cell in store.scan(SERIES, company, since_ms, until_ms, reverse=True, page=200):
            yield decoded(kept_alert, cell.value).alert
