"""A company's weightiest stories, and the one behind an update or an alert."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from heapq import nlargest
from itertools import chain
from operator import attrgetter

from msgspec import Struct

from tickerstorm.figures import FIGURES
from tickerstorm.queries import stored_rows
from tickerstorm.queries.lookup import writer_settings
from tickerstorm.records import OUTLETS, Alert, Label, Network, Update
from tickerstorm.settings import Settings
from tickerstorm.signals import alerts, rows, stories
from tickerstorm.signals.company_record import company_record_in
from tickerstorm.signals.stories import Summary
from tickerstorm.state.keys import just_after, key_of
from tickerstorm.state.records import Span, decoded
from tickerstorm.state.rows import FULL_WEIGHT, Row
from tickerstorm.store import Store
from tickerstorm.store.alert_texts import kept_alert
from tickerstorm.times import HOUR_MS, from_ms, to_ms

_ROWS_FOR_A_MOVER = 400
"""A score leans on its newest posts, so these tell what leads it."""

_SPARE_ROWS = 4

Telling = tuple[Summary, Sequence[Row]]
"""A story, with some rows that can stand in for the one whose text has gone."""


class Story(Struct, frozen=True, kw_only=True):
    """One happening, or one text with its copies, within some period."""

    id: str
    text: str | None
    """That of its most telling post whose text has neither expired nor been deleted, if it has one."""
    post_id: str
    author: str | None
    network: Network
    url: str | None
    """With the three before it, of the post whose text is shown."""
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
    found = list(stored_rows.newest(store, span, most_rows)) if store.header() else []
    return told(store, _with_rows(stories.weightiest(found, offset + limit)[offset:], found))


def stories_of(store: Store, subjects: Sequence[Update | Alert]) -> list[Story | None]:
    """An alert's story is as it stood when the alert fired. An update's is the one that leads its company now."""
    fired = [one for one in subjects if isinstance(one, Alert) and one.company]
    keys = [key_of(to_ms(alert.at), alert.id) for alert in fired]
    spans = [Span(alerts.SERIES, str(a.company), key, just_after(key)) for a, key in zip(fired, keys, strict=True)]
    kept = [decoded(kept_alert, cell.value) for page in store.pages(spans, 1) for cell in page]
    tellings: dict[str, Telling] = {one.alert.id: (one.story, [one.story.first]) for one in kept if one.story}
    tellings |= _leading(store, [one for one in subjects if isinstance(one, Update)])
    found = dict(zip(tellings, told(store, list(tellings.values())), strict=True))
    return [found.get(one.id if isinstance(one, Alert) else one.company) for one in subjects]


def _leading(store: Store, updates: Sequence[Update]) -> dict[str, Telling]:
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
        move = change if abs(change := update.change or 0) >= (FIGURES["change"].mover or 0) else update.score
        recent = list(map(rows.row_in, page))
        if leading := stories.leading(recent, (move > 0) - (move < 0), settings.half_life_s):
            (found[update.company],) = _with_rows([leading], recent)
    return found


def _with_rows(summaries: Sequence[Summary], every: Iterable[Row]) -> list[Telling]:
    own: dict[str, list[Row]] = {summary.first.story: [] for summary in summaries}
    for row in every:
        if row.story in own and row.is_news:
            own[row.story].append(row)
    return [(summary, own[summary.first.story]) for summary in summaries]


def told(store: Store, tellings: Sequence[Telling]) -> list[Story]:
    texts = stored_rows.texts_of(store, [summary.shown for summary, _ in tellings])
    # Texts expire oldest first, so the last post is the likeliest to have one.
    spares = [
        []
        if summary.shown.text_id in texts
        else [*nlargest(_SPARE_ROWS, own, key=rows.telling), max(own, key=attrgetter("time_ms"))]
        for summary, own in tellings
    ]
    if any(spares):
        texts |= stored_rows.texts_of(store, chain(*spares))
    return [
        _story(summary, next((row for row in spare if row.text_id in texts), summary.shown), texts)
        for (summary, _), spare in zip(tellings, spares, strict=True)
    ]


def _story(summary: Summary, shown: Row, texts: Mapping[str, str]) -> Story:
    return Story(
        id=summary.first.story,
        text=texts.get(shown.text_id),
        post_id=shown.post_id,
        author=shown.author,
        network=shown.network,
        url=rows.url_of(shown),
        posts=summary.posts,
        authors=summary.authors,
        first_at=from_ms(summary.first.time_ms),
        last_at=from_ms(summary.last_ms),
        sentiment=summary.sentiment,
        weight=round(summary.weight / FULL_WEIGHT, 2),
        event=summary.event,
        sign=summary.sign,
        impact=summary.impact,
        outlets=summary.outlets,
    )
