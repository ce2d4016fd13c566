"""Step 5: writes a checkpoint as the files that ContextModel reads."""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor

from training.context.corpus import WORK
from training.context.network import WIDTH, Network

SHIPPED = Path(__file__).parents[2] / "tickerstorm/text/context/weights"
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

    def add_and_norm(self, inner: str, skipped: str, block: torch.nn.Module) -> str:
        weights = block.state_dict()
        product = self.add("MatMul", inner, weights["dense.weight"].T)
        rest = weights["LayerNorm.weight"], weights["LayerNorm.bias"], weights["dense.bias"]
        return self.add("SkipLayerNormalization", product, skipped, *rest, domain=FUSED, epsilon=1e-12)


def encoder_graph(network: Network, projected: bool) -> onnx.ModelProto:
    graph, embeddings = Graph(), network.encoder.embeddings
    table = embeddings.word_embeddings.weight
    scales = table.abs().amax(1, keepdim=True).clamp(min=1e-6) / 127
    words = graph.add("Cast", graph.add("Gather", (table / scales).round().to(torch.int8), "ids"), to=TensorProto.FLOAT)
    words = graph.add("Mul", words, graph.add("Gather", scales, "ids"))
    by_position = embeddings.position_embeddings.weight[:128] + embeddings.token_type_embeddings.weight[0]
    positions = graph.add("Slice", by_position, torch.tensor([0]), graph.add("Shape", "ids", start=1))
    norm = embeddings.LayerNorm
    states = graph.add("LayerNormalization", graph.add("Add", words, positions), norm.weight, norm.bias, epsilon=1e-12)
    for layer in network.encoder.encoder.layer:
        parts = layer.attention.self.query, layer.attention.self.key, layer.attention.self.value
        weight, bias = torch.cat([part.weight for part in parts]).T, torch.cat([part.bias for part in parts])
        attended = graph.add("Attention", states, weight, bias, domain=FUSED, num_heads=12)
        states = graph.add_and_norm(attended, states, layer.attention.output)
        wide = graph.add("MatMul", states, layer.intermediate.dense.weight.T)
        wide = graph.add("BiasGelu", wide, layer.intermediate.dense.bias, domain=FUSED)
        states = graph.add_and_norm(wide, states, layer.output)
    if projected:
        head = network.head
        weight = torch.cat([head.piece.weight, head.company.weight, head.plain.weight]).T
        bias = torch.cat([head.piece.bias, torch.zeros_like(head.piece.bias), head.plain.bias])
        states = graph.add("Add", graph.add("MatMul", states, weight), bias)
    ids = helper.make_tensor_value_info("ids", TensorProto.INT64, [1, "pieces"])
    out = helper.make_tensor_value_info(states, TensorProto.FLOAT, [1, "pieces", len(bias) if projected else WIDTH])
    return helper.make_model(
        helper.make_graph(graph.nodes, "context", [ids], [out], graph.weights),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
        ir_version=8,
    )


def write_encoder(network: Network, path: Path, projected: bool = True) -> None:
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(encoder_graph(network, projected), Path(folder) / "float.onnx")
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


def export(network: Network, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_encoder(network, folder / "encoder.onnx")
    head = network.head.state_dict()
    np.savez(folder / "head.npz", placing=head["placing.weight"].numpy(), aimed=head["aimed.weight"].T.numpy())
    shutil.copy(WORK / "vocabulary.tsv", folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkpoint", type=Path, default=WORK / "student.pt")
    parser.add_argument("--model-dir", type=Path, help="write to MODEL_DIR/context, not over the shipped weights")
    options = parser.parse_args()
    export(Network.load(options.checkpoint), options.model_dir / "context" if options.model_dir else SHIPPED)


if __name__ == "__main__":
    main()
