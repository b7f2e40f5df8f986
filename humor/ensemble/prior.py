"""Move joke probabilities to another share of jokes, by Bayes' rule."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from humor.ensemble.blend import MemberOutput, blend
from humor.tasks import Array

_TINY = 1e-12


def shifted(probability: Array, odds_ratio: float) -> Array:
    return odds_ratio * probability / (odds_ratio * probability + 1 - probability)


def with_odds_ratio(outputs: Sequence[MemberOutput], odds_ratio: float) -> list[MemberOutput]:
    """Every member moves the same part of its way to 0 or to 1, so that their sum is the shifted blend.

    Shifting each member's own odds would add up too, but would change the order of the texts.
    """
    old = blend(outputs)["joke"]
    new = shifted(old, odds_ratio)
    kept, left = new / np.maximum(old, _TINY), (1 - new) / np.maximum(1 - old, _TINY)

    def moved(output: MemberOutput) -> MemberOutput:
        if output.task not in ("joke", "expected_funniness"):
            return output
        rises = output.task == "joke" and odds_ratio > 1
        folds = 1 - left * (1 - output.folds) if rises else kept * output.folds
        return replace(output, folds=folds, value=folds.mean(axis=0))

    return [*map(moved, outputs)]
