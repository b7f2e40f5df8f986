"""KernelSHAP with paired sampling: the usual estimator of Shapley values, as a rival for the benchmark."""

from itertools import product

import numpy as np
from scipy.special import comb

from humor.explain.deletion import Deletions, Masks
from humor.explain.words import VARIANTS
from humor.tasks import Array


def _coalitions(count: int, budget: int, seed: int) -> tuple[Masks, Array]:
    """Which words to keep in each variant, and the variant's weight under the Shapley kernel."""
    if 2**count - 2 <= budget:
        masks = np.array([*product((False, True), repeat=count)])[1:-1]
        kept = masks.sum(axis=1)
        return masks, 1 / (comb(count, kept) * kept * (count - kept))
    # Every word alone is taken; larger sets are drawn. Each comes with its complement, which
    # cancels much of the sampling noise.
    random = np.random.default_rng(seed)
    sizes = np.arange(2, count - 1)
    mass = 1 / (sizes * (count - sizes))
    draws = max(budget // 2 - count, count)
    spread = (np.arange(draws) + 0.5) / draws * mass.sum()
    drawn = [random.permutation(count) < size for size in sizes[np.searchsorted(mass.cumsum(), spread)]]
    masks = np.vstack([np.eye(count, dtype=bool), drawn])
    weights = np.r_[np.full(count, 1 / (count * (count - 1))), np.full(draws, mass.sum() / (2 * draws))]
    return np.vstack([masks, ~masks]), np.r_[weights, weights]


def kernel_shap(deletions: Deletions, seed: int) -> Array:
    """Words × columns of effects, for a text of two words or more."""
    count = len(deletions.words)
    empty, whole = deletions.contributions(np.array([[False] * count, [True] * count], bool))
    even_share = (whole - empty) / count
    masks, weights = _coalitions(count, VARIANTS, seed)
    # Fitting departures from an even split, on centred masks, makes the effects add up exactly.
    kept = masks.sum(axis=1, keepdims=True)
    departures = deletions.contributions(masks) - empty - kept * even_share
    root = np.sqrt(weights)[:, None]
    solution = np.linalg.lstsq(root * (masks - kept / count), root * departures, rcond=1e-8)[0]
    return solution + even_share
