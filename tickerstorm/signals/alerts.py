"""Decides when a rule fires, and says why."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tickerstorm.settings import AlertRule
from tickerstorm.signals.head import Figures, Fired, Head


class Breach(NamedTuple):
    rule: AlertRule
    direction: int
    """1 if the figure rose above the threshold, -1 if it fell below."""
    threshold: float
    value: float


def breaches(head: Head, rules: Sequence[AlertRule], figures: Figures, evidence: float) -> Iterator[Breach]:
    """The rules that fire now, which `head` then remembers."""
    for rule in rules:
        value = getattr(figures, rule.figure)
        for direction, threshold in ((1, rule.above), (-1, rule.below)):
            if threshold is None or value is None:
                continue
            name = f"{rule.name}{'>' if direction > 0 else '<'}"
            last = head.fired.get(name)
            past = (value - threshold) * direction > 0
            cooling = last is not None and head.as_of_ms - last.at_ms < rule.cooldown_s * 1000
            if last and last.active:
                came_back = (threshold - value) * direction > abs(threshold) * rule.hysteresis
                last.active = not came_back and evidence >= rule.min_evidence * (1 - rule.hysteresis)
            elif past and evidence >= rule.min_evidence and not cooling:
                head.fired[name] = Fired(head.as_of_ms, active=True)
                yield Breach(rule, direction, threshold, value)


def reason(name: str, breach: Breach, figures: Figures, window_h: int) -> str:
    """One sentence for a person."""
    what = {
        "score": f"{name}'s score is {breach.value:+.2f}",
        "change": f"{name}'s score moved {breach.value:+.2f} to {figures.score:+.2f}",
        "z": f"{name}'s score of {figures.score:+.2f} is at z {breach.value:+.1f} against its baseline",
        "buzz": f"{name} is at {breach.value:.1f} times its usual volume",
    }[breach.rule.figure]
    return (
        f"{what}, {'above' if breach.direction > 0 else 'below'} {breach.threshold:g}: {figures.positive} positive, "
        f"{figures.neutral} neutral and {figures.negative} negative posts by {figures.authors} authors in {window_h} h."
    )
