"""Brings a store of format 2 to format 3. Figures stay as they are: texts stop expiring, and rows are indexed."""

from collections.abc import Iterator
from contextlib import suppress
from heapq import merge
from itertools import count, islice
from operator import attrgetter

import msgspec

from tickerstorm.index import segments
from tickerstorm.index.words import word_hashes
from tickerstorm.signals import rows
from tickerstorm.state.keys import SHARDS, shard_of
from tickerstorm.state.records import EXPIRING_NETWORK, Span, Write, text_in
from tickerstorm.store.alert_texts import text_ids_of_alerts
from tickerstorm.store.interfaces import RawStore
from tickerstorm.store.stage import Overtaken, Stage
from tickerstorm.times import DAY_MS, LAST_DAY

INDEXING = "indexing", "1"

_ROWS_IN_A_SEGMENT = 500
_ROWS_IN_A_PAGE = 100
"""A page of each of a shard's companies is in memory at once."""


def migrate(store: RawStore) -> None:
    stage = Stage(store, INDEXING)
    if not stage.is_on():
        return
    with suppress(Overtaken):
        store.keep_texts(text_ids_of_alerts(store, LAST_DAY * DAY_MS))
        companies = store.companies()
        for shard in range(SHARDS):
            for segment in _segments(store, shard, [company for company in companies if shard_of(company) == shard]):
                stage.write([segment])
    was_live = any(beat.mode == "live" for beat in store.heartbeats())
    store.amend({INDEXING[0]: None, "is_for_live": str(int(was_live))}, only_if=INDEXING)


def _segments(store: RawStore, shard: int, companies: list[str]) -> Iterator[Write]:
    """A shard's index, in the order of time. Each attempt gives the same keys, and so replaces the last one's."""
    walks = [store.walk(Span(rows.SERIES, company), page=_ROWS_IN_A_PAGE) for company in companies]
    cells = merge(*walks, key=attrgetter("key"))
    for number in count():
        some = [(cell, rows.row_in(cell)) for cell in islice(cells, _ROWS_IN_A_SEGMENT)]
        if not some:
            return
        store.lift_expiry([row.text_id for _, row in some if row.network != EXPIRING_NETWORK])
        texts = {text_id: text_in(data) for text_id, data in store.texts([row.text_id for _, row in some]).items()}
        parts = [
            segments.of_row(cell.company, cell.key, row, word_hashes(texts.get(row.text_id, ""), row.author))
            for cell, row in some
        ]
        yield msgspec.structs.replace(segments.joined(shard, f"format-2 {number}", parts), may_exist=True)
