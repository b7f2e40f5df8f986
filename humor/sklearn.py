"""The model as a scikit-learn classifier. It needs scikit-learn, which the package does not install."""

import os
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

import humor
from humor.evaluation.labels import check_labels
from humor.model import Model
from humor.tasks import Array
from humor.text import check_each


def _texts(table: Any) -> Any:
    """A ColumnTransformer hands over a table of one column."""
    return np.asarray(table, object)[:, 0] if getattr(table, "shape", ())[1:] == (1,) else table


class HumorClassifier(ClassifierMixin, BaseEstimator):
    """`fit` adapts the bundle that `model` names to the labels. The result is `model_`."""

    def __init__(
        self, model: str | os.PathLike[str] | Model | None = None, threshold: float | None = None
    ) -> None:
        self.model = model
        self.threshold = threshold

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        start = self.model if isinstance(self.model, Model) else humor.load(self.model)
        self.model_ = start.adapt(_texts(X), y).assuming(threshold=self.threshold)
        self.classes_ = np.unique(y)
        if len(self.classes_) != 2:
            raise humor.HumorError(
                "Write the label for a joke in one way, and that for a non-joke in one way."
            )
        self._joke_column = int(check_labels(self.classes_, 2).argmax())
        return self

    def _joke_probability(self, X: Any) -> Array:
        check_is_fitted(self)
        return np.array([each.joke_probability for each in self.model_.predict(check_each(_texts(X)))])

    def predict_proba(self, X: Any) -> Array:
        probability = self._joke_probability(X)
        return np.column_stack(
            [1 - probability, probability] if self._joke_column else [probability, 1 - probability]
        )

    def predict(self, X: Any) -> NDArray:
        is_joke = self._joke_probability(X) >= self.model_.manifest.threshold
        return self.classes_[np.where(is_joke, self._joke_column, 1 - self._joke_column)]
