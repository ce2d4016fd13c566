"""Fills a company's timeline from the store."""

from itertools import islice

from tickerstorm.signals import rows
from tickerstorm.signals.timeline import MEMORY_MS, Timeline
from tickerstorm.state.keys import key_of, time_of
from tickerstorm.state.reader import CellReader
from tickerstorm.state.records import Span

_ROWS_AHEAD = 2000
"""How many later rows are read with a post that is very late."""


def around(store: CellReader, company: str, key: bytes, limit: int, weighs_spam: bool, newest_ms: int) -> Timeline:
    """Reads what the rows from `key` on need, but no more than `limit` earlier ones."""
    past = Span(rows.SERIES, company, key_of(time_of(key) - 2 * MEMORY_MS), key)
    before = list(islice(store.walk(past, reverse=True), limit))[::-1]
    ahead = store.walk(Span(rows.SERIES, company, key)) if time_of(key) <= newest_ms else ()
    after = list(islice(ahead, _ROWS_AHEAD + 1))
    following = after.pop() if len(after) > _ROWS_AHEAD else None
    start = key_of(time_of(key) - MEMORY_MS)
    if len(before) == limit:
        start = max(start, before[limit // 2].key)
    return Timeline.of(before + after, start, following, weighs_spam)


def caught_up(store: CellReader, company: str, timeline: Timeline, from_ms: int) -> Timeline | None:
    """The timeline with what another writer has changed from this time on, if that was within its stretch."""
    low = key_of(from_ms)
    if not timeline.reaches_end_from(low):
        return None
    cells = list(islice(store.walk(Span(rows.SERIES, company, low)), _ROWS_AHEAD + 1))
    if len(cells) > _ROWS_AHEAD:
        return None
    timeline.replace_from(low, cells)
    return timeline
