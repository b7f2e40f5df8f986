"""Labelled rows, and their division into those to train and to test on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from humor.evaluation.labels import Labels
from train.data.model_made import ModelData

FEWEST = 20  # jokes, and non-jokes


@dataclass(frozen=True)
class Rows:
    texts: list[str]
    labels: Labels
    model_data: ModelData | None = None  # only HAHA's training rows have any
    later: NDArray[np.bool_] | None = None  # which of those were collected last

    def take(self, rows: NDArray) -> "Rows":
        model_data = self.model_data and self.model_data.take(rows)
        later = None if self.later is None else self.later[rows]
        return Rows([self.texts[row] for row in rows], self.labels.take(rows), model_data, later)

    def later_rebalanced(self) -> NDArray[np.int64] | None:
        """The later rows, some repeated so that jokes have the share they have in all rows.

        The earlier rows' non-jokes are easier to tell from jokes, so a blend that is calibrated on
        them is too sure of new tweets. None if there are too few later rows to calibrate on.
        """
        if self.later is None:
            return None
        kinds = [self.labels.joke == label for label in (0, 1)]
        groups = [np.flatnonzero(self.later & kind) for kind in kinds]
        if min(map(len, groups)) < FEWEST:
            return None
        size = max(len(group) / kind.sum() for group, kind in zip(groups, kinds, strict=True))
        return np.concatenate(
            [np.resize(group, round(size * kind.sum())) for group, kind in zip(groups, kinds, strict=True)]
        )

    def sample(self, size: int, seed: int) -> "Rows":
        return self.take(np.sort(np.random.default_rng(seed).permutation(len(self.texts))[:size]))


@dataclass(frozen=True)
class Corpus:
    name: str
    train: Rows
    test: Rows
    whole_haha: bool = False

    def sample(self, size: int, seed: int) -> "Corpus":
        return Corpus(self.name, self.train.sample(size, seed), self.test.sample(size, seed))
