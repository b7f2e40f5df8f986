"""Ways to rank a tweet's words. Each gives one figure a word, higher for more toward the verdict."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from benchmarks.kernel_shap import kernel_shap
from humor.explain.deletion import Deletions
from humor.explain.words import attribute
from humor.model import Model
from humor.tasks import Array


@dataclass(frozen=True)
class Case:
    model: Model
    deletions: Deletions
    sign: int  # 1 if the verdict is a joke, else -1
    seed: int = 0


def _clause_orders(case: Case) -> Array:
    return case.sign * case.deletions.total(attribute(case.deletions).effects, "joke")


def _kernel_shap(case: Case) -> Array:
    return case.sign * case.deletions.total(kernel_shap(case.deletions, case.seed), "joke")


def _deletion(case: Case) -> Array:
    return -case.sign * case.deletions.joke_probability(~np.eye(len(case.deletions.words), dtype=bool))


def _rollout(case: Case) -> Array:
    """Abnar and Zuidema 2020: attention with its residual path, multiplied through the layers."""
    attention = case.model.attention(case.deletions.text)
    layers = (attention.weights.mean(axis=1) + np.eye(len(attention.tokens))) / 2
    flow = reduce(lambda below, layer: layer @ below, layers)
    pooling = case.model.ensemble.encoders[attention.member].entry.pooling
    pooled = flow.mean(axis=0) if pooling == "mean" else flow[0]
    overlap = [[a < end and b > start for a, b in attention.spans] for start, end in case.deletions.words]
    return np.array(overlap) @ pooled


OURS = "clause orders (the product's)"
RANKINGS: dict[str, Callable[[Case], Array]] = {
    OURS: _clause_orders,
    "KernelSHAP": _kernel_shap,
    "word deletion": _deletion,
    "attention rollout": _rollout,
}
