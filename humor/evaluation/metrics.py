"""The HAHA metrics, calibration, and bootstrap intervals for both."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from humor.bundle.scores import Metrics
from humor.evaluation.labels import Labels
from humor.results import Prediction
from humor.tasks import MECHANISMS, TARGETS, Array, Task

BINS = 10
TITLES = {
    "f1": "joke F1",
    "precision": "joke precision",
    "recall": "joke recall",
    "accuracy": "accuracy",
    "calibration_error": "expected calibration error",
    "rmse_all": "RMSE, all rows",
    "rmse_jokes": "RMSE, jokes only",
    "mechanism_macro_f1": "mechanism, macro-F1",
    "target_micro_f1": "target, micro-F1",
}


@dataclass(frozen=True)
class BatchPrediction:
    """Each task's predicted values for some rows, with the thresholds that turn them into verdicts."""

    values: dict[Task, Array]
    threshold: float = 0.5
    target_threshold: float = 0.5

    def take(self, rows: NDArray) -> "BatchPrediction":
        taken = {task: values[rows] for task, values in self.values.items()}
        return BatchPrediction(taken, self.threshold, self.target_threshold)


def as_batch(predictions: Sequence[Prediction], target_threshold: float) -> BatchPrediction:
    values: dict[Task, Array] = {
        "joke": np.array([[p.joke_probability] for p in predictions]),
        "funniness": np.array([[p.funniness] for p in predictions]),
        "expected_funniness": np.array([[p.expected_funniness] for p in predictions]),
    }
    if predictions[0].mechanism:
        values["mechanism"] = np.array([[p.mechanism[n] for n in MECHANISMS] for p in predictions])
    if predictions[0].targets:
        values["targets"] = np.array([[p.targets[n] for n in TARGETS] for p in predictions])
    return BatchPrediction(values, predictions[0].threshold, target_threshold)


def f1(truth: NDArray, positive: NDArray) -> float:
    """F1 of the positive class, pooled over all cells. Cheap enough to bootstrap."""
    return float(2 * (truth * positive).sum() / max(1, truth.sum() + positive.sum()))


def macro_f1(truth: Array, probabilities: Array) -> float:
    """The mean F1 of the classes that are true or predicted of some row."""
    positive = np.eye(truth.shape[1])[probabilities.argmax(axis=1)]
    present = np.flatnonzero((truth + positive).any(axis=0))
    return float(np.mean([f1(truth[:, label], positive[:, label]) for label in present]))


def calibration_bins(truth: Array, probability: Array) -> list[tuple[int, float, float]]:
    """Rows, mean probability and share of jokes in each occupied bin of ten equal ones."""
    bins = np.minimum((probability * BINS).astype(int), BINS - 1)
    members = [bins == index for index in np.unique(bins)]
    return [(int(m.sum()), float(probability[m].mean()), float(truth[m].mean())) for m in members]


def verdict_metrics(truth: NDArray, positive: NDArray) -> Metrics:
    hits = float((truth * positive).sum())
    return {
        "f1": f1(truth, positive),
        "precision": hits / max(1, int(positive.sum())),
        "recall": hits / max(1, int(truth.sum())),
        "accuracy": float((truth == positive).mean()),
    }


def measure(predicted: BatchPrediction, labels: Labels) -> Metrics:
    """Every metric that there are both predictions and labels for."""
    found: Metrics = {}
    for task, values in predicted.values.items():
        known = labels.known(task)
        if task == "expected_funniness":
            # Without any rating, the non-jokes' zeros alone would pass for this metric.
            known &= labels.known("funniness").any()
        if not known.any():
            continue
        truth, given = labels.of(task)[known], values[known]
        if task == "joke":
            gaps = [n * abs(p - share) for n, p, share in calibration_bins(truth[:, 0], given[:, 0])]
            found |= verdict_metrics(truth, given >= predicted.threshold)
            found["calibration_error"] = sum(gaps) / len(truth)
        elif task == "mechanism":
            found["mechanism_macro_f1"] = macro_f1(truth, given)
        elif task == "targets":
            found["target_micro_f1"] = f1(truth, given >= predicted.target_threshold)
        else:
            name = "rmse_jokes" if task == "funniness" else "rmse_all"
            found[name] = np.sqrt(((truth - given) ** 2).mean())
    return {name: float(found[name]) for name in TITLES if name in found}


def intervals(
    predicted: BatchPrediction, labels: Labels, resamples: int = 1000
) -> dict[str, tuple[float, float]]:
    """95% percentile intervals, from resampling rows."""
    random = np.random.default_rng(0)
    draws: dict[str, list[float]] = {name: [] for name in measure(predicted, labels)}
    for _ in range(resamples if draws else 0):
        rows = random.integers(len(labels), size=len(labels))
        for name, value in measure(predicted.take(rows), labels.take(rows)).items():
            draws[name].append(value)
    return {name: (float(np.quantile(d, 0.025)), float(np.quantile(d, 0.975))) for name, d in draws.items()}
