"""Walk the trees of several LightGBM models at once.

The library takes over a second to import, and a call to it costs more than a tweet's trees do.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from humor.tasks import Array

_ROWS = 64  # walked together
_LESS_OR_EQUAL = 2  # the decision type of a numerical split with no missing values


def _field(text: str, name: str) -> Array:
    """Of all the trees, one after another."""
    return np.array(" ".join(re.findall(rf"\n{name}=(.*)", text)).split(), float)


class Forests:
    """Splits are numbered from 0, and leaves from -1 down, through all the trees."""

    def __init__(self, models: Sequence[str]) -> None:
        """From LightGBM's text format."""
        text = "\n".join(models)
        leaves = _field(text, "num_leaves").astype(int)
        splits = leaves - 1
        first_leaf, first_split = np.cumsum(leaves) - leaves, np.cumsum(splits) - splits
        if (_field(text, "decision_type").astype(int) | _LESS_OR_EQUAL != _LESS_OR_EQUAL).any():
            raise ValueError("a tree has a split that is not numerical")

        def renumbered(side: str) -> NDArray[np.int64]:
            children = _field(text, side).astype(int)
            return children + np.where(children < 0, -first_leaf.repeat(splits), first_split.repeat(splits))

        self._children = np.column_stack([renumbered("left_child"), renumbered("right_child")]).ravel()
        self._used, self._feature = np.unique(_field(text, "split_feature").astype(int), return_inverse=True)
        self._threshold, self._leaf_value = _field(text, "threshold"), _field(text, "leaf_value")
        self._roots = np.where(splits > 0, first_split, -1 - first_leaf)
        self._first_trees = np.cumsum([0, *(model.count("\nTree=") for model in models[:-1])])

    def _walk(self, features: Array) -> Array:
        rows, width = features.shape
        nodes, values = np.tile(self._roots, rows), features.ravel()
        walking = np.flatnonzero(nodes >= 0)
        at, offsets = nodes[walking], walking // len(self._roots) * width
        while len(walking):
            goes_right = values[offsets + self._feature[at]] > self._threshold[at]
            nodes[walking] = at = self._children[2 * at + goes_right]
            going_on = np.flatnonzero(at >= 0)
            walking, at, offsets = walking[going_on], at[going_on], offsets[going_on]
        return np.add.reduceat(self._leaf_value[-1 - nodes].reshape(rows, -1), self._first_trees, axis=1)

    def raw(self, matrix: csr_matrix) -> Array:
        """Texts × models: the sum of each one's leaves."""
        if matrix.shape[0] > _ROWS:
            return np.concatenate(
                [self.raw(matrix[start : start + _ROWS]) for start in range(0, matrix.shape[0], _ROWS)]
            )
        return self._walk(matrix.toarray()[:, self._used])
