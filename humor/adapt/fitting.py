"""Refit the joke task to a user's labels: each member's last linear layer, the weights and the threshold.

A member keeps its own log-odds as a feature, and learns a correction under a penalty. With few rows or
nothing to learn, the penalty wins and it stays what it was.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from humor.evaluation.metrics import f1
from humor.tasks import Array

FOLDS = 5
PENALTIES = (np.inf, 0.1, 0.01)  # on a correction, whose features have a mean squared length of 1
_PULL_ON_SCALE, _PULL_ON_BIAS, _PULL_ON_WEIGHTS = 2.0, 0.3, 1.0

Rows = NDArray[np.int64]


@dataclass(frozen=True)
class Design:
    """What one model sees of the rows."""

    log_odds: Array
    features: Any  # rows × features, dense or sparse; none for a member that can only be recalibrated


@dataclass(frozen=True)
class Correction:
    scale: float
    bias: float
    weights: Array

    def probability(self, design: Design, rows: Rows) -> Array:
        return expit(self.scale * design.log_odds[rows] + self.bias + design.features[rows] @ self.weights)


def stratified_folds(truth: Array) -> Iterator[tuple[Rows, Rows]]:
    """The rows to fit on and those to hold out."""
    order = np.random.default_rng(0).permutation(len(truth))
    order = order[np.argsort(truth[order], kind="stable")]
    for fold in range(FOLDS):
        yield np.delete(order, np.s_[fold::FOLDS]), order[fold::FOLDS]


def _correct(design: Design, truth: Array, rows: Rows, penalty: float) -> Correction:
    learns = np.isfinite(penalty)
    log_odds, truth = design.log_odds[rows], truth[rows]
    features = design.features[rows] if learns else np.empty((len(rows), 0))
    start = np.r_[1.0, 0.0, np.zeros(features.shape[1])]
    pulls = np.r_[_PULL_ON_SCALE, _PULL_ON_BIAS, np.full(features.shape[1], penalty)]

    def loss(values: Array) -> tuple[float, Array]:
        z, away = values[0] * log_odds + values[1] + features @ values[2:], values - start
        errors = expit(z) - truth
        gradient = np.r_[errors @ log_odds, errors.sum(), features.T @ errors] + pulls * away
        return float((np.logaddexp(0, z) - truth * z).sum() + pulls @ away**2 / 2), gradient

    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 60, "ftol": 1e-5}).x
    return Correction(
        float(found[0]), float(found[1]), found[2:] if learns else np.zeros(design.features.shape[1])
    )


def _held_out(design: Design, truth: Array, rows: Rows, penalty: float) -> Array:
    probability = np.empty(len(rows))
    for fitted, held_out in stratified_folds(truth[rows]):
        probability[held_out] = _correct(design, truth, rows[fitted], penalty).probability(
            design, rows[held_out]
        )
    return probability


def _weigh(probabilities: Array, truth: Array, old: Array) -> Array:
    """Least squares, pulled toward the old weights."""

    def loss(weights: Array) -> float:
        return float(
            ((weights @ probabilities - truth) ** 2).sum() + _PULL_ON_WEIGHTS * ((weights - old) ** 2).sum()
        )

    sums_to_1: dict[str, str | Callable[[Array], float]] = {
        "type": "eq",
        "fun": lambda weights: weights.sum() - 1,
    }
    weights = minimize(loss, old, method="SLSQP", bounds=[(0, 1)] * len(old), constraints=sums_to_1).x.clip(0)
    return weights / weights.sum()


@dataclass(frozen=True)
class Refit:
    corrections: list[list[Correction]]  # for each member, one for each of its designs
    weights: Array
    threshold: float

    def probability(self, members: Sequence[Sequence[Design]], rows: Rows) -> Array:
        values = [
            np.mean(
                [each.probability(design, rows) for each, design in zip(corrections, designs, strict=True)], 0
            )
            for corrections, designs in zip(self.corrections, members, strict=True)
        ]
        return self.weights @ np.array(values)


def refit(members: Sequence[Sequence[Design]], old_weights: Array, truth: Array, rows: Rows) -> Refit:
    """Penalties, weights and the threshold are chosen by cross-validation within `rows`."""
    corrections, held_out = [], []
    for designs in members:
        penalties = PENALTIES if designs[0].features.shape[1] else PENALTIES[:1]
        tried = {penalty: _held_out(designs[0], truth, rows, penalty) for penalty in penalties}
        errors = {penalty: ((probability - truth[rows]) ** 2).sum() for penalty, probability in tried.items()}
        best = min(errors, key=errors.__getitem__)
        corrections.append([_correct(design, truth, rows, best) for design in designs])
        held_out.append(tried[best])
    weights = _weigh(np.array(held_out), truth[rows], old_weights)
    blended = weights @ np.array(held_out)
    # For calibrated probabilities the best threshold is half of the best F1 (Lipton et al. 2014).
    best_f1 = max(f1(truth[rows], blended >= cut) for cut in np.linspace(0.05, 0.95, 19))
    return Refit(corrections, weights, round(max(best_f1 / 2, 0.1), 2))
