"""Comprehensiveness and sufficiency (DeYoung et al. 2020) of four ways to rank a tweet's words."""

import time
from collections import defaultdict
from collections.abc import Callable
from functools import reduce

import numpy as np
from tqdm import tqdm

import humor
from humor.evaluation.scoreboard import Grid
from humor.explain.deletion import Deletions
from humor.explain.words import shapley
from humor.model import Model
from humor.tasks import Array

SHARES = (0.1, 0.2, 0.3, 0.5)
FEWEST_WORDS = 6
RANDOM_ORDERS = 5


def _shapley(_: Model, deletions: Deletions, sign: int) -> Array:
    return sign * deletions.total(shapley(deletions)[1], "joke")


def _deletion(_: Model, deletions: Deletions, sign: int) -> Array:
    return -sign * deletions.joke_probability(~np.eye(len(deletions.words), dtype=bool))


def _rollout(model: Model, deletions: Deletions, _: int) -> Array:
    """Abnar and Zuidema 2020: attention with its residual path, multiplied through the layers."""
    attention = model.attention(deletions.text)
    layers = (attention.weights.mean(axis=1) + np.eye(len(attention.tokens))) / 2
    flow = reduce(lambda below, layer: layer @ below, layers)
    pooled = (
        flow.mean(axis=0) if model.ensemble.encoders[attention.member].entry.pooling == "mean" else flow[0]
    )
    overlap = [[a < end and b > start for a, b in attention.spans] for start, end in deletions.words]
    return np.array(overlap) @ pooled


METHODS: dict[str, Callable[[Model, Deletions, int], Array]] = {
    "sampled Shapley values": _shapley,
    "word deletion": _deletion,
    "attention rollout": _rollout,
}


def _costs(deletions: Deletions, importance: Array, sign: int) -> list[float]:
    """What the verdict's probability loses: without the top words, with only them, without three."""
    rank = np.argsort(np.argsort(-importance, kind="stable"))
    top = np.array([rank < max(1, round(share * len(rank))) for share in SHARES])
    whole, *rest = deletions.joke_probability(np.vstack([rank >= 0, ~top, top, rank >= 3]))
    lost = sign * (whole - np.array(rest))
    return [lost[: len(SHARES)].mean(), lost[len(SHARES) : -1].mean(), lost[-1] if sign > 0 else np.nan]


def run(texts: list[str], source: str | None, rows: int) -> None:
    model, random = humor.load(source), np.random.default_rng(0)
    long_enough = [text for text in texts if len(text.split()) >= FEWEST_WORDS]
    chosen = model.predict([long_enough[row] for row in random.permutation(len(long_enough))[:rows]])
    results = defaultdict(list)
    for prediction in tqdm(chosen, disable=None):
        text, sign = prediction.text[: prediction.characters_read], 1 if prediction.is_joke else -1
        for name, method in METHODS.items():
            deletions, start = Deletions(model.ensemble, text), time.perf_counter()
            importance = method(model, deletions, sign)
            milliseconds = 1000 * (time.perf_counter() - start)
            results[name].append([*_costs(deletions, importance, sign), milliseconds])
        for _ in range(RANDOM_ORDERS):
            results["random order"].append([*_costs(deletions, random.random(len(deletions.words)), sign), 0])
    means = {name: np.nanmean(values, axis=0) for name, values in results.items()}
    table = [
        [name, *(f"{value:z.3f}" for value in mean[:3]), f"{mean[3]:.0f}"] for name, mean in means.items()
    ]
    header = ["method", "comprehensiveness ↑", "sufficiency ↓", "a joke's three top words ↑", "ms a tweet"]
    print(Grid(header, table).markdown())
    ratio = means["sampled Shapley values"][2] / means["random order"][2]
    jokes = sum(prediction.is_joke for prediction in chosen)
    print(
        f"{len(chosen)} tweets, {jokes} called jokes. Three top words cost {ratio:.1f} × three random ones."
    )
