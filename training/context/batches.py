"""Cuts lessons into one encoder's pieces, and groups them."""

import random
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickerstorm.text.context.excerpt import MAX_PIECES
from tickerstorm.text.context.pieces import COMPANY, PieceTable, framed, places
from training.lessons import Lesson, Question


class CutLesson(NamedTuple):
    """A lesson in one vocabulary: its pieces, and each question with the positions of its company."""

    ids: NDArray[np.int64]
    questions: list[tuple[Question, list[int]]]
    lesson: Lesson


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
            yield CutLesson(np.array(framed(pieces, lesson.from_outlet)), asked, lesson)


def batches(lessons: Sequence[CutLesson], pieces: int, chance: random.Random) -> list[list[CutLesson]]:
    """Shuffled batches of about that many pieces, each of texts of like length so that little is padding."""
    groups: list[list[CutLesson]] = []
    for lesson in sorted(lessons, key=lambda lesson: len(lesson.ids) + chance.random()):
        if not groups or len(groups[-1]) * len(lesson.ids) >= pieces:
            groups.append([])
        groups[-1].append(lesson)
    chance.shuffle(groups)
    return groups
