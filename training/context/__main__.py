"""Trains the encoders of the `context` model. A run that was stopped goes on from its last checkpoint."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import click
import torch

from tickerstorm.errors import TickerstormError
from tickerstorm.text.weights import WEIGHTS
from training.context import courses
from training.context.answers import write_answers, write_headline_answers
from training.context.corpus import labelled
from training.context.export import export
from training.context.fit import Course, Schedule, fit
from training.context.stored import stored_student
from training.context.students import Student, english_student, multilingual_student
from training.context.teacher import TeacherPieces
from training.datasets import WORK
from training.lessons import ANSWERS, read_answers

ENGLISH, MULTILINGUAL = "context/en", "context"
"""Where each encoder lies in a model_dir."""


def train_teacher(model_dir: Path) -> None:
    vocabulary = TeacherPieces()
    teacher = vocabulary.network()
    fit(teacher, vocabulary, courses.teacher_course, courses.TEACHER, WORK / "teacher.pt")
    write_answers(teacher, vocabulary, courses.ANSWERED_POSTS)


def train_english(model_dir: Path) -> None:
    if not ANSWERS.exists():
        click.echo(f"{ANSWERS} is missing, so only the labels are learned from. The teacher stage writes it.", err=True)
    student, course = english_student(), partial(courses.english_course, read_answers())
    fit(student.network, student.vocabulary, course, courses.ENGLISH, WORK / "english.pt")
    export(student, model_dir / ENGLISH, with_worth=False)


def train_multilingual(model_dir: Path) -> None:
    student = multilingual_student(
        each.text for lessons in labelled().values() for each in lessons if each.lang != "en"
    )
    fit(
        student.network, student.vocabulary, courses.multilingual_course, courses.MULTILINGUAL, WORK / "multilingual.pt"
    )
    export(student, model_dir / MULTILINGUAL, with_worth=False)


def train_english_news(model_dir: Path) -> None:
    student = _so_far(model_dir, ENGLISH)
    # Where the teacher has not answered, the encoder's own answers keep it from forgetting.
    write_answers(student.network, student.vocabulary, courses.ANSWERED_POSTS)
    course = partial(courses.english_news_course, read_answers())
    _teach_news(student, course, courses.ENGLISH_NEWS, ("en",), "english-news")
    export(student, model_dir / ENGLISH, with_worth=True)


def train_multilingual_news(model_dir: Path) -> None:
    student = _so_far(model_dir, MULTILINGUAL)
    _teach_news(student, courses.multilingual_news_course, courses.MULTILINGUAL_NEWS, ("fr", "nl"), "multilingual-news")
    export(student, model_dir / MULTILINGUAL, with_worth=True)


def _teach_news(student: Student, course: Course, schedule: Schedule, langs: Sequence[str], name: str) -> None:
    """Going part of the way back to the earlier weights restores what was forgotten of posts, and keeps the news.

    The head of worth has no earlier weights, so it is then fitted again, alone.
    """
    network = student.network
    before = {part: weight.clone() for part, weight in network.state_dict().items() if not part.startswith("worth")}
    fit(network, student.vocabulary, course, schedule, WORK / f"{name}.pt")
    after = network.state_dict()
    network.load_state_dict(
        after | {part: weight.lerp(after[part], courses.NEWS_SHARE) for part, weight in before.items()}
    )
    network.sentiment.requires_grad_(False)
    alone = schedule._replace(steps=courses.WORTH_STEPS[langs[0]], frozen=len(network.layers))
    fit(network, student.vocabulary, partial(courses.worth_course, langs), alone, WORK / f"{name}-worth.pt")


def answer_headlines(model_dir: Path) -> None:
    english, multilingual = _so_far(model_dir, ENGLISH), _so_far(model_dir, MULTILINGUAL)
    write_headline_answers({"en": english, "nl": multilingual}, courses.ANSWERED_HEADLINES)


def _so_far(model_dir: Path, place: str) -> Student:
    """The encoder that an earlier stage wrote, or else the shipped one."""
    return stored_student(model_dir / place if (model_dir / place / "encoder.onnx").exists() else WEIGHTS / place)


STAGES: dict[str, Callable[[Path], None]] = {
    "teacher": train_teacher,
    "english": train_english,
    "multilingual": train_multilingual,
    "english-news": train_english_news,
    "multilingual-news": train_multilingual_news,
    "answers": answer_headlines,
}


@click.command(help=__doc__)
@click.argument("stages", nargs=-1, type=click.Choice(list(STAGES)))
@click.option("--model-dir", type=click.Path(path_type=Path), default=WEIGHTS, help="Default: over the shipped ones.")
def main(stages: tuple[str, ...], model_dir: Path) -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    try:
        for stage in stages or STAGES:
            torch.manual_seed(0)
            STAGES[stage](model_dir)
    except TickerstormError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
