"""Checks one company's rules after each post, so that alerts do not depend on how posts were batched."""

from functools import partial

import msgspec

from tickerstorm.commit.context import CommitContext
from tickerstorm.commit.live_figures import LiveFigures
from tickerstorm.signals import alerts, events, rules, topics
from tickerstorm.signals.alerts import Cause
from tickerstorm.signals.company_record import CompanyRecord
from tickerstorm.signals.leeway import Leeway
from tickerstorm.signals.rules import Breach, Rules
from tickerstorm.signals.timeline import MEMORY_MS, Timeline
from tickerstorm.state.cells import Cells
from tickerstorm.state.records import Commit
from tickerstorm.state.rows import Row
from tickerstorm.times import HOUR_MS


class Alerting:
    def __init__(self, company: str, record: CompanyRecord, cells: Cells, figures: LiveFigures) -> None:
        self._company = company
        self._record = record
        self._cells = cells
        self._figures = figures
        self._enough_since_ms: int | None = None
        """The start of the window that had enough rows for a rule."""
        self._leeway: Leeway | None = None
        self._bounds_for: tuple[object, ...] = ()

    def begin(self, context: CommitContext) -> None:
        """Before a company's rows of one commit."""
        bounds_for = context.rules_for, context.coverage.identity, self._record.scorings
        if bounds_for != self._bounds_for:
            self._bounds_for = bounds_for
            self.drop_bounds()
        rules.forget_old(self._record)

    def drop_bounds(self) -> None:
        """They hold only while rows are added and checked, and none is weighed again."""
        self._enough_since_ms = self._leeway = None

    def check(self, row: Row, fresh: bool | None, timeline: Timeline, context: CommitContext, commit: Commit) -> None:
        """For a new row that is news. `fresh` is its post's."""
        own = context.rules_for(self._company)
        breach = rules.item_breach(row, own) if row.details else None
        if breach and not rules.item_is_told(self._record, row, timeline.get):
            cause = alerts.item_cause(row, timeline.between(row.time_ms - MEMORY_MS, row.time_ms))
            self._alert(breach, cause, row, fresh, context, commit)
        if row.kind_weight and own.on_figures and not (self._leeway and self._leeway.allows(row)):
            self._check_figures(row, fresh, own, timeline, context, commit)

    def _check_figures(
        self, row: Row, fresh: bool | None, own: Rules, timeline: Timeline, context: CommitContext, commit: Commit
    ) -> None:
        self._leeway, record, settings = None, self._record, context.settings
        since_ms = self._figures.window(settings.window_h).start * HOUR_MS
        if self._enough_since_ms != since_ms and not timeline.may_hold(own.min_evidence, since_ms):
            rules.rearm(record)
            return
        self._enough_since_ms, figures = since_ms, self._figures.renewed(context)
        recent = partial(timeline.between, since_ms, record.counted_ms)
        for breach in rules.figure_breaches(record, own, figures, lambda: events.leading(recent())):
            leading = topics.leading(self._cells, settings, self._company, since_ms, record.counted_ms)
            cause = alerts.crowd_cause(breach, record.counted_ms, recent(), leading, settings.half_life_s)
            if not rules.figure_is_told(record, breach, cause.sign, cause.shown or row):
                self._alert(breach, cause, row, fresh, context, commit)
        if own.limits and not any(fired.active for fired in record.fired.values()):
            self._leeway = self._figures.leeway(*own.limits)

    def _alert(
        self, breach: Breach, cause: Cause, row: Row, fresh: bool | None, context: CommitContext, commit: Commit
    ) -> None:
        """`row` is the one that set the rule off."""
        record, company, shown = self._record, self._company, cause.shown or row
        self._figures.settle(context)
        rules.remember(record, breach, cause.at_ms, cause.sign, cause.event, shown)
        seen_ms = context.now_ms if context.mode == "live" and alerts.is_fresh(row, fresh, context.now_ms) else None
        name = context.name_of(company)
        kept = alerts.explained(breach, cause, company, name, record, context.mode, context.settings, seen_ms)
        context.keep_texts([shown.text_id])
        commit.writes.append(kept.write())
        commit.messages.append(("alerts", msgspec.json.encode(kept.alert)))
