"""Pairs of words whose joint effect on the joke probability is not the sum of their own."""

from itertools import combinations, product

import numpy as np

from humor.explain.deletion import Deletions
from humor.tasks import Array

STRONGEST = 6
SHOWN = 5


def interactions(deletions: Deletions, effects: Array) -> list[tuple[int, int, float]]:
    """(first word, second word, both − first alone − second alone + neither), strongest first.

    That difference is averaged over every way of deleting the other strong words, so that a very
    sure prediction does not hide it. The rest of the text stays.
    """
    strong = np.sort(np.argsort(-np.abs(effects), kind="stable")[:STRONGEST])
    if len(strong) < 2:
        return []
    design = np.array([*product((False, True), repeat=len(strong))])
    masks = np.ones((len(design), len(effects)), bool)
    masks[:, strong] = design
    probability, signs = deletions.joke_probability(masks), 2.0 * design - 1
    found = [
        (int(strong[a]), int(strong[b]), float(4 * (signs[:, a] * signs[:, b] * probability).mean()))
        for a, b in combinations(range(len(strong)), 2)
    ]
    return sorted(found, key=lambda pair: -abs(pair[2]))[:SHOWN]
