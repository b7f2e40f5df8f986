"""Each word's Shapley value, estimated by weighted regression on deletions (KernelSHAP).

Deleting one word at a time shows nothing when the model is very sure, since the other words
suffice. A Shapley value averages a word's effect over contexts of every size.
"""

from itertools import product

import numpy as np
from scipy.special import comb

from humor.explain.deletion import Deletions, Masks
from humor.tasks import Array

METHOD = "sampled-shapley"
VARIANTS = 320


def _coalitions(count: int, budget: int) -> tuple[Masks, Array]:
    """Which words to keep in each variant, and the variant's weight under the Shapley kernel."""
    if 2**count - 2 <= budget:
        masks = np.array([*product((False, True), repeat=count)])[1:-1]
        kept = masks.sum(axis=1)
        return masks, 1 / (comb(count, kept) * kept * (count - kept))
    # Every word alone is taken; larger sets are drawn. Each comes with its complement, which
    # cancels much of the sampling noise. The fixed seed gives a text the same explanation each time.
    random = np.random.default_rng(0)
    sizes = np.arange(2, count - 1)
    mass = 1 / (sizes * (count - sizes))
    draws = max(budget // 2 - count, count)
    spread = (np.arange(draws) + 0.5) / draws * mass.sum()
    drawn = [random.permutation(count) < size for size in sizes[np.searchsorted(mass.cumsum(), spread)]]
    masks = np.vstack([np.eye(count, dtype=bool), drawn])
    weights = np.r_[np.full(count, 1 / (count * (count - 1))), np.full(draws, mass.sum() / (2 * draws))]
    return np.vstack([masks, ~masks]), np.r_[weights, weights]


def shapley(deletions: Deletions, budget: int = VARIANTS) -> tuple[Array, Array]:
    """The contributions for the empty text, and words × columns of effects that lead on to the whole's."""
    count = len(deletions.words)
    empty, whole = deletions.contributions(np.array([[False] * count, [True] * count], bool))
    even_share = (whole - empty) / max(count, 1)
    if count < 2:
        return empty, np.tile(even_share, (count, 1))
    masks, weights = _coalitions(count, budget)
    # Fitting departures from an even split, on centred masks, makes the effects add up exactly.
    kept = masks.sum(axis=1, keepdims=True)
    departures = deletions.contributions(masks) - empty - kept * even_share
    root = np.sqrt(weights)[:, None]
    solution = np.linalg.lstsq(root * (masks - kept / count), root * departures, rcond=1e-8)[0]
    return empty, solution + even_share
