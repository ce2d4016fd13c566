"""A linear classifier over words and pairs of words, read from a table that training.events writes."""

from collections.abc import Iterable, Sequence, Set
from itertools import pairwise
from math import sqrt
from pathlib import Path

WEIGHTS = Path(__file__).with_name("weights.tsv")

BIAS = "<bias>"

Weights = dict[str, dict[str, float]]
"""For each event, each feature's weight."""


def features(words: Sequence[str]) -> set[str]:
    """The words and pairs of words, with one stand-in for all cashtags and one for all numbers."""
    shapes = [word if word >= "a" or word == "." else _shape(word) for word in words]
    return {*shapes, *map(" ".join, pairwise(["<start>", *shapes]))}


def _shape(word: str) -> str:
    if word[-1] == "b" or word.endswith("bn"):
        return "<billions>" if word[-3:].rstrip("bn")[-1:].isdigit() else "<cashtag>"
    return "<cashtag>" if word[0] == "$" and word[1:2].isalpha() else "<number>"


def with_patterns(found: Set[str], fitting: Iterable[str]) -> set[str]:
    """The patterns that fit are evidence too."""
    return {*found, *[f"<pattern {event}>" for event in fitting]}


def margin(weights: dict[str, float], found: Set[str]) -> float:
    """Above 0 if the features speak for the event. Weights are whole numbers, so their sum is exact in any order."""
    return weights[BIAS] + sum(filter(None, map(weights.get, found))) / sqrt(len(found))


def read_weights(path: Path = WEIGHTS) -> Weights:
    weights: Weights = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            event, feature, weight = line.split("\t")
            weights.setdefault(event, {})[feature] = int(weight)
    return weights
