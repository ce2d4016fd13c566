"""Prints how well each model reads the public dev sets and the cases, beside the targets.

    PUBLIC_DATA_DIR=... python -m benchmarks.accuracy [--model NAME]... [--model-dir DIR]

Texts go through the same linking and language detection as in `tickerstorm score`, with no language tags.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import click
import msgspec

from tests.text.cases import CASES, faults
from tickerstorm.engine.steps import Steps
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.text.evaluation import Evaluation, evaluate
from tickerstorm.text.examples import read_examples

MODELS = ("vader", "words", "context")
KEPT = ("en", "fr", "nl")

Measure = tuple[str, str, Callable[[Any], float], dict[str, float]]
"""A set, what is measured on it, how to take that from an evaluation, and each model's target."""

MEASURES: list[Measure] = [
    ("news-en", "macro-F1", lambda got: got.posts.macro_f1, {"words": 0.77, "context": 0.82}),
    ("traders-en", "macro-F1", lambda got: got.posts.macro_f1, {"words": 0.56, "context": 0.62}),
    ("stocktwits-en", "sign right", lambda got: got.posts.sign_accuracy, {"words": 0.67, "context": 0.70}),
    ("news-nl", "macro-F1", lambda got: got.posts.macro_f1, {"words": 0.60, "context": 0.68}),
    ("tweets-fr", "macro-F1", lambda got: got.posts.macro_f1, {"words": 0.45, "context": 0.55}),
    ("targets-headlines-en", "accuracy, all mentions", lambda got: got.mentions.accuracy, {}),
    ("targets-headlines-en", "accuracy, labels differ", lambda got: got.mixed_mentions.accuracy, {"context": 0.70}),
]
CASES_TARGETS = {"context": 0.95}
FOUR_WAY_TARGET = 0.95
KEPT_TARGET = 0.99


def sentiment_column(dev: Path, settings: Settings) -> Iterator[str]:
    steps = Steps(settings)
    evaluations: dict[str, Evaluation] = {}
    for name, _, figure, targets in MEASURES:
        if name not in evaluations:
            evaluations[name] = evaluate(
                read_examples(dev / f"{name}.jsonl"), steps.model, steps.linker, steps.detector
            )
        yield _beside(figure(evaluations[name]), targets.get(settings.model))
    yield _beside(fmean(not faults(case, steps) for case in CASES), CASES_TARGETS.get(settings.model))


def language_column(dev: Path, settings: Settings) -> Iterator[str]:
    detect = Steps(settings).detector.detect
    is_default = settings.detector == "default"

    def rows(name: str) -> list[dict[str, str]]:
        return list(msgspec.json.Decoder().decode_lines((dev / f"{name}.jsonl").read_bytes()))

    def four_way(lang: str) -> str:
        return lang if lang in KEPT else "other"

    right = fmean(four_way(detect(row["text"])) == four_way(row["label"]) for row in rows("language"))
    yield _beside(right, FOUR_WAY_TARGET if is_default else None)
    finance = [row["text"] for name in ("news-en", "traders-en", "stocktwits-en") for row in rows(name)]
    yield _beside(fmean(detect(text) == "en" for text in finance), KEPT_TARGET if is_default else None)


def _beside(figure: float, target: float | None) -> str:
    if target is None:
        return f"{figure:.3f}"
    return f"{figure:.3f} ({'target' if figure >= target else 'misses'} {target:.2f})"


def _print_table(names: Sequence[tuple[str, str]], columns: dict[str, list[str]]) -> None:
    for cells in [("set", "measure", *columns), ("---",) * (2 + len(columns))]:
        print(f"| {' | '.join(cells)} |")
    for name, *figures in zip(names, *columns.values(), strict=True):
        print(f"| {' | '.join([*name, *figures])} |")


@click.command(help=__doc__)
@click.option("--model", "models", type=click.Choice(MODELS), multiple=True, default=MODELS)
@click.option("--model-dir", metavar="DIR", help="Retrained weights.")
@click.option("--data", envvar="PUBLIC_DATA_DIR", required=True, type=click.Path(exists=True, path_type=Path))
def main(models: Sequence[str], model_dir: str | None, data: Path) -> None:
    dev = data / "dev"
    try:
        _print_table(
            [*(measure[:2] for measure in MEASURES), ("cases", "share right")],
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
