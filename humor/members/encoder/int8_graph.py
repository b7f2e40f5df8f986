"""The ONNX graph of an 8-bit BERT or RoBERTa, built from a bundle's weights.

Activations are quantised within each token, never across a batch, integer products are exact, and
a batch holds texts of one length with no padding. A text's score therefore does not depend on its neighbours.
"""

import os
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from humor.tasks import Array

_MIDDLE = np.array(128, np.uint8)
_CONTRIB = "com.microsoft"
_MOST_THREADS = 4  # a container sees its host's cores; a tweet is too small to use many anyway


def _scalar(value: float) -> Array:
    return np.array(value, np.float32)


def _session(graph: Any) -> onnxruntime.InferenceSession:
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
    options = onnxruntime.SessionOptions()
    threads = os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = (
        int(threads) if threads.isdecimal() else min(os.cpu_count() or 1, _MOST_THREADS)
    )
    options.enable_mem_pattern = False  # it would remember a plan for every batch shape
    options.log_severity_level = 3
    options.add_session_config_entry("session.force_spinning_stop", "1")
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


@cache
def _signed_products_are_exact() -> bool:
    """On x86 without VNNI, unsigned × signed bytes saturate. Unsigned × unsigned is slower but exact."""
    size = 64
    weights = numpy_helper.from_array(np.full((size, size), 127, np.int8), "w")
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["x", "w"], ["y"])],
        "saturation",
        [helper.make_tensor_value_info("x", TensorProto.UINT8, None)],
        [helper.make_tensor_value_info("y", TensorProto.INT32, None)],
        [weights],
    )
    (product,) = _session(graph).run(None, {"x": np.full((size, size), 255, np.uint8)})
    return bool((product == 255 * 127 * size).all())


class LayerValues(NamedTuple):
    """Their names in the graph."""

    states: str
    attention: str
    queries: str
    keys: str


class Graph:
    def __init__(self, weights: dict[str, Any], config: dict[str, Any]) -> None:
        self.weights, self.config = weights, config
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def op(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, f"c{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        output = f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def quantise(self, x: str) -> tuple[str, str]:
        """Each token's activations as bytes around 128, and that token's step."""
        peak = self.op("ReduceMax", self.op("Abs", x), axes=[-1])
        step = self.op("Mul", self.op("Max", peak, _scalar(1e-12)), _scalar(1 / 127))
        return self.op("QuantizeLinear", self.op("Div", x, step), _scalar(1), _MIDDLE), step

    def linear(self, x: tuple[str, str], name: str) -> str:
        matrix = np.ascontiguousarray(self.weights[f"{name}.weight"].T)
        zero: np.ndarray = np.array(0, np.int8)
        if not _signed_products_are_exact():
            matrix, zero = matrix.view(np.uint8) ^ _MIDDLE, _MIDDLE
        scales = self.weights[f"{name}.weight.scale"]
        product = self.op(
            "MatMulIntegerToFloat", x[0], matrix, _scalar(1), scales, _MIDDLE, zero, domain=_CONTRIB
        )
        return self.op("Add", self.op("Mul", product, x[1]), self.weights[f"{name}.bias"])

    def normalise(self, x: str, name: str) -> str:
        gain, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.op("LayerNormalization", x, gain, bias, epsilon=self.config["layer_norm_eps"])

    def add_back(self, x: str, skipped: str, name: str) -> str:
        total = self.op("Add", self.linear(self.quantise(x), f"{name}.dense"), skipped)
        return self.normalise(total, f"{name}.LayerNorm")

    def layer(self, x: str, index: int, gates: str | None = None) -> LayerValues:
        """Each head's output is multiplied by its entry in `gates`, if there are any."""
        name = f"encoder.layer.{index}"
        heads = self.config["num_attention_heads"]
        width = self.config["hidden_size"] // heads

        quantised = self.quantise(x)

        def by_head(part: str) -> str:
            projected = self.linear(quantised, f"{name}.attention.self.{part}")
            split = self.op("Reshape", projected, np.array([0, 0, heads, width], np.int64))
            return self.op("Transpose", split, perm=[0, 2, 1, 3])

        query, key = by_head("query"), by_head("key")
        scores = self.op("FusedMatMul", query, key, domain=_CONTRIB, transB=1, alpha=width**-0.5)
        attention = self.op("Softmax", scores)
        mixed = self.op("MatMul", attention, by_head("value"))
        if gates:
            mixed = self.op("Mul", mixed, gates)
        mixed = self.op("Transpose", mixed, perm=[0, 2, 1, 3])
        mixed = self.op("Reshape", mixed, np.array([0, 0, -1], np.int64))
        x = self.add_back(mixed, x, f"{name}.attention.output")
        inner = self.op("Gelu", self.linear(self.quantise(x), f"{name}.intermediate.dense"), domain=_CONTRIB)
        return LayerValues(self.add_back(inner, x, f"{name}.output"), attention, query, key)

    def session(self, inputs: list[str], outputs: list[str]) -> onnxruntime.InferenceSession:
        def tensors(names: list[str]) -> list[Any]:
            return [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]

        return _session(
            helper.make_graph(self.nodes, "encoder", tensors(inputs), tensors(outputs), self.constants)
        )
