"""Fits the linear reader: one logistic regression for importance and one for the event, over the same features."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from tickerstorm.records import Link
from tickerstorm.text.worth.features import Feature, features, stems
from tickerstorm.text.worth.linear import UNIT, divisor_of
from tickerstorm.text.worth.logits import EVENTS, IMPORTANCES, OUTPUTS
from training.datasets import OWN_DATA
from training.lessons import Chances, Lesson
from training.words.fit import sparse_rows

PENALTY = {"importance": 0.12, "event": 0.04}
SIZES = {"word": 1.0, "pair": 0.8, "stem": 0.7, "sort": 1.5, "part": 3.0}
"""A feature's weight is the sum of its own and of those that it shares. A larger size lets one grow more freely."""

MIN_ROWS = {"word": 2.0, "pair": 2.0}
"""By weight, for a feature to have a weight of its own."""

MIN_WEIGHT = 0.55
ROUNDS = 60


class Row(NamedTuple):
    features: dict[Feature, float]
    weight: float
    importance: Chances | None
    event: Chances | None


def rows_of(lessons: Iterable[Lesson], weight: float) -> Iterator[Row]:
    for lesson in lessons:
        links = [Link("", "name", tuple(sorted(set(lesson.names))))]
        for question in lesson.questions:
            words, pairs, part = features(lesson.text, links, question.spans or links[0].spans)
            scale = 1 / divisor_of(len(words) + len(pairs))
            values = dict.fromkeys([*sorted(words), *sorted(pairs)], scale) | {part: 1.0}
            yield Row(values, weight * question.weight, question.importance, question.event)


def fitted(rows: Sequence[Row]) -> dict[Feature, np.ndarray]:
    """Each feature's weights for OUTPUTS. A word's takes in those of its stems and its sort."""
    sorts = _sorts()
    columns: dict[Hashable, int] = {word: index for index, word in enumerate(sorts)}
    counts = sparse_rows((row.features for row in rows), columns)
    weights = np.array([row.weight for row in rows], np.float32)
    seen = (counts > 0).T @ weights
    parts: dict[Hashable, int] = {}
    made_of = sparse_rows((_parts(feature, seen[index], sorts) for feature, index in columns.items()), parts)
    design = (counts @ made_of).tocsr()
    learned = np.hstack(
        [
            _regression(design, weights, [row.importance for row in rows], len(IMPORTANCES), PENALTY["importance"]),
            _regression(design, weights, [row.event for row in rows], len(EVENTS), PENALTY["event"]),
        ]
    )
    whole = made_of @ learned
    table = {feature: whole[index] for feature, index in columns.items() if feature in parts or feature in sorts}
    return table | {
        part: SIZES["stem"] * learned[index] for part, index in parts.items() if "-" in part and part not in columns
    }  # type: ignore[misc,operator,return-value]


def table_lines(table: dict[Feature, np.ndarray]) -> Iterator[str]:
    """Faint weights are left out. Only differences matter, so each feature's middle weight is taken for 0."""
    for feature, weights in sorted(table.items(), key=lambda each: _spelt(each[0])):
        centred = np.concatenate([each - np.median(each) for each in np.split(weights, [len(IMPORTANCES)])])
        floor = 0 if feature[0][0] == "<" else MIN_WEIGHT
        cells = [
            f"{name}={round(each / UNIT)}" for name, each in zip(OUTPUTS, centred, strict=True) if abs(each) >= floor
        ]
        if cells:
            yield f"{_spelt(feature)}\t{' '.join(cells)}\n"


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
    if feature[0] == "<":
        return {feature: SIZES["part"]}
    shared: dict[Hashable, float] = dict.fromkeys(stems(feature), SIZES["stem"])
    shared |= {sorts[feature]: SIZES["sort"]} if feature in sorts else {}
    return shared | ({feature: SIZES["word"]} if seen >= MIN_ROWS["word"] else {})


def _regression(
    design: sparse.csr_array, weights: np.ndarray, answers: Sequence[Chances | None], classes: int, penalty: float
) -> np.ndarray:
    known = [index for index, answer in enumerate(answers) if answer]
    design, weights, truth = design[known], weights[known], np.array([answers[index] for index in known], np.float32)
    partial = truth.sum(1) > 1.5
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
