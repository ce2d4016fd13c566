"""Makes new lessons from old ones."""

import random
from collections.abc import Sequence

import numpy as np
from wordfreq import top_n_list

from tickerstorm.text.context.pieces import COMPANY, END, START, Vocabulary
from tickerstorm.text.examples import Example
from training.context.corpus import Lesson, Question

JOINS = {
    "en": (",", ";", ".", "while", "but", ", but", "and", ". meanwhile", ""),
    "fr": (",", ";", ".", "tandis que", "mais", "et", "alors que"),
    "nl": (",", ";", ".", "terwijl", "maar", "en"),
}


def joined(lessons: Sequence[Lesson], lang: str, count: int, vocabulary: Vocabulary) -> list[Lesson]:
    """Pairs of short posts about one company each, run together. Each company keeps its own label."""
    short = [lesson for lesson in lessons if len(lesson.ids) <= 16 and (lesson.ids == COMPANY).sum() == 1]
    made = []
    for _ in range(count if short else 0):
        first, second = random.choices(short, k=2)
        join = [piece.id for piece in vocabulary.cut("x " + random.choice(JOINS[lang]), [(0, 1)])[1:]]
        ids = np.array([START, *first.ids[1:-1], *join, *second.ids[1:-1], END])
        own = np.flatnonzero(ids == COMPANY).tolist()
        labels = first.questions[0].label, second.questions[0].label
        made.append(Lesson(ids, [Question([place], label) for place, label in zip(own, labels, strict=True)]))
    return made


def reworded(examples: Sequence[Example], lang: str, count: int) -> list[Example]:
    """Unlabelled posts, spliced from two and with words swapped, to draw out what the teacher knows of a language."""
    common = top_n_list(lang, 15_000)[100:]
    made = []
    for _ in range(count):
        first, second = (example.text.split() for example in random.choices(examples, k=2))
        words = first if random.random() < 0.5 else first[: len(first) // 2 + 1] + second[len(second) // 2 :]
        swapped = (random.choice(common) if word.isalpha() and random.random() < 0.2 else word for word in words)
        made.append(Example(" ".join(swapped), lang=lang))
    return made
