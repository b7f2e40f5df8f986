"""LightGBM on TF-IDF: one booster for each fold and task."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from humor.bundle.manifest import MemberEntry
from humor.members.features import TextBatch
from humor.members.trees import Forests
from humor.tasks import Array, Task


class LightGbm:
    def __init__(self, folder: Path, entry: MemberEntry, device: str = "cpu") -> None:
        self.entry = entry
        self._models = {
            task: [
                (folder / f"fold-{fold}" / f"{task}.txt").read_text("utf-8") for fold in range(entry.folds)
            ]
            for task in entry.tasks
        }
        self._forests = Forests([model for folds in self._models.values() for model in folds])

    @cached_property
    def _boosters(self) -> dict[Task, list[Any]]:
        import lightgbm  # only an explanation waits for it

        return {
            task: [lightgbm.Booster(model_str=model) for model in folds]
            for task, folds in self._models.items()
        }

    def raw(self, batch: TextBatch) -> Array:
        """Folds × texts × outputs."""
        sums = self._forests.raw(batch.matrix(self.entry.features))
        return sums.reshape(len(batch.texts), -1, self.entry.folds).transpose(2, 0, 1)

    def feature_effects(self, batch: TextBatch, task: Task) -> Array:
        """LightGBM's own contributions (TreeSHAP) for the batch's one text."""
        row = batch.matrix(self.entry.features).toarray()
        # LightGBM and torch each bring an OpenMP, and on macOS two thread pools crash one process.
        folds = [booster.predict(row, pred_contrib=True, num_threads=1) for booster in self._boosters[task]]
        return np.array(folds).mean(axis=0)[0, :-1]
