"""Reads the training texts, and says how much of each set a pass takes."""

import random
from collections.abc import Mapping, Sequence
from functools import cache
from xml.etree import ElementTree

import numpy as np

from tickerstorm.text.context.model import is_list
from tickerstorm.text.examples import Example
from training.datasets import OWN_DATA, public_data, training_sets
from training.lessons import LABELS, Lesson, lesson_of

LEXICONS = ("traders-model-written-en", "market-model-written-fr", "market-model-written-nl")
MAX_REPEATS = 2


@cache
def labelled() -> dict[str, list[Lesson]]:
    """The labelled posts by set, and the entries of the lexicons as posts of their own."""
    sets = training_sets()
    for path in (OWN_DATA / f"{name}.tsv" for name in LEXICONS):
        rows = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]
        sets[f"terms-{path.stem}"] = [
            Example(f"$X {term}", LABELS[1 + int(np.sign(float(value)))], lang=path.stem[-2:]) for term, value in rows
        ]
    for lang, opening in (("fr", "c'est"), ("nl", "dat is")):
        words = ElementTree.parse(public_data() / f"lexicons/{lang}-sentiment.xml").iter("word")
        values = {word.attrib["form"]: float(word.attrib["polarity"]) for word in words}
        sets[f"adjectives-{lang}"] = [
            Example(f"{opening} {form}", LABELS[2 * (value > 0)], lang=lang)
            for form, value in values.items()
            if abs(value) >= 0.5
        ]
    # A row has no answer if it labels only names that its text lacks.
    return {name: [each for each in lessons_of(rows) if each.questions[0].sentiment] for name, rows in sets.items()}


def lessons_of(examples: Sequence[Example]) -> list[Lesson]:
    """Lists of companies are left out, since the encoder is never asked about them."""
    return [lesson_of(example) for example in examples if not is_list(example.text, ())]


def sample(langs: Sequence[str], shares: Mapping[str, float], chance: random.Random) -> list[Lesson]:
    """A share of each labelled set in those languages, by the start of its name. Other sets are taken once."""
    taken = []
    for name, lessons in labelled().items():
        share = next((share for start, share in shares.items() if name.startswith(start)), 1.0)
        for lesson in lessons:
            # Posts whose companies differ are rare, and all that teaches the head to tell them apart.
            differs = len({question.sentiment for question in lesson.questions}) > 1
            if lesson.lang in langs:
                taken += [lesson] * int(max(share, min(3 * share, MAX_REPEATS) * differs) + chance.random())
    return taken
