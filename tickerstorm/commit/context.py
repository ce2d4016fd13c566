"""What is the same for every company in one round of commits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tickerstorm.records import Mode
from tickerstorm.settings import Settings
from tickerstorm.signals.coverage import Coverage
from tickerstorm.signals.rules import Rules


@dataclass(frozen=True)
class CommitContext:
    settings: Settings
    scorer: str
    mode: Mode
    epoch: str
    coverage: Coverage
    rows_in_memory: int
    """The most rows that one company keeps in memory."""
    name_of: Callable[[str], str]
    rules_for: Callable[[str], Rules]
    rows_from_ms: int | None
    keep_texts: Callable[[Sequence[str]], None]
    now_ms: int
    """The wall clock, which says only whether an alert is fresh."""
