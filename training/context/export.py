"""Writes a trained encoder as the files that ContextModel reads."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from training.context.network import EPSILON, HEADS, Layer, Network, TrainedHead
from training.context.students import Student

FUSED = "com.microsoft"


class Graph:
    """Built from ONNX Runtime's fused operators, since its optimiser does not find them all in a traced model."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | Tensor, **attributes: str | float) -> str:
        names = []
        for given in inputs:
            if isinstance(given, Tensor):
                self.weights.append(numpy_helper.from_array(given.detach().numpy(), f"w{len(self.weights)}"))
            names.append(given if isinstance(given, str) else self.weights[-1].name)
        name = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], name, **attributes))  # type: ignore[arg-type]
        return name

    def add_and_norm(self, inner: str, skipped: str, linear: nn.Linear, norm: nn.LayerNorm) -> str:
        product, rest = self.add("MatMul", inner, linear.weight.T), (norm.weight, norm.bias, linear.bias)
        return self.add("SkipLayerNormalization", product, skipped, *rest, domain=FUSED, epsilon=EPSILON)

    def add_layer(self, states: str, layer: Layer) -> str:
        attend = layer.attend
        attended = self.add("Attention", states, attend.weight.T, attend.bias, domain=FUSED, num_heads=HEADS)
        states = self.add_and_norm(attended, states, layer.mix, layer.mix_norm)
        wide = self.add("BiasGelu", self.add("MatMul", states, layer.widen.weight.T), layer.widen.bias, domain=FUSED)
        return self.add_and_norm(wide, states, layer.narrow, layer.narrow_norm)


def encoder_graph(network: Network, heads: Sequence[TrainedHead]) -> onnx.ModelProto:
    graph, table, norm = Graph(), network.pieces.weight, network.norm
    scales = table.abs().amax(1, keepdim=True).clamp(min=1e-6) / 127
    words = graph.add("Cast", graph.add("Gather", (table / scales).round().to(torch.int8), "ids"), to=TensorProto.FLOAT)
    words = graph.add("Mul", words, graph.add("Gather", scales, "ids"))
    positions = graph.add("Slice", network.positions, torch.tensor([0]), graph.add("Shape", "ids", start=1))
    states = graph.add("Add", words, positions)
    states = graph.add("LayerNormalization", states, norm.weight, norm.bias, epsilon=EPSILON)
    for layer in network.layers:
        states = graph.add_layer(states, layer)
    weight = torch.cat([part.weight for head in heads for part in (head.piece, head.company, head.plain)]).T
    bias = torch.cat([part for head in heads for part in (head.piece.bias, 0 * head.piece.bias, head.plain.bias)])
    states = graph.add("Add", graph.add("MatMul", states, weight), bias)
    ids = helper.make_tensor_value_info("ids", TensorProto.INT64, [1, "pieces"])
    out = helper.make_tensor_value_info(states, TensorProto.FLOAT, [1, "pieces", len(bias)])
    return helper.make_model(
        helper.make_graph(graph.nodes, "context", [ids], [out], graph.weights),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
        ir_version=8,
    )


def write_encoder(network: Network, heads: Sequence[TrainedHead], path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(encoder_graph(network, heads), Path(folder) / "float.onnx")
        quantize_dynamic(
            Path(folder) / "float.onnx",
            path,
            op_types_to_quantize=["MatMul", "Attention"],
            weight_type=QuantType.QInt8,
            per_channel=True,
            # Eight-bit weights overflow on processors without VNNI.
            reduce_range=True,
            extra_options={"DefaultTensorType": TensorProto.FLOAT},
        )


def export(student: Student, folder: Path, with_worth: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    network = student.network
    heads = {"": network.sentiment} | ({"worth_": network.worth} if with_worth else {})
    write_encoder(network, list(heads.values()), folder / "encoder.onnx")
    arrays: dict[str, Any] = {}
    for prefix, head in heads.items():
        arrays[f"{prefix}placing"] = head.placing.weight.detach().numpy()
        arrays[f"{prefix}aimed"] = head.aimed.weight.detach().T.numpy()
    np.savez(folder / "head.npz", **arrays)
    (folder / "vocabulary.tsv").write_bytes("".join(f"{line}\n" for line in student.lines).encode())
