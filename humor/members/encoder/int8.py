"""An 8-bit BERT or RoBERTa on ONNX Runtime."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from humor.bundle.manifest import MemberEntry
from humor.members.encoder.int8_graph import Graph
from humor.members.encoder.network import WIDE, LayerRun
from humor.members.encoder.threads import is_side_by_side, threads
from humor.tasks import Array

WEIGHTS = "model-int8.safetensors"
MODEL_TYPES = ("bert", "roberta", "xlm-roberta")


class Int8Network:
    batch_tokens = 400  # more are no faster

    def __init__(self, folder: Path, entry: MemberEntry) -> None:
        self._folder, self._pooling = folder, entry.pooling
        self._config = config = json.loads((folder / "config.json").read_bytes())
        self.layers, self.heads = config["num_hidden_layers"], config["num_attention_heads"]
        self.width = config["hidden_size"]
        # A wide network's products keep every thread busy, and a second session would double its memory.
        self.threads = threads() if self.width < WIDE else 1
        weights = load_file(folder / WEIGHTS)
        self._session = self._whole_session(weights, threads())
        self._hidden = [output.name for output in self._session.get_outputs()]
        self._weights = {name: w for name, w in weights.items() if not name.startswith("encoder.")}
        # RoBERTa counts positions from just after its padding id.
        self._first_position = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1

    def _whole_session(self, weights: dict[str, Any], threads: int) -> Any:
        graph = Graph(weights, self._config)
        hidden = [graph.normalise("embeddings", "embeddings.LayerNorm")]
        for layer in range(self.layers):
            hidden.append(graph.layer(hidden[-1], layer).states)
        return graph.session(["embeddings"], hidden, threads)

    @cached_property
    def _narrow_session(self) -> Any:
        """One batch is done soonest by all threads, and many by one thread each."""
        return self._whole_session(load_file(self._folder / WEIGHTS), 1)

    @cached_property
    def _layer_sessions(self) -> list[Any]:
        """A graph for each layer alone, with gates on its heads. Ordinary scoring never builds them."""
        weights, sessions = load_file(self._folder / WEIGHTS), []
        for layer in range(self.layers):
            graph = Graph(weights, self._config)
            values = graph.layer("states", layer, "gates")
            sessions.append(graph.session(["states", "gates"], [*values], threads() // self.threads))
        return sessions

    def _embedding(self, kind: str, rows: np.ndarray) -> Array:
        name = f"embeddings.{kind}_embeddings.weight"
        return self._weights[name][rows] * self._weights[f"{name}.scale"][rows][..., None]

    def _run(self, ids: list[list[int]], outputs: list[str]) -> list[Array]:
        positions = self._first_position + np.arange(len(ids[0]))
        embeddings = self._embedding("word", np.array(ids)) + self._embedding("position", positions)
        embeddings += self._embedding("token_type", np.zeros(1, int))
        session = self._narrow_session if is_side_by_side() else self._session
        return list(session.run(outputs, {"embeddings": embeddings}))

    def _dense(self, x: Array, name: str) -> Array:
        product = np.einsum("bi,oi->bo", x, self._weights[f"{name}.weight"])
        return product + self._weights[f"{name}.bias"]

    def _pool(self, states: Array) -> Array:
        if self._pooling == "mean":
            return states.mean(axis=1)
        layer = "pooler.dense" if "pooler.dense.weight" in self._weights else "classifier.dense"
        return np.tanh(self._dense(states[:, 0], layer))

    def pooled(self, ids: list[list[int]]) -> Array:
        return self._pool(self._run(ids, self._hidden[-1:])[0])

    def read_out(self, states: Array) -> Array:
        layer = "classifier" if "classifier.weight" in self._weights else "classifier.out_proj"
        return self._dense(self._pool(states), layer)

    def outputs(self, ids: list[list[int]]) -> Array:
        return self.read_out(self._run(ids, self._hidden[-1:])[0])

    def layer_means(self, ids: list[list[int]]) -> Array:
        return np.stack([state.mean(axis=1) for state in self._run(ids, self._hidden)], axis=1)

    def embed(self, ids: list[int]) -> Array:
        return self._run([ids], self._hidden[:1])[0]

    def run_layer(self, layer: int, states: Array, gates: Array) -> LayerRun:
        inputs = {"states": states, "gates": gates[..., None, None]}
        states, attention, queries, keys = self._layer_sessions[layer].run(None, inputs)
        return LayerRun(states, attention[0], queries[0], keys[0])
