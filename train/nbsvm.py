"""NB-SVM (the paper's step 3; Wang and Manning 2012), with ridge regression for ratings."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression, Ridge

from humor.tasks import RANGE, Array
from train.recipe import NbSvmSpec
from train.sparse import FoldData

WEIGHTS = "weights.npz"


def _classifier(matrix: csr_matrix, chance: Array, weights: Array, c: float) -> tuple[Array, float]:
    """Logistic regression on features scaled by their naive Bayes log-count ratio.

    A row with a soft label is given twice: as a yes and as a no, each weighed by its share.
    """
    yes, no = weights * chance, weights * (1 - chance)
    if not yes.any() or not no.any():
        return np.zeros(matrix.shape[1]), float(np.log((yes.sum() + 1) / (no.sum() + 1)))
    with_label, without = ((matrix.T @ share + 1) / (share.sum() + 1) for share in (yes, no))
    ratio = np.log(with_label / without)
    shares = np.column_stack([no, yes])
    rows, truth = np.nonzero(shares > 0)
    model = LogisticRegression(C=c, solver="liblinear", dual=True, max_iter=1000, random_state=0)
    model.fit(matrix.multiply(ratio).tocsr()[rows], truth, shares[rows, truth])
    return model.coef_[0] * ratio, model.intercept_[0]


def fit(data: FoldData, spec: NbSvmSpec, folder: Path) -> Array:
    """Write one fold's weights, and return its raw outputs for the held-out rows."""
    outputs = []
    for task in spec.tasks:
        rows, answers, row_weights = data.lessons.of(task, spec.tasks)
        matrix = data.train[rows]
        if task in RANGE:
            ridge = Ridge(spec.ridge).fit(matrix, answers[:, 0], row_weights)
            outputs.append((ridge.coef_, ridge.intercept_))
        else:
            outputs += [_classifier(matrix, chance, row_weights, spec.c) for chance in answers.T]
    weights, bias = (np.array(part, np.float32) for part in zip(*outputs, strict=True))
    np.savez(folder / WEIGHTS, weights=weights.T, bias=bias)
    return data.held_out @ weights.T + bias
