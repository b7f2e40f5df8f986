"""NB-SVM (the paper's step 3; Wang and Manning 2012), with ridge regression for ratings."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression, Ridge

from humor.tasks import RANGE, Array
from train.lessons import rating_weights
from train.recipe import NbSvmSpec
from train.sparse import FoldData

WEIGHTS = "weights.npz"


def _classifier(matrix: csr_matrix, truth: Array, c: float) -> tuple[Array, float]:
    """Logistic regression on features scaled by their naive Bayes log-count ratio."""
    yes = truth == 1
    if yes.all() or not yes.any():
        return np.zeros(matrix.shape[1]), float(np.log((yes.sum() + 1) / ((~yes).sum() + 1)))
    with_label, without = ((matrix[rows].sum(axis=0).A1 + 1) / (rows.sum() + 1) for rows in (yes, ~yes))
    ratio = np.log(with_label / without)
    model = LogisticRegression(C=c, solver="liblinear", dual=True, max_iter=1000, random_state=0)
    model.fit(matrix.multiply(ratio).tocsr(), yes)
    return model.coef_[0] * ratio, model.intercept_[0]


def fit(data: FoldData, spec: NbSvmSpec, folder: Path) -> Array:
    """Write one fold's weights, and return its raw outputs for the held-out rows."""
    outputs = []
    for task in spec.tasks:
        known = data.labels.known(task)
        matrix, truth = data.train[known], data.labels.of(task)[known]
        if task in RANGE:
            weights = rating_weights(data.labels)[known] if task == "funniness" else None
            ridge = Ridge(spec.ridge).fit(matrix, truth[:, 0], weights)
            outputs.append((ridge.coef_, ridge.intercept_))
        else:
            outputs += [_classifier(matrix, label, spec.c) for label in truth.T]
    weights, bias = (np.array(part, np.float32) for part in zip(*outputs, strict=True))
    np.savez(folder / WEIGHTS, weights=weights.T, bias=bias)
    return data.held_out @ weights.T + bias
