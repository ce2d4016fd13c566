"""Has a network answer for unlabelled texts, and keeps its answers for smaller models to learn from."""

import random
from collections.abc import Iterator, Mapping
from itertools import islice

import msgspec
import torch
from msgspec.structs import replace

from tickerstorm.text.context.pieces import PieceTable, spelling, units
from tickerstorm.text.examples import Example
from training.context.batches import batches, cut_lessons
from training.context.corpus import labelled, lessons_of
from training.context.network import Network
from training.context.students import Student
from training.datasets import market_tweets, public_data, texts_of, unlabelled_sets
from training.headlines import feed_items
from training.lessons import ANSWERS, WORTH_ANSWERS, Lesson, Question, read_answers
from training.worth.headlines import labelled_headlines, links_in

TAKEN = {
    "events-en": 9000,
    "traders-2022-en": 9000,
    "traders-2021-en": 3500,
    "traders-2020-en": 1500,
    "traders-2019-en": 6000,
    "headlines-en": 3500,
    "brands-en": 4000,
    "market": 5000,
}
"""How many posts of each source are asked about, at most."""

MAX_CHARS = 230
"""Longer posts cost the most and teach the least for each word."""

_ROUND = 2000
_PIECES_A_BATCH = 1500
_OPENING = 6


def write_answers(teacher: Network, vocabulary: PieceTable, count: int) -> None:
    """Adds to the file until it holds that many posts, so that a stopped run goes on where it was."""
    answered = {lesson.text for lesson in read_answers()}
    texts = [text for text in _unlabelled() if text not in answered][: max(0, count - len(answered))]
    for start in range(0, len(texts), _ROUND):
        lessons = lessons_of([Example(text) for text in texts[start : start + _ROUND]])
        found = list(answered_by(teacher, vocabulary, lessons))
        with ANSWERS.open("ab") as file:
            file.write(msgspec.json.Encoder().encode_lines(found))
        print(f"The teacher has read {len(answered) + start + len(lessons):,} posts.", flush=True)


def write_headline_answers(students: Mapping[str, Student], count: int) -> None:
    """Has each language's encoder answer for so many of the feeds' headlines, among them all the Dutch ones."""
    known = {lesson.text for lessons in labelled_headlines().values() for lesson in lessons}
    items = [item for item in feed_items() if item["text"] not in known]
    items = [*(item for item in items if item["lang"] != "en"), *random.Random(0).sample(items, len(items))]
    linked = ((item, links) for item in items if (links := links_in(item["text"])))
    lessons = [
        Lesson(
            item["text"],
            item["lang"],
            tuple(span for link in links for span in link.spans),
            tuple(Question(link.spans, None) for link in links),
            from_outlet=True,
        )
        for item, links in islice(linked, count)
    ]
    with WORTH_ANSWERS.open("wb") as file:
        for lang, student in students.items():
            own = [lesson for lesson in lessons if lesson.lang == lang]
            answered = answered_by(student.network, student.vocabulary, own, with_worth=True)
            file.write(msgspec.json.Encoder().encode_lines(answered))


def answered_by(
    network: Network, vocabulary: PieceTable, lessons: list[Lesson], with_worth: bool = False
) -> Iterator[Lesson]:
    for batch in batches(list(cut_lessons(lessons, vocabulary)), _PIECES_A_BATCH, random.Random(0)):
        with torch.inference_mode():
            chances = [map(tuple, logits.double().softmax(1).round(decimals=4).tolist()) for logits in network(batch)]
        for _, questions, lesson in batch:
            answers = [
                Question(each.spans, sentiment, each.weight, *(worth if with_worth else ()))
                for (each, _), sentiment, *worth in zip(questions, *chances, strict=False)
            ]
            yield replace(lesson, questions=tuple(answers))


def _unlabelled() -> list[str]:
    """A shuffled sample of the posts that have no label, with no two that open alike."""
    sources = unlabelled_sets()
    sources["events-en"] = texts_of(public_data() / "train/events-en.jsonl")
    sources["market"] = [text for _, text in market_tweets()]
    # Robots post the same words with other numbers all day.
    seen = {_opening(lesson.text) for lessons in labelled().values() for lesson in lessons}
    chance, taken = random.Random(0), []
    for name, count in TAKEN.items():
        found: list[str] = []
        for text in chance.sample(sources[name], len(sources[name])):
            if len(found) < count and len(text) <= MAX_CHARS and (opening := _opening(text)) not in seen:
                seen.add(opening)
                found.append(text)
        taken += found
    return chance.sample(taken, len(taken))


def _opening(text: str) -> tuple[str, ...]:
    words = (spelling(unit) for unit, _, _ in units(text[:120], ()) if unit and unit[-1].isalpha())
    return tuple(words)[:_OPENING]
