"""Training examples: texts, with a target and a weight for each task."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from humor.tasks import Array, Task, columns

UNPAIRED = -1


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    targets: Array  # rows × the tasks' columns: probabilities and ratings
    weights: Array  # rows × tasks; 0 where a row says nothing of a task
    joke_row: NDArray[np.int64]  # for a flat twin or a set-up, the row of its joke; else UNPAIRED
    is_contrast: NDArray[np.bool_]  # whether the row is contrast data

    @classmethod
    def unpaired(cls, texts: list[str], targets: Array, weights: Array) -> Self:
        return cls(texts, targets, weights, np.full(len(texts), UNPAIRED), np.zeros(len(texts), bool))

    @property
    def families(self) -> NDArray[np.int64]:
        """A number for each row, which a joke shares with its twin and its set-up."""
        return np.where(self.joke_row == UNPAIRED, np.arange(len(self.texts)), self.joke_row)

    def take(self, rows: NDArray[np.int64]) -> Self:
        """A twin whose joke is not taken becomes unpaired."""
        position = {row: index for index, row in enumerate(rows.tolist())}
        joke_row = np.array([position.get(row, UNPAIRED) for row in self.joke_row[rows].tolist()], np.int64)
        texts = [self.texts[row] for row in rows]
        return type(self)(texts, self.targets[rows], self.weights[rows], joke_row, self.is_contrast[rows])

    def with_twins(self, twins: Self, joke_rows: NDArray[np.int64]) -> Self:
        """These examples followed by `twins`, each paired with its joke among the former."""
        return replace(self + twins, joke_row=np.r_[self.joke_row, joke_rows].astype(np.int64))

    def parts(self, count: int, random: np.random.Generator) -> list[Self]:
        """A random division that keeps each family whole."""
        families = self.families
        chosen = np.array_split(random.permutation(np.unique(families)), count)
        return [self.take(np.flatnonzero(np.isin(families, part))) for part in chosen]

    def of(self, task: Task, tasks: Sequence[Task]) -> tuple[NDArray[np.int64], Array, Array]:
        """The rows that say something of one of `tasks`, with their targets and weights."""
        weights = self.weights[:, tasks.index(task)]
        rows = np.flatnonzero(weights)
        return rows, self.targets[rows, columns(tasks)[task]], weights[rows]

    def __add__(self, other: Self) -> Self:
        shifted = np.where(other.joke_row == UNPAIRED, UNPAIRED, other.joke_row + len(self.texts))
        return type(self)(
            self.texts + other.texts,
            np.concatenate([self.targets, other.targets]),
            np.concatenate([self.weights, other.weights]),
            np.concatenate([self.joke_row, shifted]),
            np.concatenate([self.is_contrast, other.is_contrast]),
        )
