"""NB-SVM (the paper's step 3; Wang and Manning 2012), with ridge regression for ratings."""

from pathlib import Path

import numpy as np
from pydantic import PositiveFloat
from safetensors.numpy import save_file
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression, Ridge

from humor.tasks import RANGE, Array
from train.members.sparse import FoldData, SparseFitter, SparseSpec

WEIGHTS = "weights.npz"


class NbSvmSpec(SparseSpec):
    c: PositiveFloat = 4
    ridge: PositiveFloat = 10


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


def fit_nbsvm(data: FoldData, spec: NbSvmSpec, folder: Path) -> Array:
    """Write one fold's weights, and return its raw outputs for the held-out rows."""
    outputs = []
    for task in spec.tasks:
        rows, targets, row_weights = data.examples.of(task, spec.tasks)
        matrix = data.train[rows]
        if task in RANGE:
            ridge = Ridge(spec.ridge).fit(matrix, targets[:, 0], row_weights)
            outputs.append((ridge.coef_, ridge.intercept_))
        else:
            outputs += [_classifier(matrix, chance, row_weights, spec.c) for chance in targets.T]
    weights, bias = (np.array(part, np.float32) for part in zip(*outputs, strict=True))
    np.savez(folder / WEIGHTS, weights=weights.T, bias=bias)
    return data.held_out @ weights.T + bias


class NbSvmFitter(SparseFitter[NbSvmSpec]):
    spec_type = NbSvmSpec

    def fit_model(self, data: FoldData, folder: Path) -> Array:
        return fit_nbsvm(data, self.spec, folder)

    def export(self, folder: Path) -> None:
        folds = [np.load(source / WEIGHTS) for source in self.fold_folders]
        weights = np.stack([fold["weights"] for fold in folds], axis=1)
        bias = np.stack([fold["bias"] for fold in folds])
        if self.spec.merge:
            weights, bias = weights.mean(axis=1, keepdims=True), bias.mean(axis=0, keepdims=True)
        stored = {"weights": np.ascontiguousarray(weights, np.float16), "bias": bias}
        save_file(stored, folder / "weights.safetensors")
