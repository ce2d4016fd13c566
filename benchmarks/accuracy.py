"""Prints how well each model reads the public dev sets and the cases.

    PUBLIC_DATA_DIR=... python -m benchmarks.accuracy [--model NAME]... [--model-dir DIR]

Texts go through the same linking and language detection as in `tickerstorm score`, with no language tags.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import click
import msgspec

from benchmarks.cases import CASES, HARD_CASES, faults
from tickerstorm.errors import TickerstormError
from tickerstorm.pipeline.steps import Steps
from tickerstorm.settings import Settings
from tickerstorm.text.evaluation import Evaluation, evaluate
from tickerstorm.text.examples import read_examples

MODELS = ("vader", "words", "context")
KEPT = ("en", "fr", "nl")

Measure = tuple[str, str, Callable[[Any], float]]
"""A set, what is measured on it, and how to take that from an evaluation."""

MEASURES: list[Measure] = [
    ("traders-en", "macro-F1", lambda got: got.posts.macro_f1),
    ("news-en", "macro-F1", lambda got: got.posts.macro_f1),
    ("stocktwits-en", "sign right", lambda got: got.posts.sign_accuracy),
    ("stocktwits-2026-en", "sign right, classes averaged", lambda got: got.posts.balanced_sign_accuracy),
    ("news-nl", "macro-F1", lambda got: got.posts.macro_f1),
    ("tweets-fr", "macro-F1", lambda got: got.posts.macro_f1),
    ("targets-headlines-en", "accuracy, all mentions", lambda got: got.mentions.accuracy),
    ("targets-headlines-en", "accuracy, labels differ", lambda got: got.mixed_mentions.accuracy),
]
CASE_SETS = {"cases": CASES, "hard cases": HARD_CASES}


def sentiment_column(dev: Path, settings: Settings) -> Iterator[float]:
    steps = Steps(settings)
    evaluations: dict[str, Evaluation] = {}
    for name, _, figure in MEASURES:
        if name not in evaluations:
            evaluations[name] = evaluate(
                read_examples(dev / f"{name}.jsonl"), steps.model, steps.linker, steps.detector
            )
        yield figure(evaluations[name])
    for cases in CASE_SETS.values():
        yield fmean(not faults(case, steps) for case in cases)


def language_column(dev: Path, settings: Settings) -> Iterator[float]:
    detect = Steps(settings).detector.detect

    def rows(name: str) -> list[dict[str, str]]:
        return list(msgspec.json.Decoder().decode_lines((dev / f"{name}.jsonl").read_bytes()))

    def four_way(lang: str) -> str:
        return lang if lang in KEPT else "other"

    yield fmean(four_way(detect(row["text"])) == four_way(row["label"]) for row in rows("language"))
    finance = [row["text"] for name in ("news-en", "traders-en", "stocktwits-en") for row in rows(name)]
    yield fmean(detect(text) == "en" for text in finance)


def _print_table(names: Sequence[tuple[str, str]], columns: dict[str, list[float]]) -> None:
    for cells in [("set", "measure", *columns), ("---",) * (2 + len(columns))]:
        print(f"| {' | '.join(cells)} |")
    for name, *figures in zip(names, *columns.values(), strict=True):
        print("|", " | ".join([*name, *(f"{figure:.3f}" for figure in figures)]), "|")


@click.command(help=__doc__)
@click.option("--model", "models", type=click.Choice(MODELS), multiple=True, default=MODELS)
@click.option("--model-dir", metavar="DIR", help="Retrained weights.")
@click.option("--data", envvar="PUBLIC_DATA_DIR", required=True, type=click.Path(exists=True, path_type=Path))
def main(models: Sequence[str], model_dir: str | None, data: Path) -> None:
    dev = data / "dev"
    try:
        _print_table(
            [*(measure[:2] for measure in MEASURES), *((name, "share right") for name in CASE_SETS)],
            {name: list(sentiment_column(dev, Settings.load(model=name, model_dir=model_dir))) for name in models},
        )
        print()
        _print_table(
            [("language", "four-way accuracy"), ("English finance posts", "share kept")],
            {name: list(language_column(dev, Settings.load(detector=name))) for name in ("langdetect", "default")},
        )
    except TickerstormError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
