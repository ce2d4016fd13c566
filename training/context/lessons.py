"""A text with the questions asked of it, in a form that does not depend on any encoder's vocabulary."""

import random
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from tickerstorm.companies import Linker
from tickerstorm.records import Label
from tickerstorm.text.context.excerpt import MAX_PIECES
from tickerstorm.text.context.pieces import COMPANY, END, START, PieceTable, Span, places
from tickerstorm.text.examples import Example, target_links
from training.datasets import WORK

ANSWERS = WORK / "answers.jsonl"
"""The teacher's answers for unlabelled posts, as lessons."""

LABELS: tuple[Label, ...] = ("negative", "neutral", "positive")
SMOOTHING = 0.03

Chances = tuple[float, ...]
"""The probability of each of LABELS."""


class Question(Struct, frozen=True):
    """What does the text say of the company at these spans? With no spans: what does it say as a whole?"""

    spans: tuple[Span, ...]
    answer: Chances | None
    weight: float = 1.0


class Lesson(Struct, frozen=True):
    text: str
    lang: str
    names: tuple[Span, ...]
    questions: tuple[Question, ...]


class CutLesson(NamedTuple):
    """A lesson in one vocabulary: its pieces, and each question with the positions of its company."""

    ids: NDArray[np.int64]
    questions: list[tuple[Question, list[int]]]
    lesson: Lesson


def chances_of(label: Label) -> Chances:
    return tuple(SMOOTHING / 3 + (1 - SMOOTHING) * (each == label) for each in LABELS)


def lesson_of(example: Example, linker: Linker) -> Lesson:
    """Reads an example as the product would, with the companies that the linker finds hidden too."""
    targets = target_links(example)
    given = [span for link in targets for span in link.spans]
    linked = [link.spans for link in linker.link(example.text)]
    found = [(a, b) for spans in linked for a, b in spans if not any(c < b and a < d for c, d in given)]
    questions = [Question(link.spans, chances_of(example.targets[link.company])) for link in targets]
    whole = chances_of(example.label) if example.label else None
    if not targets and len(linked) > 1:
        # A post's label usually, but not always, holds for each company in it.
        questions = [Question(spans, whole, 0.4 / len(linked)) for spans in linked]
    if whole or not targets:
        questions.append(Question((), whole, 0.5 if targets else 1.0))
    return Lesson(example.text, example.lang or "en", (*given, *found), tuple(questions))


def read_answers() -> list[Lesson]:
    return msgspec.json.Decoder(Lesson).decode_lines(ANSWERS.read_bytes()) if ANSWERS.exists() else []


def cut_lessons(lessons: Iterable[Lesson], vocabulary: PieceTable) -> Iterator[CutLesson]:
    """Leaves out a text with no words, and a question whose company lies beyond what the encoder reads."""
    for lesson in lessons:
        pieces = vocabulary.cut(lesson.text, lesson.lang, lesson.names)[:MAX_PIECES]
        asked = [
            (question, [place + 1 for place in own])
            for question in lesson.questions
            if (own := places(pieces, question.spans or [(0, len(lesson.text))])) or not question.spans
        ]
        if asked and any(piece.id > COMPANY for piece in pieces):
            yield CutLesson(np.array([START, *(piece.id for piece in pieces), END]), asked, lesson)


def batches(lessons: Sequence[CutLesson], pieces: int, chance: random.Random) -> list[list[CutLesson]]:
    """Shuffled batches of about that many pieces, each of texts of like length so that little is padding."""
    groups: list[list[CutLesson]] = [[]]
    for lesson in sorted(lessons, key=lambda lesson: len(lesson.ids) + chance.random()):
        if len(groups[-1]) * len(lesson.ids) >= pieces:
            groups.append([])
        groups[-1].append(lesson)
    chance.shuffle(groups)
    return groups
