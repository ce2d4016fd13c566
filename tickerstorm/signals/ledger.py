"""Turns one company's new rows into its next commit. Both stores and both engines go through here."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b

import msgspec

from tickerstorm.records import Alert, Update
from tickerstorm.settings import AlertRule, Settings
from tickerstorm.signals import alerts, bars, crowds, events, rows, topics
from tickerstorm.signals.cells import Cells
from tickerstorm.signals.figures import Coverage, evidence, figures, window
from tickerstorm.signals.head import Figures, Head
from tickerstorm.state import CellReader, Commit, Entry, Header, Key, Stream
from tickerstorm.times import DAY_MS, HOUR_MS, from_ms

POSTS_IN_AN_ALERT = 5

_head = msgspec.json.Decoder(Head)
_encode = msgspec.json.Encoder().encode


@dataclass(frozen=True)
class Context:
    """What is the same for every company in one round of commits."""

    settings: Settings
    scorer: str
    header: Header
    coverage: Coverage
    first_days: Mapping[str, int]
    """For each kind of cell, the first day that is kept."""
    name_of: Callable[[str], str]
    rules_for: Callable[[str], Sequence[AlertRule]]


def first_days(settings: Settings, header: Header) -> dict[str, int]:
    """For each kind of cell, the first day that is kept. Retention counts back from the store's newest post."""
    today = header.newest_ms // DAY_MS
    return {
        rows.KIND: header.first_day,
        crowds.KIND: header.first_day,
        "minute": today - settings.minute_retention_days,
        "hour": today - settings.hour_retention_days,
        "day": today - settings.day_retention_days,
        **dict.fromkeys((*topics.KINDS, *events.KINDS), today - settings.topic_retention_days),
    }


class Ledger:
    """One attempt at one company's commit."""

    def __init__(self, context: Context, company: str, stored: bytes | None, entries: Sequence[Entry]) -> None:
        self._context = context
        self._settings = context.settings
        self._company = company
        self._entries = entries
        self._head = _head.decode(stored) if stored else Head(context.scorer)
        self._last_day = self._head.as_of_ms // DAY_MS
        self._messages: list[tuple[Stream, bytes]] = []

    def wanted(self) -> Iterator[Key]:
        """The stored cells that `draft` is likely to read, so that one round trip can serve many companies."""
        entries = [entry for entry in self._entries if entry.row.time_ms // DAY_MS <= self._last_day]
        if not entries:
            return
        company = self._company
        yield from [rows.key_of(company, entry.row) for entry in entries]
        yield from bars.sums_of(company, [(entry.row, 0, 0) for entry in entries], self._context.first_days)
        if self._settings.spam_weights:
            yield from crowds.wanted(company, [entry.row for entry in entries])
        yield from topics.wanted(company, entries)
        yield from events.wanted(company, entries)

    def draft(self, store: CellReader, fetched: dict[Key, bytes | None]) -> Commit | None:
        """The commit, or None if nothing would change."""
        context, company, head = self._context, self._company, self._head
        cells = Cells(store, fetched, self._last_day)
        keyed = {rows.key_of(company, entry.row): entry for entry in self._entries}
        new = {key: entry for key, entry in keyed.items() if cells.raw(key) is None}
        new_rows: dict[int, int] = defaultdict(int)
        if new:
            if head.scorer != context.scorer:
                head.rescore(context.scorer)
            self._take(cells, list(new.values()))
            for key in new:
                new_rows[key[1]] += 1
        elif not head.seq or head.scorer != context.scorer:
            return None
        now = figures(head, context.coverage, self._settings)
        if not new and now == head.figures:
            return None
        head.figures = now
        head.seq += 1
        return Commit(self._update(now), _encode(head), cells.writes, new_rows, self._messages)

    def _take(self, cells: Cells, entries: Sequence[Entry]) -> None:
        context, company, head, settings = self._context, self._company, self._head, self._settings
        new = [entry.row for entry in entries]
        for row in new:
            row.weight = row.base_weight
        reweighed = crowds.weigh(cells, company, new) if settings.spam_weights else []
        changes = [(row, 0, change) for row, change in reweighed] + [(row, 1, row.weight) for row in new]
        for row in new:
            cells.put(rows.key_of(company, row), row)
        bars.add(cells, bars.sums_of(company, changes, context.first_days))
        if settings.topics:
            topics.add(cells, company, entries, context.first_days)
        if settings.events:
            told = events.add(cells, company, entries, context.first_days, context.name_of, context.header.mode)
            self._messages += [("events", _encode(event)) for event in told]

        # A replay's batch can span weeks, so rules are checked after each hour of it that moves the company on.
        by_hour: dict[int, list[bars.Change]] = defaultdict(list)
        for change in changes:
            by_hour[change[0].time_ms // HOUR_MS].append(change)
        rules = context.rules_for(company)
        least = min([rule.min_evidence * (1 - rule.hysteresis) for rule in rules], default=0.0)
        last = max(by_hour)
        for hour in sorted(by_hour):
            if hour - head.as_of_ms // HOUR_MS >= settings.window_h:
                for fired in head.fired.values():
                    fired.active = False
            head.add(hour, by_hour[hour], settings)
            if rules and (hour == last or hour == head.as_of_ms // HOUR_MS):
                self._check(cells, rules, least)
        head.trim(settings)

    def _check(self, cells: Cells, rules: Sequence[AlertRule], least_evidence: float) -> None:
        head = self._head
        weight = evidence(head, self._settings)
        if weight < least_evidence:
            for fired in head.fired.values():
                fired.active = False
            return
        now = figures(head, self._context.coverage, self._settings)
        for breach in alerts.breaches(head, rules, now, weight):
            self._messages.append(("alerts", _encode(self._alert(cells, breach, now, weight))))

    def _alert(self, cells: Cells, breach: alerts.Breach, now: Figures, weight: float) -> Alert:
        company, head, settings, rule = self._company, self._head, self._settings, breach.rule
        name = self._context.name_of(company)
        since_ms = window(head, settings).start * HOUR_MS
        recent = [row for _, row in rows.between(cells, company, since_ms, head.as_of_ms)]
        direction = 0 if rule.figure == "buzz" else breach.direction
        behind = rows.weightiest(recent, POSTS_IN_AN_ALERT, direction, settings.half_life_s)
        identity = f"{company} {rule.name} {breach.direction} {head.as_of_ms} {head.mentions}"
        return Alert(
            id=blake2b(identity.encode(), digest_size=8).hexdigest(),
            mode=self._context.header.mode,
            at=from_ms(head.as_of_ms),
            rule=rule.name,
            reason=alerts.reason(name, breach, now, settings.window_h),
            company=company,
            name=name,
            figure=rule.figure,
            value=breach.value,
            threshold=breach.threshold,
            score=now.score,
            change=now.change,
            z=now.z,
            buzz=now.buzz,
            evidence=round(weight, 2),
            posts=tuple(row.post_id for row in behind),
            topics=topics.leading(cells, settings, company, since_ms, head.as_of_ms) if settings.topics else (),
            event=events.leading(recent),
        )

    def _update(self, now: Figures) -> Update:
        head, header = self._head, self._context.header
        return Update(
            mode=header.mode,
            company=self._company,
            name=self._context.name_of(self._company),
            mentions=head.mentions,
            as_of=from_ms(head.as_of_ms),
            epoch=header.epoch,
            seq=head.seq,
            stale_at=from_ms(head.as_of_ms + self._settings.stale_after_s * 1000),
            **msgspec.structs.asdict(now),
        )
