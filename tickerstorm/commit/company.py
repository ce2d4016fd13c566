"""One company's state in the memory of its shard's owner. Both stores and both engines go through here."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Any

import msgspec

from tickerstorm.commit import timelines
from tickerstorm.commit.context import CommitContext
from tickerstorm.index import segments
from tickerstorm.records import Update
from tickerstorm.settings import Settings
from tickerstorm.signals import alerts, authors, events, rows, rules, samples, sums, tail, topics
from tickerstorm.signals.alerts import Cause
from tickerstorm.signals.baseline import KEPT_H, Baseline, Figures, Scoring
from tickerstorm.signals.company_record import NEVER_MS, CompanyRecord
from tickerstorm.signals.leeway import Leeway
from tickerstorm.signals.rules import Breach
from tickerstorm.signals.sums import CONSUMER, COUNTED, HOURS, THIN_BELOW, Talk
from tickerstorm.signals.timeline import MEMORY_MS, Timeline
from tickerstorm.state.cells import Cells, Series
from tickerstorm.state.keys import END, key_of, time_of
from tickerstorm.state.reader import CellReader
from tickerstorm.state.records import Commit, Span, Write
from tickerstorm.state.rows import Entry, Row
from tickerstorm.times import DAY_MS, HOUR_MS, from_ms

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
        self._figures_for: object = None
        """Set while the record's figures hold, to the identity of their coverage."""
        self._knows_authors = False
        self._enough_since_ms: int | None = None
        """The start of the window that had enough rows for a rule. It keeps them until one is weighed again."""
        self._leeway: Leeway | None = None
        """Holds within one call of `take`, while rows are only added."""
        self._baselines: dict[Talk, Baseline] = {}
        self._changed_hours: dict[Talk, set[int]] = {COUNTED: set(), CONSUMER: set()}
        """The hours that each baseline has yet to hear of."""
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
        if is_rescored := new and (not record.scorings or record.scorings[-1].scorer != context.scorer):
            record.scorings = [
                *record.scorings,
                Scoring(
                    record.as_of_ms,
                    context.scorer,
                    settings.half_life_s,
                    settings.prior_weight,
                    settings.sentiment_weight,
                ),
            ]
            self._baselines.clear()
            self._figures_for = None

        newest_hour, counted_hour = record.as_of_ms // HOUR_MS, record.counted_ms // HOUR_MS
        # Rows that are far in the past raise no alerts.
        checks_rules = end == END
        timeline.unsettled = record.unsettled
        changes, self._leeway = [], None
        for key, before, row in timeline.take(new, most):
            commit.writes.append(Write(rows.SERIES, company, key, rows.encode(row), before is not None))
            entry = Entry(row) if before else waiting.pop(key)
            segments.add_row(commit, company, key, before, row, entry.word_hashes)
            changes.append(
                change := tail.Change(row, before, entry.terms if row.kind_weight and settings.topics else ())
            )
            self._apply(change, settings)
            if checks_rules and not before and row.is_news:
                self._check(row, entry.fresh, timeline, context, commit)
        rules.forget_old(record)
        record.unsettled = timeline.unsettled

        if changes:
            self._tell_events(changes, context, commit)
            if is_rescored or any(change.row.kind_weight for change in changes):
                self._work_out(context)
            if record.consumer_mentions and (is_rescored or any(change.row.kind == "consumer" for change in changes)):
                record.consumer_score = self._figures(CONSUMER, record.consumer_ms, context).score
            self._announce(context, commit)
        if record.counted_ms // HOUR_MS > counted_hour:
            self._cells.abandon(authors.SERIES, opens_ms := self._window(settings).start * HOUR_MS)
            commit.drops.append(Span(authors.SERIES.name, company, high=key_of(opens_ms)))
        self._keep(changes, newest_hour, context, commit)
        commit.entry.changed_from_ms[company] = time_of(first)
        timeline.trim(context.rows_in_memory)

    def _apply(self, change: tail.Change, settings: Settings) -> None:
        row = change.row
        sums.change(self._cells, change.before, row, settings.half_life_s)
        if change.before:
            self._enough_since_ms = self._leeway = None
        else:
            self._count(row, settings)
            samples.add(self._cells, row, change.terms)
        if row.kind == "consumer":
            self._changed_hours[CONSUMER].add(row.time_ms // HOUR_MS)
        if row.kind_weight:
            self._changed_hours[COUNTED].add(row.time_ms // HOUR_MS)
            self._figures_for = None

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
            self._renew_figures(context)
        if always or record.figures != before:
            self._announce(context, commit)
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

    def _count(self, row: Row, settings: Settings) -> None:
        record, time_ms = self.record, row.time_ms
        record.mentions += 1
        if time_ms > record.as_of_ms:
            record.as_of_ms = time_ms
        if row.kind == "consumer":
            record.consumer_mentions += 1
            record.consumer_ms = max(record.consumer_ms, time_ms)
        if row.kind_weight:
            hours_on = time_ms // HOUR_MS - record.counted_ms // HOUR_MS
            if hours_on >= settings.window_h:
                rules.rearm(record)
            record.counted += 1
            if time_ms > record.counted_ms:
                record.counted_ms = time_ms
            if hours_on > -settings.window_h and (author := authors.add(self._cells, row)) is not None:
                # While no hour is full and the window stays, one look tells whether there is one more.
                self._knows_authors = self._knows_authors and hours_on <= 0 and record.authors + 1 < authors.KEPT
                if self._knows_authors:
                    record.authors += authors.hours_with(self._cells, author, self._window(settings)) == 1

    def _check(self, row: Row, fresh: bool | None, timeline: Timeline, context: CommitContext, commit: Commit) -> None:
        """Rules are checked after every post, so alerts do not depend on how posts were batched."""
        own, record = context.rules_for(self._company), self.record
        if (
            row.details
            and (breach := rules.item_breach(row, own))
            and not rules.item_is_told(record, row, timeline.get)
        ):
            cause = alerts.item_cause(row, timeline.between(row.time_ms - MEMORY_MS, row.time_ms))
            self._alert(breach, cause, row, fresh, context, commit)
        if not row.kind_weight or not own.on_figures:
            return
        if self._leeway and self._leeway.allows(row):
            return
        self._leeway, settings = None, context.settings
        since_ms = self._window(settings).start * HOUR_MS
        if self._enough_since_ms != since_ms and not timeline.may_hold(own.min_evidence, since_ms):
            rules.rearm(record)
            return
        self._enough_since_ms = since_ms
        self._renew_figures(context)
        recent = partial(timeline.between, since_ms, record.counted_ms)
        for breach in rules.figure_breaches(record, own, record.figures, lambda: events.leading(recent())):
            leading = topics.leading(self._cells, settings, self._company, since_ms, record.counted_ms)
            cause = alerts.crowd_cause(breach, record.counted_ms, recent(), leading, settings.half_life_s)
            if not rules.figure_is_told(record, breach, cause.sign, cause.event, (cause.shown or row).story):
                self._alert(breach, cause, row, fresh, context, commit)
        if own.limits and not any(fired.active for fired in record.fired.values()):
            present = sums.of_talk(self._cells.get(HOURS, record.counted_ms // HOUR_MS * HOUR_MS), COUNTED)
            self._leeway = self._baselines[COUNTED].leeway(record.counted_ms, present, *own.limits)

    def _alert(
        self, breach: Breach, cause: Cause, row: Row, fresh: bool | None, context: CommitContext, commit: Commit
    ) -> None:
        """`row` is the one that set the rule off."""
        record, company, shown = self.record, self._company, cause.shown or row
        self._work_out(context)
        rules.remember(record, breach, cause.at_ms, cause.sign, cause.event, shown)
        seen_ms = context.now_ms if context.mode == "live" and alerts.is_fresh(row, fresh, context.now_ms) else None
        name = context.name_of(company)
        kept = alerts.explained(breach, cause, company, name, record, context.mode, context.settings, seen_ms)
        context.keep_texts([shown.text_id])
        commit.writes.append(kept.write())
        commit.messages.append(("alerts", _encode(kept.alert)))

    def _window(self, settings: Settings) -> range:
        """The hour of the newest post that counts, and the hours before it."""
        hour = self.record.counted_ms // HOUR_MS
        return range(hour - settings.window_h + 1, hour + 1)

    def _work_out(self, context: CommitContext) -> None:
        if self.record.counted:
            self._renew_figures(context)
            self._renew_authors(context.settings)

    def _renew_figures(self, context: CommitContext) -> None:
        if self._figures_for is not context.coverage.identity:
            self.record.figures = self._figures(COUNTED, self.record.counted_ms, context)
            self._figures_for = context.coverage.identity

    def _renew_authors(self, settings: Settings) -> None:
        if not self._knows_authors:
            self.record.authors, self._knows_authors = authors.count(self._cells, self._window(settings)), True

    def _figures(self, talk: Talk, as_of_ms: int, context: CommitContext) -> Figures:
        hour, changed, baseline = as_of_ms // HOUR_MS, self._changed_hours[talk], self._baselines.get(talk)
        if baseline is None:
            baseline = self._baselines[talk] = Baseline(self.record.scorings, context.settings.window_h)
            for start_ms, cell in self._cells.values(HOURS, (hour - KEPT_H + 1) * HOUR_MS, hour * HOUR_MS - 1):
                if (earlier := sums.of_talk(cell, talk)).posts:
                    baseline.put(start_ms // HOUR_MS, earlier)
        else:
            for other in changed:
                if hour - KEPT_H < other < hour:
                    baseline.put(other, sums.of_talk(self._cells.get(HOURS, other * HOUR_MS), talk))
        changed.clear()
        changed.add(hour)
        return baseline.figures(as_of_ms, sums.of_talk(self._cells.get(HOURS, hour * HOUR_MS), talk), context.coverage)

    def _announce(self, context: CommitContext, commit: Commit) -> None:
        record, figures = self.record, self.record.figures
        record.seq += 1
        fresh_ms = record.as_of_ms if record.counted_ms == NEVER_MS else record.counted_ms
        thin = min(figures.weight, record.authors) < THIN_BELOW if figures.thin is None else figures.thin
        update = Update(
            mode=context.mode,
            company=self._company,
            name=context.name_of(self._company),
            score=figures.score,
            mentions=record.mentions,
            as_of=from_ms(record.as_of_ms),
            epoch=context.epoch,
            seq=record.seq,
            positive=figures.positive,
            neutral=figures.neutral,
            negative=figures.negative,
            authors=record.authors,
            change=figures.change,
            z=figures.z,
            buzz=figures.buzz,
            provisional=figures.provisional,
            thin=thin,
            stale_at=from_ms(fresh_ms + context.settings.stale_after_s * 1000),
            uncounted=record.mentions - record.counted,
            consumer_score=record.consumer_score,
            consumer_mentions=record.consumer_mentions,
            evidence=figures.evidence if record.counted else 0.0,
        )
        commit.updates.append(update)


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
