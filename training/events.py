"""Rebuilds the event classifier: python -m training.events [--folds 5]"""

import json
from collections.abc import Sequence
from pathlib import Path

import click
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import classification_report
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import LinearSVC

from tickerstorm.text.events import EventTagger
from tickerstorm.text.events.classifier import BIAS, WEIGHTS, Weights, features, with_patterns
from tickerstorm.text.events.patterns import load_patterns
from tickerstorm.text.topics.terms import words
from training.datasets import public_data

MEASURED = ("analyst", "dividend", "earnings", "ipo", "legal", "merger", "personnel")

FEATURES_PER_EVENT = 2500
REGULARISATION = 2.0
EVENT_WEIGHT = 3
"""An event's own rows are few, so each counts as several."""

LENIENCY = 0.1
"""Added to every margin. Like the other figures here, it was chosen by cross-validation."""

HEADER = """\
# The event classifier: event, feature, weight in thousandths. Rebuild it with `python -m training.events`.
# Learned from zeroshot's twitter-financial-news-topic (MIT licence as recalled; its licence file was not seen).
"""

Example = tuple[list[str], str]


def read(path: Path) -> list[Example]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [(words(row["text"]), row["label"]) for row in rows]


def train(examples: Sequence[Example]) -> Weights:
    """One machine per event against all other rows, fitted again on its weightiest features."""
    patterns, cues = load_patterns()
    bags = [features(found) for found, _ in examples]
    vectorizer = TfidfVectorizer(analyzer=list, use_idf=False, norm=None, min_df=2)
    bags = [with_patterns(bag, patterns["en"].fitting(bag)) for bag in bags]
    table = vectorizer.fit_transform(bags).multiply([[len(bag) ** -0.5] for bag in bags]).tocsr()
    names = vectorizer.get_feature_names_out()
    weights: Weights = {}
    for event in cues:
        wanted = [label == event for _, label in examples]
        machine = LinearSVC(C=REGULARISATION, class_weight={True: EVENT_WEIGHT, False: 1}, random_state=0)
        kept = (-abs(machine.fit(table, wanted).coef_[0])).argsort(kind="stable")[:FEATURES_PER_EVENT]
        machine.fit(table[:, kept], wanted)
        learned = {BIAS: machine.intercept_[0] + LENIENCY, **dict(zip(names[kept], machine.coef_[0], strict=True))}
        weights[event] = {name: round(1000 * weight) for name, weight in learned.items()}
    return weights


def cross_validate(examples: Sequence[Example], folds: int) -> str:
    labels = [label for _, label in examples]
    tagged = [""] * len(examples)
    for learn, hold in StratifiedKFold(folds, shuffle=True, random_state=0).split(labels, labels):
        tagger = EventTagger(train([examples[place] for place in learn]))
        for place in hold:
            tagged[place] = tagger.tag(examples[place][0], "en") or ""
    return str(classification_report(labels, tagged, labels=MEASURED, digits=3))


@click.command(help=__doc__)
@click.option("--folds", type=click.IntRange(min=2), help="Only cross-validate on the training rows.")
def main(folds: int | None) -> None:
    examples = read(public_data() / "train" / "events-en.jsonl")
    if folds:
        click.echo(cross_validate(examples, folds))
        return
    lines = [
        f"{event}\t{feature}\t{weight}\n"
        for event, weights in train(examples).items()
        for feature, weight in sorted(weights.items(), key=lambda item: (-item[1], item[0]))
    ]
    WEIGHTS.write_text(HEADER + "".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
