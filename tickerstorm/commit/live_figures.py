"""Keeps the counts and figures in one company's record, and works out again only what a row has made stale."""

from tickerstorm.commit.context import CommitContext
from tickerstorm.records import Update
from tickerstorm.signals import authors, rules, sums
from tickerstorm.signals.baseline import KEPT_H, Baseline, Figures, Scoring
from tickerstorm.signals.company_record import NEVER_MS, CompanyRecord
from tickerstorm.signals.leeway import Leeway
from tickerstorm.signals.sums import CONSUMER, COUNTED, HOURS, THIN_BELOW, Sums, Talk
from tickerstorm.state.cells import Cells
from tickerstorm.state.rows import Row
from tickerstorm.times import HOUR_MS, from_ms


class LiveFigures:
    def __init__(self, record: CompanyRecord, cells: Cells) -> None:
        self._record = record
        self._cells = cells
        self._figures_for: object = None
        """Set while the record's figures hold, to the identity of their coverage."""
        self._authors: set[int] | None = None
        """Those of the window, while they are known and few."""
        self._baselines: dict[Talk, Baseline] = {}
        self._changed_hours: dict[Talk, set[int]] = {COUNTED: set(), CONSUMER: set()}
        """The hours that each baseline has yet to hear of."""
        self._is_stale = self._consumers_are_stale = False

    def window(self, window_h: int) -> range:
        """The hour of the newest post that counts, and the hours before it."""
        hour = self._record.counted_ms // HOUR_MS
        return range(hour - window_h + 1, hour + 1)

    def score_by(self, context: CommitContext) -> None:
        """Notes the scorer of the rows that follow."""
        record, settings = self._record, context.settings
        if not record.scorings or record.scorings[-1].scorer != context.scorer:
            formula = settings.half_life_s, settings.prior_weight, settings.sentiment_weight
            record.scorings = [*record.scorings, Scoring(record.as_of_ms, context.scorer, *formula)]
            self._baselines.clear()
            self._figures_for = None
            self._is_stale, self._consumers_are_stale = record.counted > 0, record.consumer_mentions > 0

    def take(self, row: Row, is_new: bool, window_h: int) -> None:
        """For a row whose sums have been changed."""
        record, time_ms = self._record, row.time_ms
        if is_new:
            record.mentions += 1
            if time_ms > record.as_of_ms:
                record.as_of_ms = time_ms
        if row.kind == "consumer":
            self._changed_hours[CONSUMER].add(time_ms // HOUR_MS)
            self._consumers_are_stale = True
            record.consumer_mentions += is_new
            record.consumer_ms = max(record.consumer_ms, time_ms)
        if row.kind_weight:
            self._changed_hours[COUNTED].add(time_ms // HOUR_MS)
            self._figures_for, self._is_stale = None, True
            if is_new:
                self._count(row, window_h)

    def renewed(self, context: CommitContext) -> Figures:
        """The record's figures, as of its newest post that counts."""
        if self._figures_for is not context.coverage.identity:
            self._record.figures = self._figures(COUNTED, self._record.counted_ms, context)
            self._figures_for = context.coverage.identity
        return self._record.figures

    def leeway(self, max_z: float, max_buzz: float) -> Leeway | None:
        """From the figures that have just been `renewed`."""
        as_of_ms = self._record.counted_ms
        return self._baselines[COUNTED].leeway(as_of_ms, self._sums(COUNTED, as_of_ms // HOUR_MS), max_z, max_buzz)

    def settle(self, context: CommitContext) -> None:
        """Brings all of the record up to date with the rows so far."""
        record = self._record
        if self._is_stale:
            self.renewed(context)
            window = self.window(context.settings.window_h)
            if self._authors is None or len(self._authors) >= authors.KEPT:
                self._authors = authors.among(self._cells, window) if record.authors < authors.KEPT else None
            record.authors = authors.count(self._cells, window) if self._authors is None else len(self._authors)
        if self._consumers_are_stale:
            record.consumer_score = self._figures(CONSUMER, record.consumer_ms, context).score
        self._is_stale = self._consumers_are_stale = False

    def next_update(self, company: str, context: CommitContext) -> Update:
        record, figures = self._record, self._record.figures
        record.seq += 1
        fresh_ms = record.as_of_ms if record.counted_ms == NEVER_MS else record.counted_ms
        return Update(
            mode=context.mode,
            company=company,
            name=context.name_of(company),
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
            thin=min(figures.weight, record.authors) < THIN_BELOW if figures.thin is None else figures.thin,
            stale_at=from_ms(fresh_ms + context.settings.stale_after_s * 1000),
            uncounted=record.mentions - record.counted,
            consumer_score=record.consumer_score,
            consumer_mentions=record.consumer_mentions,
            evidence=figures.evidence if record.counted else 0.0,
        )

    def _count(self, row: Row, window_h: int) -> None:
        record = self._record
        hours_on = row.time_ms // HOUR_MS - record.counted_ms // HOUR_MS
        if hours_on >= window_h:
            rules.rearm(record)
        record.counted += 1
        if row.time_ms > record.counted_ms:
            record.counted_ms = row.time_ms
        if hours_on > 0:
            self._authors = None
        author = authors.add(self._cells, row) if hours_on > -window_h else None
        if author is not None and self._authors is not None:
            self._authors.add(author)

    def _figures(self, talk: Talk, as_of_ms: int, context: CommitContext) -> Figures:
        hour, changed, baseline = as_of_ms // HOUR_MS, self._changed_hours[talk], self._baselines.get(talk)
        if baseline is None:
            baseline = self._baselines[talk] = Baseline(self._record.scorings, context.settings.window_h)
            for start_ms, cell in self._cells.values(HOURS, (hour - KEPT_H + 1) * HOUR_MS, hour * HOUR_MS - 1):
                if (earlier := sums.of_talk(cell, talk)).posts:
                    baseline.put(start_ms // HOUR_MS, earlier)
        else:
            for other in changed:
                if hour - KEPT_H < other < hour:
                    baseline.put(other, self._sums(talk, other))
        changed.clear()
        changed.add(hour)
        return baseline.figures(as_of_ms, self._sums(talk, hour), context.coverage)

    def _sums(self, talk: Talk, hour: int) -> Sums:
        return sums.of_talk(self._cells.get(HOURS, hour * HOUR_MS), talk)
