"""Training examples: texts, with a target and a weight for each task."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from humor.tasks import Array, Task, columns


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    targets: Array  # rows × the tasks' columns: probabilities and ratings
    weights: Array  # rows × tasks; 0 where a row says nothing of a task

    def take(self, rows: NDArray[np.int64]) -> Self:
        return type(self)([self.texts[row] for row in rows], self.targets[rows], self.weights[rows])

    def of(self, task: Task, tasks: Sequence[Task]) -> tuple[NDArray[np.int64], Array, Array]:
        """The rows that say something of one of `tasks`, with their targets and weights."""
        weights = self.weights[:, tasks.index(task)]
        rows = np.flatnonzero(weights)
        return rows, self.targets[rows, columns(tasks)[task]], weights[rows]

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.texts + other.texts,
            np.concatenate([self.targets, other.targets]),
            np.concatenate([self.weights, other.weights]),
        )
