"""The labelled texts that lie nearest to a tweet in the first encoder's space."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file

from humor.results import Similar
from humor.tasks import Array

FILES = _TEXTS, _VECTORS = "examples.json", "examples.safetensors"


def _directions(vectors: Array) -> Array:
    vectors = vectors.astype(np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


@dataclass(frozen=True, eq=False)
class LabelledTexts:
    texts: Sequence[str]
    is_joke: Sequence[bool]
    vectors: Array  # texts × width; only their directions count
    model_written: bool = False

    def nearest(self, vector: Array, count: int) -> list[Similar]:
        cosines = (_directions(self.vectors) @ _directions(vector)).clip(-1, 1)
        return [
            Similar(self.texts[row], bool(self.is_joke[row]), float(cosines[row]), self.model_written)
            for row in np.argsort(-cosines, kind="stable")[:count]
        ]

    def save(self, folder: Path) -> None:
        values = {"texts": [*self.texts], "is_joke": [*self.is_joke], "model_written": self.model_written}
        (folder / _TEXTS).write_text(json.dumps(values, ensure_ascii=False), encoding="utf-8")
        peaks = np.abs(self.vectors).max(axis=1, keepdims=True)
        save_file({"vectors": np.round(127 * self.vectors / peaks).astype(np.int8)}, folder / _VECTORS)

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        if not (folder / _TEXTS).exists():
            return None
        return cls(
            **json.loads((folder / _TEXTS).read_bytes()), vectors=load_file(folder / _VECTORS)["vectors"]
        )
