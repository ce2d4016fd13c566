"""Reads an exported encoder back into a network, so that training can go on from it."""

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
    """Its weights are as rounded for export."""
    table, scales, positions, _, norm_weight, norm_bias, *layers, projection, bias = _numbered(folder / "encoder.onnx")
    weights = {"pieces.weight": table * scales, "positions": positions}
    weights |= {"norm.weight": norm_weight, "norm.bias": norm_bias}
    for index, weight in enumerate(layers):
        layer, place = divmod(index, len(_OF_A_LAYER))
        weights[f"layers.{layer}.{_OF_A_LAYER[place]}"] = weight.t()
    network = Network(len(table), table.shape[1], len(layers) // len(_OF_A_LAYER))
    with np.load(folder / "head.npz") as heads:
        start = 0
        for name, prefix in (("sentiment", ""), ("worth", "worth_")):
            if f"{prefix}aimed" in heads:
                weights[f"{name}.placing.weight"] = torch.tensor(heads[f"{prefix}placing"])
                weights[f"{name}.aimed.weight"] = aimed = torch.tensor(heads[f"{prefix}aimed"]).T
                for part, size in (("piece", HEAD_WIDTH), ("company", HEAD_WIDTH), ("plain", len(aimed))):
                    weights[f"{name}.{part}.weight"] = projection.T[start : start + size]
                    weights[f"{name}.{part}.bias"] = bias[start : start + size]
                    start += size
    # A head of worth that has yet to be learned starts from what the other knows of whom a word is about.
    for part in ("piece.weight", "piece.bias", "company.weight", "placing.weight"):
        weights.setdefault(f"worth.{part}", weights[f"sentiment.{part}"])
    network.load_state_dict({name: weights.get(name, fresh) for name, fresh in network.state_dict().items()})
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
