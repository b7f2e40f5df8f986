"""NB-SVM: a linear model on TF-IDF, with the naive Bayes ratios folded into its weights."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from humor.bundle.manifest import MemberEntry
from humor.members.features import TextBatch
from humor.tasks import Array, Task, columns


class NbSvm:
    def __init__(self, folder: Path, entry: MemberEntry, device: str = "cpu") -> None:
        self.entry = entry
        stored = load_file(folder / "weights.safetensors")
        self._weights = stored["weights"].astype(np.float32)  # features × folds × outputs
        self._bias = stored["bias"]  # folds × outputs

    def raw(self, batch: TextBatch) -> Array:
        """Folds × texts × outputs."""
        flat = batch.matrix(self.entry.features) @ self._weights.reshape(len(self._weights), -1)
        return (flat.reshape(-1, *self._bias.shape) + self._bias).swapaxes(0, 1)

    def feature_effects(self, batch: TextBatch, task: Task) -> Array:
        """What each feature of the batch's one text adds to the raw output."""
        row = batch.matrix(self.entry.features).toarray()[0]
        return row * self._weights[:, :, columns(self.entry.outputs)[task].start].mean(axis=1)
