"""Reads the training texts, and turns each into pieces and questions."""

import html
import json
import os
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from tickerstorm.companies import Linker
from tickerstorm.records import Label
from tickerstorm.settings import Settings
from tickerstorm.text.context.excerpt import MOST_PIECES
from tickerstorm.text.context.pieces import COMPANY, END, START, Vocabulary, places
from tickerstorm.text.examples import Example, target_links
from training.datasets import OWN_DATA, market_tweets, public_data, training_sets

WORK = Path(os.environ.get("TRAINING_WORK_DIR", Path(__file__).parents[1] / "work")) / "context"
LABELS: tuple[Label, ...] = ("negative", "neutral", "positive")
LEXICONS = ("traders-model-written-en", "market-model-written-fr", "market-model-written-nl")


@dataclass
class Question:
    """What does the text say of the company at these positions? With all companies or none: of anything."""

    own: list[int]
    label: int | None
    weight: float = 1.0


@dataclass
class Lesson:
    ids: NDArray[np.int64]
    questions: list[Question]


def labelled() -> dict[str, list[Example]]:
    """The labelled posts, and the entries of the lexicons as posts of their own."""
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
    return sets


def unlabelled() -> dict[str, list[Example]]:
    events = (public_data() / "train/events-en.jsonl").read_bytes().splitlines()
    return {
        "market": [Example(text) for text in dict.fromkeys(text for _, text in market_tweets())],
        "events": [Example(html.unescape(json.loads(line)["text"])) for line in events],
    }


class Reader:
    """Reads examples as the product would, with the companies that the linker finds hidden too."""

    def __init__(self) -> None:
        self.vocabulary = Vocabulary.load(WORK / "vocabulary.tsv")
        self._linker = Linker(Settings())

    def lessons(self, examples: Iterable[Example]) -> list[Lesson]:
        return [lesson for example in examples if (lesson := self._lesson(example))]

    def _lesson(self, example: Example) -> Lesson | None:
        targets = target_links(example)
        given = [span for link in targets for span in link.spans]
        linked = [link.spans for link in self._linker.link(example.text)]
        found = [(a, b) for spans in linked for a, b in spans if not any(c < b and a < d for c, d in given)]
        pieces = self.vocabulary.cut(example.text, given + found)[:MOST_PIECES]
        if all(piece.id <= COMPANY for piece in pieces):
            return None
        ids = np.array([START, *(piece.id for piece in pieces), END])
        everyone = np.flatnonzero(ids == COMPANY).tolist()
        label = LABELS.index(example.label) if example.label else None
        questions = [
            Question([place + 1 for place in own], LABELS.index(example.targets[link.company]))
            for link in targets
            if (own := places(pieces, link.spans))
        ]
        if not questions and len(linked) > 1 and (own := places(pieces, random.choice(linked))):
            # A post's label usually, but not always, holds for each company in it.
            questions.append(Question([place + 1 for place in own], label, 0.25))
        if all(question.own != everyone for question in questions):
            agreed = len({question.label for question in questions}) <= 1
            questions.append(Question(everyone, label if agreed else None, 0.5 if questions else 1.0))
        return Lesson(ids, questions)


def batches(lessons: Sequence[Lesson], pieces: int) -> list[list[int]]:
    """Shuffled batches of about that many pieces, each of texts of like length so that little is padding."""
    groups: list[list[int]] = [[]]
    for index in sorted(range(len(lessons)), key=lambda index: len(lessons[index].ids) * random.uniform(0.95, 1.05)):
        if len(groups[-1]) * len(lessons[index].ids) >= pieces:
            groups.append([])
        groups[-1].append(index)
    random.shuffle(groups)
    return groups
