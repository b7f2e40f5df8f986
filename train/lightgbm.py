"""LightGBM on TF-IDF (the paper's step 5).

The fitting runs in a process of its own that never imports torch: on macOS their two OpenMP
libraries crash when both start threads.
"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import lightgbm
import numpy as np
from joblib.externals.loky import get_reusable_executor
from scipy.sparse import csr_matrix

from humor.tasks import RANGE, Array

if TYPE_CHECKING:
    from train.recipe import LightGbmSpec
    from train.sparse import FoldData


def _boost(
    settings: dict[str, Any], matrix: csr_matrix, truth: Array, weights: Array, held_out: csr_matrix
) -> tuple[str, Array]:
    booster = lightgbm.train(settings, lightgbm.Dataset(matrix, truth, weight=weights))
    return booster.model_to_string(), np.asarray(booster.predict(held_out, raw_score=True))


def fit(data: "FoldData", spec: "LightGbmSpec", folder: Path, seed: int) -> Array:
    """Write one fold's boosters, and return their raw outputs for the held-out rows."""
    outputs = []
    for task in spec.tasks:
        settings = {
            "objective": "regression" if task in RANGE else "cross_entropy",  # it takes soft labels
            "num_iterations": spec.trees,
            "num_leaves": spec.leaves,
            "learning_rate": spec.rate,
            "min_data_in_leaf": spec.min_leaf_rows,
            "bagging_fraction": spec.bagging_fraction,
            "bagging_freq": 1,  # at its default of 0, LightGBM ignores the fraction
            "feature_fraction": spec.feature_fraction,
            "num_threads": int(os.environ.get("OMP_NUM_THREADS") or 0),
            "seed": seed,
            "deterministic": True,
            "force_col_wise": True,
            "verbosity": -1,
        }
        rows, answers, weights = data.lessons.of(task, spec.tasks)
        arguments = (settings, data.train[rows], answers[:, 0], weights, data.held_out)
        trees, raw = get_reusable_executor(max_workers=1).submit(_boost, *arguments).result()
        (folder / f"{task}.txt").write_text(trees, encoding="utf-8", newline="\n")
        outputs.append(raw)
    return np.column_stack(outputs)
