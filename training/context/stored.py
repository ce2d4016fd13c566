"""Reads an exported encoder back into a network, so that training can go on from it."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor

from tickerstorm.text.context.vocabularies import load_vocabulary
from training.context.network import HEAD_WIDTH, Network
from training.context.students import Student

_OF_A_LAYER = (
    *("attend.weight", "attend.bias", "mix.weight", "mix_norm.weight", "mix_norm.bias", "mix.bias"),
    *("widen.weight", "widen.bias", "narrow.weight", "narrow_norm.weight", "narrow_norm.bias", "narrow.bias"),
)
"""In the order in which `export` numbers them."""


def stored_student(folder: Path) -> Student:
    """Its weights are as rounded for export. Only the sentiment head is kept: that of worth starts anew."""
    table, scales, positions, _, norm_weight, norm_bias, *layers, projection, bias = _numbered(folder / "encoder.onnx")
    weights = {"pieces.weight": table * scales, "positions": positions}
    weights |= {"norm.weight": norm_weight, "norm.bias": norm_bias}
    for index, weight in enumerate(layers):
        layer, part = divmod(index, len(_OF_A_LAYER))
        weights[f"layers.{layer}.{_OF_A_LAYER[part]}"] = weight.t()
    network = Network(len(table), table.shape[1], len(layers) // len(_OF_A_LAYER))
    edges = 0, HEAD_WIDTH, 2 * HEAD_WIDTH, 2 * HEAD_WIDTH + network.sentiment.plain.out_features
    for part, (start, end) in zip(("piece", "company", "plain"), pairwise(edges), strict=True):
        weights |= {f"sentiment.{part}.weight": projection.T[start:end], f"sentiment.{part}.bias": bias[start:end]}
    del weights["sentiment.company.bias"]
    with np.load(folder / "head.npz") as head:
        weights["sentiment.placing.weight"] = torch.tensor(head["placing"])
        weights["sentiment.aimed.weight"] = torch.tensor(head["aimed"]).T
    network.load_state_dict(network.state_dict() | weights)
    network.worth.piece.load_state_dict(network.sentiment.piece.state_dict())
    network.worth.company.load_state_dict(network.sentiment.company.state_dict())
    network.worth.placing.load_state_dict(network.sentiment.placing.state_dict())
    lines = (folder / "vocabulary.tsv").read_text(encoding="utf-8").rstrip("\n").split("\n")
    return Student(network, load_vocabulary(folder / "vocabulary.tsv"), lines)


def _numbered(path: Path) -> list[Tensor]:
    given = {each.name: torch.tensor(numpy_helper.to_array(each)).float() for each in onnx.load(path).graph.initializer}
    count = len({name.partition("_")[0] for name in given})
    return [
        given[name]
        if name in given
        else (given[f"{name}_quantized"] - given[f"{name}_zero_point"]) * given[f"{name}_scale"]
        for name in map("w{}".format, range(count))
    ]
