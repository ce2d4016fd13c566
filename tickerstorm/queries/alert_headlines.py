"""Alerts with the words of what caused them, which no stream or channel carries."""

from collections.abc import Collection, Sequence
from itertools import islice

from msgspec import Struct

from tickerstorm.queries.alerts import alerts_between
from tickerstorm.queries.stories import Story, stories_of
from tickerstorm.records import Alert
from tickerstorm.store import Store


class AlertWithHeadline(Struct, frozen=True):
    alert: Alert
    story: Story | None
    """The leading story as it stood when the alert fired. An alert about a source has none."""

    @property
    def headline(self) -> str | None:
        return self.story.headline if self.story else None


def with_headlines(store: Store, alerts: Sequence[Alert]) -> list[AlertWithHeadline]:
    return list(map(AlertWithHeadline, alerts, stories_of(store, alerts)))


def alerts_with_headlines(
    store: Store, companies: Collection[str], since_ms: int, until_ms: int, limit: int | None = None, offset: int = 0
) -> list[AlertWithHeadline]:
    """The alerts of some companies, or with none of all, the newest first."""
    every = alerts_between(store, next(iter(companies)) if len(companies) == 1 else None, since_ms, until_ms)
    wanted = (alert for alert in every if not companies or alert.company in companies)
    return with_headlines(store, list(islice(wanted, offset, limit and offset + limit)))
