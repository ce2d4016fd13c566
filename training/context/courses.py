"""What each network learns from in a pass, and for how long."""

import random
from collections.abc import Sequence

from training.context.corpus import sample
from training.context.fit import Schedule
from training.lessons import Lesson
from training.variations import joined, of_headlines
from training.worth.headlines import labelled_headlines
from training.worth.posts import labelled_posts

TEACHER = Schedule(steps=1800, rate=4e-5, pieces=640, frozen=3)
ENGLISH = Schedule(steps=4200, rate=2e-4, pieces=800)
MULTILINGUAL = Schedule(steps=740, rate=1e-4, pieces=640)
ENGLISH_NEWS = Schedule(steps=3000, rate=1.3e-4, pieces=800)
MULTILINGUAL_NEWS = Schedule(steps=1100, rate=1e-4, pieces=640)
ANSWERED_POSTS = 24_000

TEACHER_SHARES = {
    "news-en": 0.8,
    "targets-headlines": 0.25,
    "targets-news": 0.05,
    "traders-model-labelled": 0.4,
    "traders-model-written": 0.6,
    "retail": 0.5,
    "customers": 0.5,
    "terms": 0.4,
    "turns": 2,
    "posts": 1.5,
}
ENGLISH_SHARES = {
    "news-en": 1.5,
    "targets-headlines": 0.4,
    "targets-news": 0.2,
    "traders-model-labelled": 0.5,
    "turns": 3,
    "posts": 2,
}
MULTILINGUAL_SHARES = {"adjectives": 0.3, "terms": 0.5, "turns": 2}
ENGLISH_FOR_MULTILINGUAL = 2500
"""The encoder carries some of what it learns from English over to French and Dutch, which have few labels."""


def teacher_course(chance: random.Random) -> list[Lesson]:
    lessons = sample(["en"], TEACHER_SHARES, chance)
    return lessons + joined(lessons, 400, chance)


def english_course(answers: Sequence[Lesson], chance: random.Random) -> list[Lesson]:
    lessons = [*sample(["en"], ENGLISH_SHARES, chance), *answers]
    return lessons + joined(lessons, 2500, chance)


def multilingual_course(chance: random.Random) -> list[Lesson]:
    english = [lesson for lesson in sample(["en"], {"terms": 0}, chance) if len(lesson.text) < 120]
    lessons = chance.sample(english, ENGLISH_FOR_MULTILINGUAL)
    for lang in ("fr", "nl"):
        own = sample([lang], MULTILINGUAL_SHARES, chance)
        lessons += own + joined(own, 200, chance)
    return lessons


def english_news_course(answers: Sequence[Lesson], chance: random.Random) -> list[Lesson]:
    """The headlines, amid enough of what the encoder knew for it not to forget that."""
    headlines = _headlines("en")
    known = english_course(answers, chance)
    return [
        *headlines,
        *of_headlines(headlines, 500, chance),
        *chance.sample(_posts("en"), 2500),
        *chance.sample(known, 8000),
    ]


def multilingual_news_course(chance: random.Random) -> list[Lesson]:
    lessons = chance.sample(_headlines("en"), 2000) + chance.sample(multilingual_course(chance), 3000)
    for lang in ("fr", "nl"):
        headlines = _headlines(lang)
        lessons += headlines + of_headlines(headlines, 100, chance) + chance.sample(_posts(lang), 150)
    return lessons


def _headlines(lang: str) -> list[Lesson]:
    return [
        each for lessons in labelled_headlines().values() for each in lessons if each.lang == lang and each.questions
    ]


def _posts(lang: str) -> list[Lesson]:
    return [each for lessons in labelled_posts().values() for each in lessons if each.lang == lang]
