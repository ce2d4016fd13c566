"""Decides when a rule fires, and whether its happening has had an alert."""

from collections.abc import Callable, Collection, Iterator, Sequence
from math import inf
from typing import NamedTuple

from tickerstorm.records import MIN_DECISIVE_IMPACT, OUTLETS, Label
from tickerstorm.settings import AlertRule
from tickerstorm.signals import events, happenings
from tickerstorm.signals.baseline import Figures
from tickerstorm.signals.company_record import Alerted, CompanyRecord, Fired
from tickerstorm.state.keys import key_of
from tickerstorm.state.rows import Row
from tickerstorm.times import DAY_MS, HOUR_MS

IMPACT = "impact"

ECHO_MS = 36 * HOUR_MS
"""For this long, more reports of a happening bring no new alert."""

CROWD_ECHO_MS = 6 * HOUR_MS
"""For this long after an alert, a crowd is taken to be talking of the same thing, unless it plainly is not."""

MAX_FOUND_AGE_MS = 7 * DAY_MS
"""A feed that lists a still older item for the first time is airing its archive."""

MAX_ALERTED = 40


class Rules(NamedTuple):
    """Those that watch one company."""

    on_items: tuple[AlertRule, ...]
    on_figures: tuple[AlertRule, ...]
    min_evidence: float
    """Below this volume, no rule on a figure can fire or stay active."""
    is_watched: bool
    limits: tuple[float, float] | None
    """No rule fires while the size of `z` is below the first and `buzz` below the second. None if one may even so."""


def rules_for(company: str, rules: Sequence[AlertRule], watchlist: Collection[str]) -> Rules:
    """The rules name companies by id. One that names none is for the watchlist, or else for all."""
    own = [rule for rule in rules if not (scope := rule.companies or watchlist) or company in scope]
    on_figures = tuple(rule for rule in own if rule.figure != IMPACT)
    least = min([rule.min_evidence * (1 - rule.hysteresis) for rule in on_figures], default=0.0)
    is_watched = company in watchlist
    return Rules(
        tuple(rule for rule in own if rule.figure == IMPACT),
        on_figures,
        least,
        is_watched,
        _limits(on_figures, is_watched),
    )


def _limits(rules: Sequence[AlertRule], is_watched: bool) -> tuple[float, float] | None:
    sizes = {"z": inf, "buzz": inf}
    for rule in rules:
        for direction, threshold in _thresholds(rule, is_watched):
            if rule.figure not in sizes or threshold * direction < 1 or (rule.figure, direction) == ("buzz", -1):
                return None
            sizes[rule.figure] = min(sizes[rule.figure], abs(threshold))
    return sizes["z"], sizes["buzz"]


class Breach(NamedTuple):
    rule: AlertRule
    direction: int
    """1 if the figure rose above the threshold, -1 if it fell below."""
    threshold: float | None
    value: float


def item_breach(row: Row, rules: Rules) -> Breach | None:
    """The first rule that one item sets off. Only an outlet is trusted that far."""
    if row.network not in OUTLETS or row.impact is None or not row.is_news:
        return None
    for rule in rules.on_items:
        if _names_event(rule, lambda: row.event):
            thresholds = _thresholds(rule, rules.is_watched)
            for direction, threshold in thresholds:
                if (row.impact - threshold) * direction > 0:
                    return Breach(rule, direction, threshold, row.impact)
            if not thresholds:
                return Breach(rule, 1, None, row.impact)
    return None


