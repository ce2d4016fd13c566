"""A text with the questions asked of it, in a form that does not depend on any model."""

from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from tickerstorm.companies import Linker
from tickerstorm.records import Label
from tickerstorm.settings import Settings
from tickerstorm.text.examples import Example, target_links
from tickerstorm.text.spans import Span
from training.datasets import WORK

ANSWERS = WORK / "answers.jsonl"
"""A larger or earlier model's sentiment for unlabelled posts, as lessons."""

WORTH_ANSWERS = WORK / "headline-answers.jsonl"
"""The finished encoders' answers for unlabelled headlines, from which the linear models learn."""

LABELS: tuple[Label, ...] = ("negative", "neutral", "positive")
SMOOTHING = 0.03

Chances = tuple[float, ...]
"""The probability of each class. Where all that is known is that one of some classes holds, each of those has a 1."""


class Question(Struct, frozen=True):
    """What does the text say of the company at these spans? With no spans: what does it say as a whole?"""

    spans: tuple[Span, ...]
    sentiment: Chances | None
    weight: float = 1.0
    importance: Chances | None = None
    event: Chances | None = None


class Lesson(Struct, frozen=True):
    text: str
    lang: str
    names: tuple[Span, ...]
    questions: tuple[Question, ...]
    from_outlet: bool = False


def chances_of(label: Label) -> Chances:
    return tuple(SMOOTHING / 3 + (1 - SMOOTHING) * (each == label) for each in LABELS)


def one_of(allowed: Collection[object], classes: Sequence[object]) -> Chances:
    return tuple(float(each in allowed) for each in classes)


@cache
def linker() -> Linker:
    return Linker(Settings())


def lesson_of(example: Example) -> Lesson:
    """Reads an example as the product would, with the companies that the linker finds hidden too."""
    targets = target_links(example)
    given = [span for link in targets for span in link.spans]
    linked = [link.spans for link in linker().link(example.text)]
    found = [(a, b) for spans in linked for a, b in spans if not any(c < b and a < d for c, d in given)]
    questions = [Question(link.spans, chances_of(example.targets[link.company])) for link in targets]
    whole = chances_of(example.label) if example.label else None
    if not targets and len(linked) > 1:
        # A post's label usually, but not always, holds for each company in it.
        questions = [Question(spans, whole, 0.4 / len(linked)) for spans in linked]
    if whole or not targets:
        questions.append(Question((), whole, 0.5 if targets else 1.0))
    return Lesson(example.text, example.lang or "en", (*given, *found), tuple(questions))


def read_answers(path: Path = ANSWERS) -> list[Lesson]:
    return msgspec.json.Decoder(Lesson).decode_lines(path.read_bytes()) if path.exists() else []
