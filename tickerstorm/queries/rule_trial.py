"""How often each of some alert rules would have fired lately, by the code that fires them."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial
from itertools import groupby, islice
from typing import NamedTuple

from tickerstorm.queries import stored_rows, tails
from tickerstorm.queries.lookup import writer_settings
from tickerstorm.settings import AlertRule, Settings
from tickerstorm.signals import events, rows, rules, sums
from tickerstorm.signals.baseline import KEPT_H, Baseline
from tickerstorm.signals.company_record import CompanyRecord, company_record_in
from tickerstorm.signals.coverage import Coverage
from tickerstorm.signals.rules import Rules
from tickerstorm.signals.sums import COUNTED, HOURS, Sums
from tickerstorm.state.keys import key_of, time_of
from tickerstorm.state.rows import FULL_WEIGHT, Row
from tickerstorm.store import Store
from tickerstorm.times import DAY_MS, HOUR_MS

MAX_ROWS = 100_000
"""A trial reads no more rows than this, and so covers fewer days on a busy store."""


class Trial(NamedTuple):
    times: dict[str, int]
    """By the rule's name."""
    days: float
    """How long a time the counts cover."""


def times_fired(
    store: Store, settings: Settings, tried: Sequence[AlertRule], watchlist: Collection[str], days: int = 7
) -> Trial:
    """Each rule is tried as if it were the only one. Its `companies` must be ids."""
    times = Counter(dict.fromkeys([rule.name for rule in tried], 0))
    if (header := store.header()) is None:
        return Trial(dict(times), 0)
    named = [rule.companies or watchlist for rule in tried]
    companies = [one for one in store.companies() if not all(named) or any(one in scope for scope in named)]
    found, since_ms = _newest_rows(store, companies, header.clock_ms - days * DAY_MS, header.clock_ms)
    coverage = Coverage(store.observed(since_ms // HOUR_MS - KEPT_H))
    window_h = (writer_settings(store) or settings).window_h
    records = store.company_records(list(found))
    for company, own in found.items():
        each = [rules.rules_for(company, [rule], watchlist) for rule in tried]
        for alone in each:
            if alone.on_items:
                times[alone.on_items[0].name] += _on_items(own, alone)
        volume = sum([row.volume for row in own if row.kind_weight]) / FULL_WEIGHT
        if on_figures := [alone for alone in each if alone.on_figures and volume >= alone.min_evidence]:
            baseline = Baseline(company_record_in(records[company]).scorings, window_h)
            for cell in tails.scan(store, HOURS, company, since_ms - KEPT_H * HOUR_MS, since_ms - 1):
                baseline.put(time_of(cell.key) // HOUR_MS, sums.of_talk(HOURS.decode(cell.value), COUNTED))
            times.update(_on_figures([row for row in own if row.kind_weight], on_figures, baseline, coverage))
    first_ms = min([own[0].time_ms for own in found.values()], default=header.clock_ms)
    return Trial(dict(times), min(days, round((header.clock_ms - first_ms) / DAY_MS, 1)))


def _newest_rows(
    store: Store, companies: Sequence[str], since_ms: int, until_ms: int
) -> tuple[dict[str, list[Row]], int]:
    """Each company's rows that are news, in order, and the start of the hour from which they are all there."""
    since_ms -= since_ms % HOUR_MS
    if len(companies) > 100:
        cells = store.scan(rows.SERIES, None, since_ms, until_ms, reverse=True)
        read = [(cell.company, rows.row_in(cell)) for cell in islice(cells, MAX_ROWS)]
    else:
        spans = [stored_rows.span_of(company, since_ms, until_ms) for company in companies]
        read = [(span.company, row) for span in spans for row in stored_rows.newest(store, span, MAX_ROWS)]
        read = sorted(read, key=lambda pair: (pair[1].time_ms, pair[1].post_id), reverse=True)[:MAX_ROWS]
    if len(read) == MAX_ROWS:
        since_ms = (read[-1][1].time_ms // HOUR_MS + 1) * HOUR_MS
    found: dict[str, list[Row]] = {}
    wanted = set(companies)
    for company, row in reversed(read):
        if row.is_news and row.time_ms >= since_ms and company in wanted:
            found.setdefault(company, []).append(row)
    return found, since_ms


def _on_items(own: Sequence[Row], alone: Rules) -> int:
    record, alerted, times = CompanyRecord(), dict[bytes, Row](), 0
    for row in own:
        if (breach := rules.item_breach(row, alone)) and not rules.item_is_told(record, row, alerted.get):
            rules.remember(record, breach, row.time_ms, row.label, row.event, row)
            alerted[key_of(row.time_ms, row.post_id)] = row
            times += 1
    return times


def _on_figures(own: Sequence[Row], each: Sequence[Rules], baseline: Baseline, coverage: Coverage) -> Counter[str]:
    record, times, window = CompanyRecord(), Counter[str](), list[Row]()
    for hour, members in groupby(own, key=lambda row: row.time_ms // HOUR_MS):
        present = Sums()
        window = [row for row in window if row.time_ms // HOUR_MS > hour - baseline.window_h]
        if not window:
            rules.rearm(record)
        for row in members:
            sums.add_to([present], row, COUNTED, 1, baseline.half_life_s)
            window.append(row)
            record.counted_ms, figures = row.time_ms, baseline.figures(row.time_ms, present, coverage)
            for alone in each:
                breaches = rules.figure_breaches(record, alone, figures, partial(events.leading, window))
                times.update([breach.rule.name for breach in breaches])
        baseline.put(hour, present)
    return times
