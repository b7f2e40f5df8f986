"""Randomness that a resumed run repeats."""

import hashlib

import numpy as np


def generator(seed: int, *purpose: str | int) -> np.random.Generator:
    """It depends on the seed and the purpose, not on what ran before."""
    key = hashlib.sha256(repr(purpose).encode()).digest()
    return np.random.default_rng([seed, *key[:8]])
