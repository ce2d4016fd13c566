"""A company's weightiest stories, and the one behind an update or an alert."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec import Struct

from tickerstorm.queries import posts, stored_rows
from tickerstorm.queries.alerts import kept_alert
from tickerstorm.queries.lookup import writer_settings
from tickerstorm.records import OUTLETS, Alert, Label, Network, Update
from tickerstorm.settings import Settings
from tickerstorm.signals import alerts, rows, stories
from tickerstorm.signals.company_record import company_record_in
from tickerstorm.signals.stories import Summary
from tickerstorm.state.keys import just_after, key_of
from tickerstorm.state.records import Span, decoded
from tickerstorm.state.rows import FULL_WEIGHT
from tickerstorm.store import Store
from tickerstorm.times import HOUR_MS, from_ms, to_ms

_ROWS_FOR_A_MOVER = 400
"""A score leans on its newest posts, so these tell what leads it."""


class Story(Struct, frozen=True, kw_only=True):
    """A text with its near-copies, shares and retweets, within some period."""

    id: str
    text: str | None
    """That of its first post, or else its last. It is null once both have expired or been deleted."""
    post_id: str
    author: str | None
    network: Network
    url: str | None
    """With the three before it, of the first post."""
    posts: int
    authors: int
    first_at: datetime
    last_at: datetime
    sentiment: float
    weight: float
    event: str | None
    sign: Label
    impact: float | None
    """Null for posts that were stored before format 3."""
    outlets: tuple[str, ...]

    @property
    def headline(self) -> str | None:
        """An outlet's first line, or a person's whole post, on one line."""
        if self.text is None:
            return None
        return " ".join((self.text.partition("\n")[0] if self.network in OUTLETS else self.text).split())


def weightiest(
    store: Store,
    company: str,
    since_ms: int,
    until_ms: int,
    limit: int = 10,
    offset: int = 0,
    most_rows: int | None = None,
) -> list[Story]:
    """With `most_rows`, only that many of the period's newest posts are read."""
    span = stored_rows.span_of(company, since_ms, until_ms)
    found = stored_rows.newest(store, span, most_rows) if store.header() else ()
    return list(filter(None, _told(store, stories.weightiest(found, offset + limit)[offset:])))


def story_of(store: Store, subject: Update | Alert) -> Story | None:
    return stories_of(store, [subject])[0]


def stories_of(store: Store, subjects: Sequence[Update | Alert]) -> list[Story | None]:
    """An alert's story is as it stood when the alert fired. An update's is the one that leads its company now."""
    fired = [one for one in subjects if isinstance(one, Alert) and one.company]
    keys = [key_of(to_ms(alert.at), alert.id) for alert in fired]
    spans = [Span(alerts.SERIES, str(a.company), key, just_after(key)) for a, key in zip(fired, keys, strict=True)]
    kept = [decoded(kept_alert, cell.value) for page in store.pages(spans, 1) for cell in page]
    summaries = {one.alert.id: one.story for one in kept}
    leading = _leading(store, [one for one in subjects if isinstance(one, Update)])
    return _told(
        store, [summaries.get(one.id) if isinstance(one, Alert) else leading.get(one.company) for one in subjects]
    )


def _leading(store: Store, updates: Sequence[Update]) -> dict[str, Summary | None]:
    if not updates or not store.header():
        return {}
    settings = writer_settings(store) or Settings()
    records, spans = store.company_records([update.company for update in updates]), []
    for update in updates:
        record = company_record_in(records.get(update.company))
        now_ms = record.counted_ms if record.counted else record.as_of_ms
        opens_ms = (now_ms // HOUR_MS - settings.window_h + 1) * HOUR_MS
        spans.append(stored_rows.span_of(update.company, opens_ms, now_ms))
    found = {}
    for update, page in zip(updates, store.pages(spans, _ROWS_FOR_A_MOVER, reverse=True), strict=True):
        move = update.change or update.score
        found[update.company] = stories.leading(
            list(map(rows.row_in, page)), (move > 0) - (move < 0), settings.half_life_s
        )
    return found


def _told(store: Store, summaries: Sequence[Summary | None]) -> list[Story | None]:
    def text_ids(one: Summary) -> Iterable[str]:
        return one.first.text_id, one.last_text_id

    texts = posts.texts(store, [text_id for one in summaries if one for text_id in text_ids(one)])
    return [
        Story(
            id=one.first.story,
            text=next((texts[text_id].text for text_id in text_ids(one) if text_id in texts), None),
            post_id=one.first.post_id,
            author=one.first.author,
            network=one.first.network,
            url=posts.url_of(one.first),
            posts=one.posts,
            authors=one.authors,
            first_at=from_ms(one.first.time_ms),
            last_at=from_ms(one.last_ms),
            sentiment=one.sentiment,
            weight=round(one.weight / FULL_WEIGHT, 2),
            event=one.first.event,
            sign=one.first.label,
            impact=one.first.impact,
            outlets=(one.first.author,) if one.first.author and one.first.network in OUTLETS else (),
        )
        if one
        else None
        for one in summaries
    ]