def figure_breaches(
    record: CompanyRecord, rules: Rules, figures: Figures, leading_event: Callable[[], str | None]
) -> Iterator[Breach]:
    """The rules on a company's figures that fire now, which `record` then remembers."""
    for rule in rules.on_figures:
        if (value := getattr(figures, rule.figure)) is None:
            continue
        evidence = figures.volume if rule.figure == "buzz" else min(figures.weight, figures.volume)
        for direction, threshold in _thresholds(rule, rules.is_watched):
            past = (value - threshold) * direction > 0
            if not past and not record.fired:
                continue
            name = f"{rule.name}{'>' if direction > 0 else '<'}"
            last = record.fired.get(name)
            cooling = last is not None and record.counted_ms - last.at_ms < rule.cooldown_s * 1000
            if last and last.active:
                came_back = (threshold - value) * direction > abs(threshold) * rule.hysteresis
                last.active = not came_back and evidence >= rule.min_evidence * (1 - rule.hysteresis)
            elif past and evidence >= rule.min_evidence and not cooling and _names_event(rule, leading_event):
                record.fired[name] = Fired(record.counted_ms, active=True)
                yield Breach(rule, direction, threshold, value)


def item_is_told(record: CompanyRecord, row: Row, row_at: Callable[[bytes], Row | None]) -> bool:
    """Whether an alert has told of this item's happening. A late post can rename a story, so its row is asked."""
    for told in record.alerted:
        if abs(row.time_ms - told.at_ms) < ECHO_MS:
            other = row_at(key_of(told.time_ms, told.post_id))
            if row.story == (other.story if other else told.story):
                return True
            if other and happenings.is_report(row) and happenings.is_report(other):
                if happenings.repeats(row, other):
                    return True
            elif other and told.figure != IMPACT and _has_told(told, other, row):
                return True
    return False


def figure_is_told(record: CompanyRecord, breach: Breach, sign: Label, shown: Row) -> bool:
    """Whether a rule on another figure has told of this. One on the same figure marks a further step of it."""
    # A crowd's reactions tell of many kinds of event, so only decisive news shows that something else has happened.
    now_ms, event = record.counted_ms, shown.event if (shown.impact or 0) >= MIN_DECISIVE_IMPACT else None
    return any(
        (told.figure != breach.rule.figure or told.at_ms == now_ms)
        and ((told.story == shown.story and now_ms - told.at_ms < ECHO_MS) or _echoes(told, now_ms, sign, event))
        for told in record.alerted
    )


def remember(record: CompanyRecord, breach: Breach, at_ms: int, sign: Label, event: str | None, shown: Row) -> None:
    told = Alerted(at_ms, breach.rule.figure, sign, event, shown.story, shown.time_ms, shown.post_id)
    record.alerted = [*record.alerted, told][-MAX_ALERTED:]


def rearm(record: CompanyRecord) -> None:
    """For when the window has emptied, and so every figure has come back."""
    for fired in record.fired.values():
        fired.active = False


def forget_old(record: CompanyRecord) -> None:
    """Only once no item that a feed lists late can be an echo."""
    if record.alerted and record.alerted[0].at_ms < (oldest_ms := record.as_of_ms - MAX_FOUND_AGE_MS - ECHO_MS):
        record.alerted = [told for told in record.alerted if told.at_ms >= oldest_ms]


def _names_event(rule: AlertRule, event: Callable[[], str | None]) -> bool:
    return not rule.events or events.same_happening(event()) in map(events.same_happening, rule.events)


def _has_told(told: Alerted, shown: Row, row: Row) -> bool:
    """Whether a crowd's alert showed the very news of this item, and not a preview or a rumour of it."""
    return (
        (shown.impact or 0) >= MIN_DECISIVE_IMPACT
        and shown.label == row.label
        and happenings.family(shown.event) == happenings.family(row.event) is not None
        and abs(row.time_ms - told.at_ms) < CROWD_ECHO_MS
    )


def _echoes(told: Alerted, time_ms: int, sign: Label, event: str | None) -> bool:
    own, theirs = happenings.family(event), happenings.family(told.event)
    same_event = own == theirs or not (own and theirs)
    return abs(time_ms - told.at_ms) < CROWD_ECHO_MS and told.sign != happenings.OPPOSITE[sign] and same_event


def _thresholds(rule: AlertRule, is_watched: bool) -> list[tuple[int, float]]:
    above = min(
        [one for one in (rule.above, rule.above_if_watched if is_watched else None) if one is not None], default=None
    )
    return [(direction, limit) for direction, limit in ((1, above), (-1, rule.below)) if limit is not None]
