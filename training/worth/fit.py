"""Fits the linear reader: a logistic regression each for importance, the event and a big move."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from tickerstorm.records import Link
from tickerstorm.text.worth.features import Feature, features, stems
from tickerstorm.text.worth.linear import COLUMNS, UNIT, divisor_of
from tickerstorm.text.worth.logits import IMPORTANCES
from training.datasets import OWN_DATA
from training.lessons import Chances, Lesson
from training.words.fit import sparse_rows

PENALTY = {"importance": 0.12, "event": 0.04, "price": 0.1}
SIZES = {"word": 1.0, "pair": 0.8, "stem": 0.7, "sort": 1.5, "part": 3.0}
"""A feature's weight is the sum of its own and of those that it shares. A larger size lets one grow more freely."""

MIN_ROWS = {"word": 2.0, "pair": 2.5}
"""By weight, for a feature to have a weight of its own."""

MIN_WEIGHT = 0.6
ROUNDS = 60

PRICE_GAIN = 2.5
USUAL_BIG_MOVE = -1.0
"""The log of the odds of a big move at which prices leave a headline's importance as the labels have it."""


class Row(NamedTuple):
    features: dict[Feature, float]
    weight: float
    importance: Chances | None
    event: Chances | None
    big_move: Chances | None = None


def rows_of(lessons: Iterable[Lesson], weight: float) -> Iterator[Row]:
    for lesson in lessons:
        links = [Link("", "name", tuple(sorted(set(lesson.names))))]
        for question in lesson.questions:
            words, pairs, part = features(lesson.text, links, question.spans or links[0].spans)
            scale = 1 / divisor_of(len(words) + len(pairs))
            values: dict[Feature, float] = {part: 1.0}
            values |= dict.fromkeys(sorted(words), scale)
            values |= dict.fromkeys(sorted(pairs), scale)
            yield Row(values, weight * question.weight, question.importance, question.event)


def fitted(rows: Sequence[Row]) -> dict[Feature, np.ndarray]:
    """Each feature's weights for COLUMNS. A word's takes in those of its stems and its sort."""
    sorts = _sorts()
    columns: dict[Any, int] = {word: index for index, word in enumerate(sorts)}
    counts = sparse_rows((row.features for row in rows), columns)
    weights = np.array([row.weight for row in rows], np.float32)
    seen = (counts > 0).T @ weights
    parts: dict[Any, int] = {}
    made_of = sparse_rows((_parts(feature, seen[index], sorts) for feature, index in columns.items()), parts)
    design = (counts @ made_of).tocsr()
    importance = _regression(design, weights, [row.importance for row in rows], PENALTY["importance"])
    event = _regression(design, weights, [row.event for row in rows], PENALTY["event"])
    price = np.diff(_regression(design, weights, [row.big_move for row in rows], PENALTY["price"]))
    learned = np.hstack([importance, event, PRICE_GAIN * price])
    whole = made_of @ learned
    table: dict[Feature, np.ndarray] = {
        stem: SIZES["stem"] * learned[index] for stem, index in parts.items() if isinstance(stem, str) and "-" in stem
    }
    table |= {feature: whole[index] for feature, index in columns.items() if feature in parts or feature in sorts}
    for feature, found in table.items():
        found[-1] -= PRICE_GAIN * USUAL_BIG_MOVE * _is_part(feature)
    return table


def table_lines(table: dict[Feature, np.ndarray]) -> Iterator[str]:
    """Faint weights are left out. Only differences matter, so each feature's middle weight is taken for 0."""
    for feature, weights in sorted(table.items(), key=lambda each: _spelt(each[0])):
        importance, event, price = np.split(weights, [len(IMPORTANCES), -1])
        centred = np.concatenate([importance - np.median(importance), event - np.median(event), price])
        floor = 0 if _is_part(feature) else MIN_WEIGHT
        cells = [
            f"{name}={round(each / UNIT)}" for name, each in zip(COLUMNS, centred, strict=True) if abs(each) >= floor
        ]
        if cells:
            yield f"{_spelt(feature)}\t{' '.join(cells)}\n"


def _is_part(feature: Feature) -> bool:
    return feature[0] == "<"


def _spelt(feature: Feature) -> str:
    return feature if isinstance(feature, str) else " ".join(feature)


def _sorts() -> dict[str, str]:
    lines = (OWN_DATA / "events/alike-model-written.tsv").read_text(encoding="utf-8").splitlines()[1:]
    return {word: f"[{sort}]" for sort, words in (line.split("\t") for line in lines) for word in words.split()}


def _parts(feature: Hashable, seen: float, sorts: dict[str, str]) -> dict[Hashable, float]:
    if isinstance(feature, tuple):
        alike = tuple(sorts.get(word, word) for word in feature)
        own: dict[Hashable, float] = {feature: SIZES["pair"]} if seen >= MIN_ROWS["pair"] else {}
        return own | ({alike: SIZES["pair"]} if alike != feature else {})
    assert isinstance(feature, str)
    if _is_part(feature):
        return {feature: SIZES["part"]}
    shared: dict[Hashable, float] = dict.fromkeys(stems(feature), SIZES["stem"])
    shared |= {sorts[feature]: SIZES["sort"]} if feature in sorts else {}
    return shared | ({feature: SIZES["word"]} if seen >= MIN_ROWS["word"] else {})


def _regression(
    design: sparse.csr_array, weights: np.ndarray, answers: Sequence[Chances | None], penalty: float
) -> np.ndarray:
    known = [index for index, answer in enumerate(answers) if answer]
    design, weights, truth = design[known], weights[known], np.array([answers[index] for index in known], np.float32)
    partial, classes = truth.sum(1) > 1.5, truth.shape[1]
    # Scaling each weight by its curvature lets rare and common ones converge together.
    step = ((0.05 * ((design**2).T @ weights) + penalty) ** -0.5)[:, None].astype(np.float32)

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        found = scaled.reshape(-1, classes).astype(np.float32) * step
        said = special.softmax(design @ found, axis=1) + 1e-9
        allowed = (said * truth).sum(1)
        wanted = np.where(partial[:, None], said * truth / allowed[:, None], truth)
        surprise = -np.where(partial, np.log(allowed), (truth * np.log(said)).sum(1))
        gradient = design.T @ ((said - wanted) * weights[:, None]) + penalty * found
        return float(surprise @ weights + penalty * (found**2).sum() / 2), (gradient * step).ravel()

    start = np.zeros(design.shape[1] * classes)
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": ROUNDS, "maxcor": 4})
    return np.asarray(best.x.reshape(-1, classes) * step)
