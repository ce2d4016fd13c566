"""What each network learns from in a pass, and for how long."""

import random
from collections.abc import Sequence

from msgspec.structs import replace

from training.context.corpus import sample
from training.context.fit import Schedule
from training.lessons import Lesson, Question
from training.variations import joined, of_headlines
from training.worth.headlines import labelled_headlines
from training.worth.posts import labelled_posts

TEACHER = Schedule(steps=1800, rate=4e-5, pieces=640, frozen=3)
ENGLISH = Schedule(steps=4200, rate=2e-4, pieces=800)
MULTILINGUAL = Schedule(steps=740, rate=1e-4, pieces=640)
ENGLISH_NEWS = Schedule(steps=5150, rate=1.3e-4, pieces=800)
MULTILINGUAL_NEWS = Schedule(steps=1220, rate=1e-4, pieces=640)
NEWS_SHARE = 0.7
WORTH_STEPS = {"en": 800, "fr": 250}
ANSWERED_POSTS = 24_000
ANSWERED_HEADLINES = 25_000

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
TURNS_REPEATS = 6
"""Of the few headlines whose effect differs from their tone."""

POSTED_HEADLINES = 0.2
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
        *_as_sent(headlines + of_headlines(headlines, 400, chance), chance),
        *chance.sample(_posts("en"), 2500),
        *chance.sample(known, 18_000),
    ]


def multilingual_news_course(chance: random.Random) -> list[Lesson]:
    lessons = _as_sent(chance.sample(_headlines("en"), 1500), chance) + chance.sample(multilingual_course(chance), 4000)
    for lang in ("fr", "nl"):
        headlines = _headlines(lang)
        lessons += _as_sent(headlines + of_headlines(headlines, 150, chance), chance) + chance.sample(_posts(lang), 150)
    return lessons


def worth_course(langs: Sequence[str], chance: random.Random) -> list[Lesson]:
    lessons: list[Lesson] = []
    for lang in langs:
        headlines, posts = _headlines(lang), _posts(lang)
        lessons += _as_sent(headlines + of_headlines(headlines, len(headlines) // 20, chance), chance)
        lessons += chance.sample(posts, len(posts) // 8)
    return lessons


def _as_sent(headlines: Sequence[Lesson], chance: random.Random) -> list[Lesson]:
    """Most come from an outlet. In a person's post, a headline keeps its sign only if it is decisive."""

    def posted(question: Question) -> Question:
        return question if question.importance and question.importance[-1] else replace(question, sentiment=None)

    return [
        replace(each, questions=tuple(map(posted, each.questions)))
        if chance.random() < POSTED_HEADLINES
        else replace(each, from_outlet=True)
        for each in headlines
    ]


def _headlines(lang: str) -> list[Lesson]:
    sets = (each * (TURNS_REPEATS if name.startswith("turns") else 1) for name, each in labelled_headlines().items())
    return [each for lessons in sets for each in lessons if each.lang == lang and each.questions]


def _posts(lang: str) -> list[Lesson]:
    return [each for lessons in labelled_posts().values() for each in lessons if each.lang == lang]
