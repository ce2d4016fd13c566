"""`evaluate`: how well a model does on a user's own labels."""

from pathlib import Path

import click

from tickerstorm.cli.options import json_flag, with_settings
from tickerstorm.cli.output import console, print_json, table
from tickerstorm.companies import Linker
from tickerstorm.settings import Settings
from tickerstorm.text import evaluation
from tickerstorm.text.examples import read_examples
from tickerstorm.text.language import LanguageDetector
from tickerstorm.text.model import load_models


@click.command()
@with_settings("model", "companies_file", "words_file")
@click.argument("file", type=click.Path(path_type=Path))
@json_flag
def evaluate(settings: Settings, file: Path, as_json: bool) -> None:
    """Measure a model on FILE: JSON Lines or CSV with a text and a label (positive, neutral or negative) in each row.

    To label each company in a text, add a company column, or write "targets": {"$AMD": "positive"} in JSON Lines.
    """
    examples = read_examples(file)
    result = evaluation.evaluate(examples, load_models(settings).usual, Linker(settings), LanguageDetector(settings))
    if as_json:
        print_json(result)
        return
    console().print(f"Model {result.model}")
    _show("Posts", result.posts)
    _show("Mentions", result.mentions)
    _show("Mentions in posts whose companies have different labels", result.mixed_mentions)
    if result.targets_not_found:
        console().print(f"\nLeft out, since their text does not name them: {result.targets_not_found:,} companies.")


def _show(title: str, figures: evaluation.Accuracy | None) -> None:
    if figures is None:
        return
    out = console()
    sign = "" if figures.sign_accuracy is None else f", sign right {figures.sign_accuracy:.3f}"
    out.print(f"\n{title}: {figures.count:,}. Accuracy {figures.accuracy:.3f}, macro-F1 {figures.macro_f1:.3f}{sign}.")
    rows = table("Label", ">Rows", ">Precision", ">Recall", ">F1", *(f">As {label[:3]}" for label in evaluation.LABELS))
    for label, each in figures.labels.items():
        shares = (f"{share:.3f}" for share in (each.precision, each.recall, each.f1))
        rows.add_row(label, f"{each.count:,}", *shares, *(f"{count:,}" for count in figures.confusion[label].values()))
    out.print(rows)
