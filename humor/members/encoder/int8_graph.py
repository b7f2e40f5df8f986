"""The ONNX graph of an 8-bit BERT or RoBERTa, built from a bundle's weights.

Activations are quantised within each token, never across a batch, integer products are exact, and
a batch holds texts of one length with no padding. A text's score therefore does not depend on its neighbours.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import onnxruntime

from humor.members.encoder import onnx_writer
from humor.members.encoder.onnx_writer import CONTRIB
from humor.tasks import Array

_MIDDLE, _STEP = np.array(128, np.uint8), np.array(1 / 127, np.float32)


def _scalar(value: float) -> Array:
    return np.array(value, np.float32)


def _session(model: bytes, threads: int = 1) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.enable_mem_pattern = False  # it would remember a plan for every batch shape
    options.log_severity_level = 3
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


@cache
def _signed_products_are_exact() -> bool:
    """On x86 without VNNI, unsigned × signed bytes saturate. Unsigned × unsigned is slower but exact."""
    size = 64
    graph = onnx_writer.model(
        [onnx_writer.node("MatMulInteger", ["x", "w"], ["y"], "", {})],
        [onnx_writer.constant("w", np.full((size, size), 127, np.int8))],
        [onnx_writer.value("x", "uint8")],
        [onnx_writer.value("y", "int32")],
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

    def op(self, kind: str, *inputs: str | np.ndarray, domain: str = "", **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"v{len(self.nodes)}"
        self.nodes.append(onnx_writer.node(kind, names, [output], domain, attributes))
        return output

    def _constant(self, array: np.ndarray) -> str:
        name = f"c{len(self.constants)}"
        self.constants.append(onnx_writer.constant(name, array))
        return name

    def split(self, x: str, parts: int, axis: int) -> list[str]:
        outputs = [f"v{len(self.nodes)}.{part}" for part in range(parts)]
        self.nodes.append(onnx_writer.node("Split", [x], outputs, "", {"axis": axis}))
        return outputs

    def linear(self, x: str, *names: str) -> str:
        """Several layers' outputs lie side by side. Each token is quantised in steps of its own peak."""

        def joined(part: str) -> np.ndarray:
            return np.concatenate([self.weights[f"{name}.{part}"] for name in names])

        matrix = joined("weight").T
        zero: np.ndarray = np.array(0, np.int8)
        if not _signed_products_are_exact():
            matrix, zero = matrix.view(np.uint8) ^ _MIDDLE, _MIDDLE
        peak = self.op("Add", self.op("ReduceMax", self.op("Abs", x), axes=[-1]), _scalar(1e-12))
        quantised = self.op("QuantizeLinear", self.op("Mul", x, self.op("Reciprocal", peak)), _STEP, _MIDDLE)
        scales = joined("weight.scale")
        product = self.op(
            "MatMulIntegerToFloat", quantised, matrix, _STEP, scales, _MIDDLE, zero, domain=CONTRIB
        )
        return self.op("Add", self.op("Mul", product, peak), joined("bias"))

    def normalise(self, x: str, name: str) -> str:
        gain, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.op("LayerNormalization", x, gain, bias, epsilon=self.config["layer_norm_eps"])

    def add_back(self, x: str, skipped: str, name: str) -> str:
        total = self.op("Add", self.linear(x, f"{name}.dense"), skipped)
        return self.normalise(total, f"{name}.LayerNorm")

    def layer(self, x: str, index: int, gates: str | None = None) -> LayerValues:
        """Each head's output is multiplied by its entry in `gates`, if there are any."""
        name = f"encoder.layer.{index}"
        heads = self.config["num_attention_heads"]
        width = self.config["hidden_size"] // heads
        projected = self.linear(x, *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        by_head = self.op("Reshape", projected, np.array([0, 0, 3 * heads, width], np.int64))
        query, key, value = self.split(self.op("Transpose", by_head, perm=[0, 2, 1, 3]), 3, axis=1)
        scores = self.op("FusedMatMul", query, key, domain=CONTRIB, transB=1, alpha=width**-0.5)
        attention = self.op("Softmax", scores)
        mixed = self.op("MatMul", attention, value)
        if gates:
            mixed = self.op("Mul", mixed, gates)
        mixed = self.op("Transpose", mixed, perm=[0, 2, 1, 3])
        mixed = self.op("Reshape", mixed, np.array([0, 0, -1], np.int64))
        x = self.add_back(mixed, x, f"{name}.attention.output")
        inner = self.op("Gelu", self.linear(x, f"{name}.intermediate.dense"), domain=CONTRIB)
        return LayerValues(self.add_back(inner, x, f"{name}.output"), attention, query, key)

    def session(
        self, inputs: list[str], outputs: list[str], threads: int = 1
    ) -> onnxruntime.InferenceSession:
        ends = ([*map(onnx_writer.value, names)] for names in (inputs, outputs))
        return _session(onnx_writer.model(self.nodes, self.constants, *ends), threads)
