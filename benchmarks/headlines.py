"""Prints how well each model reads the labelled headlines of dev/, and the made-up ones.

    PUBLIC_DATA_DIR=... python -m benchmarks.headlines [--model NAME]... [--model-dir DIR]

Each goes through the steps as an outlet's item. Only the first rows take in companies that are not linked.
"""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean
from typing import Any

import click

from benchmarks.cases import HEADLINES, faults
from benchmarks.linking import headline_figures, labelled_company
from tickerstorm.companies import load_registry
from tickerstorm.errors import TickerstormError
from tickerstorm.pipeline.steps import Steps
from tickerstorm.records import NEWS, Mention, Post
from tickerstorm.settings import Settings

MODELS = ("context", "words")
OPPOSITE = {"positive": "negative", "negative": "positive"}

Judged = list[tuple[dict[str, Any], Mention]]
"""A company's labels, and what was read of it."""


def figures(steps: Steps, data: Path) -> Iterator[tuple[str, str]]:
    rows = [json.loads(line) for line in (data / "dev/news-2026-model-labelled.jsonl").read_bytes().splitlines()]
    registry, now = load_registry(steps.settings), datetime.now(UTC)
    posts = [steps.score(Post("1", row["text"], now, row["lang"], network=NEWS)) for row in rows]
    yield from headline_figures(
        registry, rows, [{m.company for m in post.mentions if m.counts} for post in posts], data
    )
    judged: Judged = [
        (company, mention)
        for row, post in zip(rows, posts, strict=True)
        for company in row["companies"]
        for mention in post.mentions
        if mention.company == labelled_company(registry, company)
    ]
    yield from reading_figures(judged)
    yield "made-up headlines that are right", _share([not faults(case, steps, NEWS) for case in HEADLINES])


def reading_figures(judged: Judged) -> Iterator[tuple[str, str]]:
    news = [(truth, got) for truth, got in judged if truth["importance"] >= 2]
    signed = [(truth["label"], got.label) for truth, got in news if truth["label"] in OPPOSITE]
    yield (
        "importance 0 that does not count",
        _share([not got.counts for truth, got in judged if not truth["importance"]]),
    )
    yield "importance 2 or 3 that does not count", _share([not got.counts for _, got in news])
    yield "the label, where importance is 2 or 3 and there is a sign", _share([truth == got for truth, got in signed])
    yield "the opposite label there", _share([OPPOSITE[truth] == got for truth, got in signed])
    yield "the event, where importance is 2 or 3", _share([truth["event"] == got.event for truth, got in news])
    decisive, others = (
        [got.impact for truth, got in judged if (truth["importance"] == 3) == is_] for is_ in (True, False)
    )
    area = fmean((one > other) + (one == other) / 2 for one in decisive for other in others)
    yield "AUC of `impact` for importance 3", f"{area:.3f} of {len(decisive)}"


def _share(hits: Sequence[bool]) -> str:
    return f"{fmean(hits):.3f} of {len(hits)}"


@click.command(help=__doc__)
@click.option("--model", "models", type=click.Choice((*MODELS, "vader")), multiple=True, default=MODELS)
@click.option("--model-dir", metavar="DIR", help="Retrained weights.")
@click.option("--data", envvar="PUBLIC_DATA_DIR", required=True, type=click.Path(exists=True, path_type=Path))
def main(models: Sequence[str], model_dir: str | None, data: Path) -> None:
    try:
        columns = [dict(figures(Steps(Settings.load(model=name, model_dir=model_dir)), data)) for name in models]
    except TickerstormError as error:
        raise click.ClickException(str(error)) from None
    rows = [(measure, *(column[measure] for column in columns)) for measure in columns[0]]
    for cells in [("measure", *models), ("---",) * (1 + len(models)), *rows]:
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
