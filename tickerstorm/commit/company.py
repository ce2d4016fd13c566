"""One company's state in the memory of its shard's owner. Both stores and both engines go through here."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import msgspec

from tickerstorm.commit import timelines
from tickerstorm.commit.alerting import Alerting
from tickerstorm.commit.context import CommitContext
from tickerstorm.commit.live_figures import LiveFigures
from tickerstorm.index import segments
from tickerstorm.settings import Settings
from tickerstorm.signals import authors, events, rows, samples, sums, tail
from tickerstorm.signals.baseline import KEPT_H
from tickerstorm.signals.company_record import CompanyRecord
from tickerstorm.signals.sums import HOURS
from tickerstorm.signals.timeline import Timeline
from tickerstorm.state.cells import Cells, Series
from tickerstorm.state.keys import END, key_of, time_of
from tickerstorm.state.reader import CellReader
from tickerstorm.state.records import Commit, Span, Write
from tickerstorm.state.rows import Entry, Row
from tickerstorm.times import DAY_MS, HOUR_MS

CELLS_OF_AN_HOUR = 6
"""The most that a checkpoint writes for one hour's rows: three of sums, two of samples, and one of authors."""

_encode = msgspec.json.Encoder().encode


class CompanyState:
    """Reads from the store only what a post turns out to need. After a commit that fails it must be thrown away."""

    def __init__(
        self, store: CellReader, company: str, record: CompanyRecord, timeline: Timeline | None = None
    ) -> None:
        self._store = store
        self._company = company
        self.record = record
        self.timeline = timeline
        self._cells = Cells(store, company, record.as_of_ms)
        self._figures = LiveFigures(record, self._cells)
        self._alerting = Alerting(company, record, self._cells, self._figures)
        if record.tail:
            tail.replay(store.pages([Span(tail.SERIES, company)], tail.MAX_ROWS)[0], self._cells)

    def take(self, waiting: dict[bytes, Entry], context: CommitContext, commit: Commit, most: int) -> None:
        """Adds rows to a commit, until they make about `most` writes. Those taken, or stored before, leave `waiting`.

        `waiting` is in the order of its keys. Call again while it has rows, or while the record is unsettled.
        """
        record = self.record
        first = min(next(iter(waiting), END), record.unsettled.key if record.unsettled else END)
        if self.timeline is None and (first_ms := time_of(first)) > record.as_of_ms - HOUR_MS:
            with self._cells.reading_ahead(_needed_from_ms(first_ms, context.settings), 2 * KEPT_H):
                self._take(waiting, first, context, commit, most)
        else:
            self._take(waiting, first, context, commit, most)

    def _take(
        self, waiting: dict[bytes, Entry], first: bytes, context: CommitContext, commit: Commit, most: int
    ) -> None:
        record, settings, company = self.record, context.settings, self._company
        timeline = self._timeline_for(first, context)
        end = timeline.end
        new: dict[bytes, Row] = {}
        hours: set[int] = set()
        for key, entry in list(islice(waiting.items(), most)):
            if key in timeline:
                del waiting[key]
            elif key < end and len(new) + CELLS_OF_AN_HOUR * len(hours) < most:
                hours.add(entry.row.time_ms // HOUR_MS)
                new[key] = msgspec.structs.replace(entry.row, scorer=context.scorer)
        if not new and not record.unsettled:
            return
        if new:
            self._figures.score_by(context)
        self._alerting.begin(context)

        newest_hour, counted_hour = record.as_of_ms // HOUR_MS, record.counted_ms // HOUR_MS
        timeline.unsettled = record.unsettled
        changes = []
        for key, before, row in timeline.take(new, most):
            entry = Entry(row) if before else waiting.pop(key)
            terms = entry.terms if row.kind_weight and settings.topics else ()
            commit.writes.append(Write(rows.SERIES, company, key, rows.encode(row), before is not None))
            segments.add_row(commit, company, key, before, row, entry.word_hashes)
            changes.append(tail.Change(row, before, terms))
            sums.change(self._cells, before, row, settings.half_life_s)
            self._figures.take(row, before is None, settings.window_h)
            if terms:
                samples.add(self._cells, row, terms)
            # Rows that are far in the past raise no alerts.
            if before or end != END:
                self._alerting.drop_bounds()
            elif row.is_news:
                self._alerting.check(row, entry.fresh, timeline, context, commit)
        record.unsettled = timeline.unsettled

        if changes:
            self._tell_events(changes, context, commit)
            self._figures.settle(context)
            commit.updates.append(self._figures.next_update(company, context))
        if record.counted_ms // HOUR_MS > counted_hour:
            self._cells.abandon(authors.SERIES, opens_ms := self._figures.window(settings.window_h).start * HOUR_MS)
            commit.drops.append(Span(authors.SERIES.name, company, high=key_of(opens_ms)))
        self._keep(changes, newest_hour, context, commit)
        commit.entry.changed_from_ms[company] = time_of(first)
        timeline.trim(context.rows_in_memory)

    def _tell_events(self, changes: Sequence[tail.Change], context: CommitContext, commit: Commit) -> None:
        """Whether an event is news depends on the order of posts, so it cannot be left to a tail."""
        if context.settings.events and (telling := [one.row for one in changes if one.row.event and not one.before]):
            for event in events.add(self._cells, self._company, telling, context.name_of, context.mode):
                commit.messages.append(("events", _encode(event)))
            commit.writes += self._cells.flush(only=(events.SERIES, events.ANNOUNCED))

    def _keep(self, changes: list[tail.Change], newest_hour: int, context: CommitContext, commit: Commit) -> None:
        """Adds the changes to the tail if they fit it, and otherwise makes a checkpoint."""
        record, hours = self.record, {change.row.time_ms // HOUR_MS for change in changes}
        if hours == {newest_hour} and record.tail + len(changes) < tail.MAX_ROWS:
            record.tail += len(changes)
            commit.writes.append(tail.write(self._company, record.seq, context.settings.half_life_s, changes))
            commit.company_records[self._company] = _encode(record)
        else:
            self.checkpoint(context.rows_from_ms, commit)

    def checkpoint(self, rows_from_ms: int | None, commit: Commit) -> None:
        """Adds to a commit the cells that have changed since the last checkpoint, and the end of the tail."""
        record, company = self.record, self._company
        if rows_from_ms is not None:
            # Retention has been past those hours, and would not come back for them.
            self._cells.abandon(samples.HOURLY, rows_from_ms - rows_from_ms % HOUR_MS)
        commit.writes += self._cells.flush()
        if record.tail:
            commit.drops.append(Span(tail.SERIES, company))
        record.tail = 0
        commit.company_records[company] = _encode(record)
        commit.entry.changed_from_ms[company] = record.as_of_ms

    def refresh(self, context: CommitContext, commit: Commit, always: bool) -> None:
        """Adds an update to a commit if the figures have changed with no new post, or `always`."""
        record, before = self.record, self.record.figures
        if record.counted and record.scorings[-1].scorer == context.scorer:
            self._figures.renewed(context)
        if always or record.figures != before:
            commit.updates.append(self._figures.next_update(self._company, context))
            commit.company_records[self._company] = _encode(record)
            commit.entry.changed_from_ms[self._company] = record.as_of_ms

    def _timeline_for(self, key: bytes, context: CommitContext) -> Timeline:
        if self.timeline is None or not self.timeline.covers(key):
            weighs_spam = context.settings.spam_weights
            if self.record.mentions:
                self.timeline = timelines.around(
                    self._store, self._company, key, context.rows_in_memory, weighs_spam, self.record.as_of_ms
                )
            else:
                self.timeline = Timeline(weighs_spam)
        return self.timeline


def _needed_from_ms(time_ms: int, settings: Settings) -> dict[Series[Any], int]:
    """Where a new post begins to need each series. What this misses is only read later, a series at a time."""
    hour_ms, day_ms = time_ms - time_ms % HOUR_MS, time_ms - time_ms % DAY_MS
    return {
        HOURS: hour_ms - KEPT_H * HOUR_MS,
        authors.SERIES: hour_ms - (settings.window_h - 1) * HOUR_MS,
        **dict.fromkeys((sums.MINUTES, samples.HOURLY), hour_ms),
        **dict.fromkeys((sums.DAYS, samples.DAILY), day_ms),
        **dict.fromkeys((events.SERIES, events.ANNOUNCED), day_ms - 2 * DAY_MS),
    }
