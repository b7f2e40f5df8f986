"""An 8-bit BERT or RoBERTa on ONNX Runtime, its graph built here from the bundle's weights.

Activations are quantised within each token, never across a batch, integer products are exact, and
a batch holds texts of one length with no padding. A text's score therefore does not depend on its neighbours.
"""

import json
import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from humor.bundle.manifest import MemberEntry
from humor.tasks import Array

WEIGHTS = "model-int8.safetensors"
MODEL_TYPES = ("bert", "roberta", "xlm-roberta")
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


class _Graph:
    """The layers of a transformer, from summed embeddings to every hidden state and attention."""

    def __init__(self, weights: dict[str, Any], config: dict[str, Any]) -> None:
        self.weights, self.config = weights, config
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.attentions: list[str] = []
        self.hidden = [self.normalise("embeddings", "embeddings.LayerNorm")]
        for layer in range(config["num_hidden_layers"]):
            self.hidden.append(self.layer(self.hidden[-1], f"encoder.layer.{layer}"))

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

    def layer(self, x: str, name: str) -> str:
        heads = self.config["num_attention_heads"]
        width = self.config["hidden_size"] // heads

        quantised = self.quantise(x)

        def by_head(part: str) -> str:
            projected = self.linear(quantised, f"{name}.attention.self.{part}")
            split = self.op("Reshape", projected, np.array([0, 0, heads, width], np.int64))
            return self.op("Transpose", split, perm=[0, 2, 1, 3])

        query, key = by_head("query"), by_head("key")
        scores = self.op("FusedMatMul", query, key, domain=_CONTRIB, transB=1, alpha=width**-0.5)
        self.attentions.append(self.op("Softmax", scores))
        mixed = self.op("MatMul", self.attentions[-1], by_head("value"))
        mixed = self.op("Transpose", mixed, perm=[0, 2, 1, 3])
        mixed = self.op("Reshape", mixed, np.array([0, 0, -1], np.int64))
        x = self.add_back(mixed, x, f"{name}.attention.output")
        inner = self.op("Gelu", self.linear(self.quantise(x), f"{name}.intermediate.dense"), domain=_CONTRIB)
        return self.add_back(inner, x, f"{name}.output")

    def session(self) -> onnxruntime.InferenceSession:
        def tensors(names: list[str]) -> list[Any]:
            return [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]

        outputs = tensors(self.hidden + self.attentions)
        return _session(
            helper.make_graph(self.nodes, "encoder", tensors(["embeddings"]), outputs, self.constants)
        )


class Int8Network:
    def __init__(self, folder: Path, entry: MemberEntry) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        weights = load_file(folder / WEIGHTS)
        graph = _Graph(weights, config)
        self._session, self._hidden, self._attentions = graph.session(), graph.hidden, graph.attentions
        self._pooling = entry.pooling
        self._weights = {name: w for name, w in weights.items() if not name.startswith("encoder.")}
        # RoBERTa counts positions from just after its padding id.
        self._first_position = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1

    def _embedding(self, kind: str, rows: np.ndarray) -> Array:
        name = f"embeddings.{kind}_embeddings.weight"
        return self._weights[name][rows] * self._weights[f"{name}.scale"][rows][..., None]

    def _run(self, ids: list[list[int]], outputs: list[str]) -> list[Array]:
        positions = self._first_position + np.arange(len(ids[0]))
        embeddings = self._embedding("word", np.array(ids)) + self._embedding("position", positions)
        embeddings += self._embedding("token_type", np.zeros(1, int))
        return list(self._session.run(outputs, {"embeddings": embeddings}))

    def _dense(self, x: Array, name: str) -> Array:
        product = np.einsum("bi,oi->bo", x, self._weights[f"{name}.weight"])
        return product + self._weights[f"{name}.bias"]

    def outputs(self, ids: list[list[int]]) -> Array:
        (last,) = self._run(ids, self._hidden[-1:])
        if self._pooling == "mean":
            return self._dense(last.mean(axis=1), "classifier")
        if "pooler.dense.weight" in self._weights:
            return self._dense(np.tanh(self._dense(last[:, 0], "pooler.dense")), "classifier")
        return self._dense(np.tanh(self._dense(last[:, 0], "classifier.dense")), "classifier.out_proj")

    def layer_means(self, ids: list[list[int]]) -> Array:
        return np.stack([state.mean(axis=1) for state in self._run(ids, self._hidden)], axis=1)

    def attention(self, ids: list[int]) -> Array:
        return np.concatenate(self._run([ids], self._attentions))
