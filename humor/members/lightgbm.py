"""LightGBM on TF-IDF: one booster for each fold and task."""

from pathlib import Path
from typing import Any

import lightgbm
import numpy as np

from humor.bundle.manifest import MemberEntry
from humor.members.features import TextBatch
from humor.tasks import Array, Task

# LightGBM and torch each bring an OpenMP, and on macOS two thread pools crash one process.
_ONE_THREAD: dict[str, Any] = {"num_threads": 1}


class LightGbm:
    def __init__(self, folder: Path, entry: MemberEntry, device: str = "cpu") -> None:
        self.entry = entry
        self._boosters = {
            task: [
                lightgbm.Booster(model_str=(folder / f"fold-{fold}" / f"{task}.txt").read_text("utf-8"))
                for fold in range(entry.folds)
            ]
            for task in entry.tasks
        }

    def raw(self, batch: TextBatch) -> Array:
        """Folds × texts × outputs."""
        matrix = batch.matrix(self.entry.features)
        by_task = [
            [booster.predict(matrix, raw_score=True, **_ONE_THREAD) for booster in folds]
            for folds in self._boosters.values()
        ]
        return np.moveaxis(np.array(by_task), 0, -1)

    def feature_effects(self, batch: TextBatch, task: Task) -> Array:
        """LightGBM's own contributions (TreeSHAP) for the batch's one text."""
        row = batch.matrix(self.entry.features).toarray()
        folds = [b.predict(row, pred_contrib=True, **_ONE_THREAD) for b in self._boosters[task]]
        return np.array(folds).mean(axis=0)[0, :-1]
