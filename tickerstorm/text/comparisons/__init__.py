"""Does the arithmetic that a model cannot: a result against its estimate, or a new target against the old one."""

from tickerstorm.text.comparisons.verdicts import MARKS, VERDICT_OF, cues, phrase_for, with_verdicts

__all__ = ["MARKS", "VERDICT_OF", "cues", "phrase_for", "with_verdicts"]
