"""Makes new lessons from old ones, to teach which of a text's companies its words are about."""

import random
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from tickerstorm.text.context.pieces import units
from tickerstorm.text.spans import Span
from tickerstorm.text.worth.logits import EVENTS, IMPORTANCES
from training.datasets import OWN_DATA
from training.lessons import Lesson, Question, one_of
from training.worth.headlines import passing

JOINS = {
    "en": (",", ";", ".", " while", " but", ", but", " and", ". Meanwhile", ""),
    "fr": (",", ";", ".", " tandis que", " mais", " et", " alors que"),
    "nl": (",", ";", ".", " terwijl", " maar", " en"),
}
SHORT = 70
OTHER, TAG = "Acme", "$XYZ"


def joined(lessons: Sequence[Lesson], count: int, chance: random.Random) -> list[Lesson]:
    """Pairs of short posts about one company each, run together. Each company keeps its own answers."""
    short = [each for lesson in lessons if len(lesson.text) <= SHORT and (each := _about_one(lesson))]
    pairs = [chance.choices(short, k=2) for _ in range(count if short else 0)]
    return [_together(first, f"{chance.choice(JOINS[first.lang])} ", second) for first, second in pairs]


def of_headlines(lessons: Sequence[Lesson], count: int, chance: random.Random) -> list[Lesson]:
    """So many of each variation of one language's labelled headlines."""
    single = [each for each in lessons if len(each.questions) == 1 and "\n" not in each.text]
    single = [each for each in single if set(each.names) == set(each.questions[0].spans)]
    news = [each for each in single if _importance(each) in ("news", "decisive")]
    idle = [each for each in single if _importance(each) == "opinion"]
    return [
        *joined(single, count, chance),
        *_with_bystanders([each for each in news if each.names[0][0] == 0], count, chance),
        *(_tagged(chance.choice(news), chance) for _ in range(count // 2)),
        *(_summarised(chance.choice(news), chance.choice(idle), chance) for _ in range(count // 2)),
    ]


def with_cashtags(lesson: Lesson) -> Lesson:
    """The same with a cashtag for each name, as a trader would write it."""
    text, moved, done = "", {}, 0
    for start, end in sorted(set(lesson.names)):
        text += lesson.text[done:start] + TAG
        moved[start, end], done = (len(text) - len(TAG), len(text)), end
    questions = tuple(replace(each, spans=tuple(moved[span] for span in each.spans)) for each in lesson.questions)
    return Lesson(text + lesson.text[done:], lesson.lang, tuple(moved.values()), questions)


def _with_bystanders(lessons: Sequence[Lesson], count: int, chance: random.Random) -> Iterator[Lesson]:
    lines = (OWN_DATA / "events/bystanders-model-written.tsv").read_text(encoding="utf-8").splitlines()
    frames = [line[3:] for line in lines if line.startswith(lessons[0].lang)]
    for lesson in chance.choices(lessons, k=count):
        before, after = chance.choice(frames).split("<headline>")
        if before.endswith(" ") and before[-2].isalpha() and chance.random() < 0.3:
            # "Apple supplier cuts its outlook" names no company but the bystander.
            lesson = Lesson(lesson.text[lesson.names[0][1] :].lstrip(), lesson.lang, (), ())
        opening, _, closing = (before or after).partition("<other>")
        span = len(opening), len(opening) + len(OTHER)
        frame = Lesson(opening + OTHER + closing, lesson.lang, (span,), (passing((span,)),))
        yield _together(frame, "", lesson) if before else _together(lesson, "", frame)


def _tagged(lesson: Lesson, chance: random.Random) -> Lesson:
    """A cashtag beside another company's news is talk, and has no part in the event."""
    span = 0, len(TAG)
    talk = Question((span,), None, 1.0, one_of({"opinion"}, IMPORTANCES), one_of({None}, EVENTS))
    tag = Lesson(TAG, lesson.lang, (span,), (talk,))
    return _together(lesson, " ", tag) if chance.random() < 0.5 else _together(tag, chance.choice((" ", " - ")), lesson)


def _summarised(news: Lesson, idle: Lesson, chance: random.Random) -> Lesson:
    """An idle summary takes nothing from the news, and a company that only it names is named in passing."""
    both = _together(news, "\n", idle)
    own, other = both.questions
    if chance.random() < 0.5:
        return replace(both, questions=(own, passing(other.spans)))
    return replace(both, questions=(replace(own, spans=own.spans + other.spans),))


def _together(first: Lesson, join: str, second: Lesson) -> Lesson:
    def moved(spans: Sequence[Span]) -> tuple[Span, ...]:
        return tuple((start + len(first.text + join), end + len(first.text + join)) for start, end in spans)

    questions = (*first.questions, *(replace(each, spans=moved(each.spans)) for each in second.questions))
    return Lesson(first.text + join + second.text, first.lang, first.names + moved(second.names), questions)


def _about_one(lesson: Lesson) -> Lesson | None:
    names = tuple((start, end) for unit, start, end in units(lesson.text, lesson.names) if unit is None)
    if len(names) != 1:
        return None
    return Lesson(lesson.text, lesson.lang, names, (replace(lesson.questions[0], spans=names, weight=1.0),))


def _importance(lesson: Lesson) -> str:
    return IMPORTANCES[(lesson.questions[0].importance or (1.0,)).index(1.0)]
