"""Decides when a rule fires, and says why."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple

import msgspec
from msgspec import Struct

from tickerstorm.companies import load_registry, load_watchlist
from tickerstorm.figures import FIGURES
from tickerstorm.records import Alert, Mode
from tickerstorm.settings import AlertRule, Settings
from tickerstorm.signals import events, rows, stories
from tickerstorm.signals.baseline import Figures
from tickerstorm.signals.company_record import CompanyRecord, Fired
from tickerstorm.state.keys import key_of
from tickerstorm.state.records import Write
from tickerstorm.state.rows import Row
from tickerstorm.times import from_ms, to_ms

SERIES = "alerts"
POSTS_IN_AN_ALERT = 5


class Kept(Struct, frozen=True, array_like=True):
    """An alert as its company's history holds it, with its leading story as that then stood."""

    alert: Alert
    story: stories.Summary | None = None

    def write(self) -> Write:
        key = key_of(to_ms(self.alert.at), self.alert.id)
        return Write(SERIES, self.alert.company or "", key, msgspec.json.encode(self))


class Rules(NamedTuple):
    """Those that watch one company."""

    all: tuple[AlertRule, ...]
    least_evidence: float
    """Below this volume, none of them can fire or stay active."""


def rules_by_company(settings: Settings) -> Callable[[str], Rules]:
    """A rule that names no company is for the watchlist, or for all if there is none."""
    registry, watched = load_registry(settings), {company.id for company in load_watchlist(settings).values()}
    scopes = [(rule, {registry.resolve(entry).id for entry in rule.companies} or watched) for rule in settings.alerts]

    @cache
    def rules_for(company: str) -> Rules:
        own = tuple(rule for rule, companies in scopes if not companies or company in companies)
        return Rules(own, min([rule.min_evidence * (1 - rule.hysteresis) for rule in own], default=0.0))

    return rules_for


class Breach(NamedTuple):
    rule: AlertRule
    direction: int
    """1 if the figure rose above the threshold, -1 if it fell below."""
    threshold: float
    value: float
    evidence: float


def breaches(record: CompanyRecord, rules: Sequence[AlertRule], figures: Figures) -> Iterator[Breach]:
    """The rules that fire now, which `record` then remembers."""
    for rule in rules:
        value = getattr(figures, rule.figure)
        evidence = figures.volume if _is_of_volume(rule) else figures.weight
        for direction, threshold in ((1, rule.above), (-1, rule.below)):
            if threshold is None or value is None:
                continue
            past = (value - threshold) * direction > 0
            if not past and not record.fired:
                continue
            name = f"{rule.name}{'>' if direction > 0 else '<'}"
            last = record.fired.get(name)
            cooling = last is not None and record.counted_ms - last.at_ms < rule.cooldown_s * 1000
            if last and last.active:
                came_back = (threshold - value) * direction > abs(threshold) * rule.hysteresis
                last.active = not came_back and evidence >= rule.min_evidence * (1 - rule.hysteresis)
            elif past and evidence >= rule.min_evidence and not cooling:
                record.fired[name] = Fired(record.counted_ms, active=True)
                yield Breach(rule, direction, threshold, value, evidence)


def explained(
    breach: Breach,
    company: str,
    name: str,
    record: CompanyRecord,
    recent: Sequence[Row],
    topics: tuple[str, ...],
    mode: Mode,
    settings: Settings,
) -> Kept:
    """The alert for a breach. `recent` holds the window's rows, and `record` the figures that it set off."""
    now, rule = record.figures, breach.rule
    direction = 0 if _is_of_volume(rule) else breach.direction
    counted = [row for row in recent if row.kind_weight]
    by_pull = sorted(counted, key=lambda row: rows.pull(row, direction, settings.half_life_s), reverse=True)
    story = stories.leading(counted, direction, settings.half_life_s, topics)
    what = str(FIGURES[rule.figure].alert).format(name=name, value=breach.value, score=now.score)
    identity = f"{company} {rule.name} {breach.direction} {record.counted_ms} {record.counted}"
    alert = Alert(
        id=blake2b(identity.encode(), digest_size=8).hexdigest(),
        mode=mode,
        at=from_ms(record.counted_ms),
        rule=rule.name,
        reason=(
            f"{what}, {'above' if breach.direction > 0 else 'below'} {breach.threshold:g}: {now.positive} positive, "
            f"{now.neutral} neutral and {now.negative} negative posts by {record.authors} authors "
            f"in {settings.window_h} h."
        ),
        company=company,
        name=name,
        figure=rule.figure,
        value=breach.value,
        threshold=breach.threshold,
        score=now.score,
        change=now.change,
        z=now.z,
        buzz=now.buzz,
        evidence=round(breach.evidence, 2),
        posts=tuple(row.post_id for row in islice(rows.one_per_story(by_pull), POSTS_IN_AN_ALERT)),
        topics=topics,
        event=events.leading(counted),
        story=story.first.story if story else None,
    )
    return Kept(alert, story)


def _is_of_volume(rule: AlertRule) -> bool:
    return rule.figure == "buzz"
