"""Each word's effect: what it adds when the text is rebuilt word by word, averaged over several orders.

Deleting one word at a time shows nothing when the model is very sure, since the other words suffice.
The average over all orders is the Shapley value, which a short text gets exactly. For a longer one,
random orders give effects that change with the seed, so the orders follow the text's clauses.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.special import comb

from humor.explain.deletion import Deletions, Masks
from humor.tasks import Array

METHOD = "clause-shapley"
VARIANTS = 320
FEWEST_STARTS = 2
_CLAUSE_ENDS = {*".,:;!?…", "\n", "\r", "\r\n"}


@dataclass(frozen=True)
class Attribution:
    baseline: Array  # each column's value for no words
    estimates: Array  # estimates × words × columns; each leads from the baseline to the whole text's values

    @property
    def effects(self) -> Array:
        return self.estimates.mean(axis=0)


def standard_error(estimates: Array) -> Array:
    """Of the mean along the first axis. A single estimate is an exact one."""
    if len(estimates) == 1:
        return np.zeros_like(estimates[0])
    return estimates.std(axis=0, ddof=1) / np.sqrt(len(estimates))


def _exact(deletions: Deletions) -> Attribution:
    count = len(deletions.words)
    masks = np.array([*product((False, True), repeat=count)], bool)
    values = deletions.contributions(masks)
    effects = np.zeros((count, values.shape[1]))
    for word in range(count):
        kept = masks[:, word]
        weights = 1 / (count * comb(count - 1, masks[~kept].sum(axis=1)))
        effects[word] = weights @ (values[kept] - values[~kept])
    return Attribution(values[0], effects[None])


def clause_starts(words: Sequence[str]) -> list[int]:
    """Of every clause but the first."""
    return [
        index
        for index in range(1, len(words))
        if words[index - 1] in _CLAUSE_ENDS and words[index] not in _CLAUSE_ENDS
    ]


def starting_words(words: Sequence[str], count: int) -> list[int]:
    """`count` evenly spread places, each moved to the start of a clause if one is near."""
    clauses = clause_starts(words)
    spacing, starts = len(words) / count, [0]
    for place in spacing * np.arange(1, count):
        near = [clause for clause in clauses if abs(clause - place) < spacing / 2]
        starts.append(min(near, key=lambda clause: abs(clause - place), default=round(place)))
    return sorted(set(starts))


def _growing(order: NDArray[np.int64]) -> Masks:
    """The text with no words, then with one more at a time, in this order."""
    return np.argsort(order) < np.arange(len(order) + 1)[:, None]


def gains(deletions: Deletions, order: NDArray[np.int64]) -> Array:
    """Words × columns: what each word adds when the words are added in this order."""
    return np.diff(deletions.contributions(_growing(order)), axis=0)[np.argsort(order)]


def _starts(deletions: Deletions, budget: int) -> list[int]:
    words = [deletions.text[start:end] for start, end in deletions.words]
    return starting_words(words, min(len(words), max(FEWEST_STARTS, budget // (2 * len(words)))))


def _from_starts(deletions: Deletions, starts: list[int]) -> Attribution:
    orders = [np.roll(np.arange(len(deletions.words)), -start) for start in starts]
    # Scored together, the variants fill the encoder's batches of one length.
    values = deletions.contributions(
        np.vstack([_growing(way) for each in orders for way in (each, each[::-1])])
    )
    # With its reverse, an order shares out fairly whatever two words do together.
    estimates = [(gains(deletions, order) + gains(deletions, order[::-1])) / 2 for order in orders]
    return Attribution(values[0], np.array(estimates))


def attribute(deletions: Deletions, budget: int = VARIANTS) -> Attribution:
    """`budget` is about how many variants of the text the ensemble has to score."""
    if 2 ** len(deletions.words) <= budget:
        return _exact(deletions)
    return _from_starts(deletions, _starts(deletions, budget))


def attribute_roughly(deletions: Deletions, budget: int) -> Attribution:
    """From two of the starts that `attribute` takes, so that none of the work is lost."""
    starts = _starts(deletions, budget)
    return _from_starts(deletions, sorted({starts[0], starts[len(starts) // 2]}))
