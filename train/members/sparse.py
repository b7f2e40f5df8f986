"""What NB-SVM and LightGBM share: TF-IDF vocabularies, and each fold's matrices."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from pydantic import Field
from scipy.sparse import csr_matrix, vstack

from humor.bundle.manifest import Name
from humor.members.features import Features, TextBatch
from humor.tasks import Array
from train.data.examples import Examples
from train.data.restyling import restyle
from train.members.fitter import Fitter
from train.recipes.schema import MemberSpec, Recipe
from train.seeding import generator
from train.stamps import stamp_values


class SparseSpec(MemberSpec):
    features: list[Name] = Field(min_length=1)

    def check(self, name: str, recipe: Recipe) -> None:
        if unknown := set(self.features) - set(recipe.features):
            raise ValueError(f"{name} names the unknown features {sorted(unknown)}")

    def entry_fields(self, recipe: Recipe) -> dict[str, Any]:
        return {"features": self.features}


Spec = TypeVar("Spec", bound=SparseSpec)


@dataclass(frozen=True)
class FoldData:
    train: csr_matrix
    examples: Examples
    held_out: csr_matrix


class SparseFitter(Fitter[Spec]):
    """The matrices are computed when the first unfinished fold needs them."""

    @abstractmethod
    def fit_model(self, data: FoldData, folder: Path) -> Array:
        """Write one fold's model, and return its raw outputs for the held-out rows."""

    def stamp(self) -> dict[str, Any]:
        features = [stamp_values(self.recipe.features[name]) for name in self.spec.features]
        return super().stamp() | {"features": features}

    def fit_fold(self, fold: int) -> None:
        self.save_fold(fold, lambda folder: self.fit_model(self._fold_data(fold), folder))

    @property
    def _features(self) -> dict[str, Features]:
        return {name: self.data.features(self.recipe.features[name]) for name in self.spec.features}

    def check(self) -> object:
        """A vocabulary may turn out empty."""
        return self._features

    def _matrix(self, texts: list[str]) -> csr_matrix:
        return TextBatch(texts, self._features).matrix(self.spec.features)

    @cached_property
    def _matrix_and_rows(self) -> tuple[csr_matrix, np.ndarray]:
        data = self.data
        random = generator(data.seed, "restyling")
        copied = np.flatnonzero(random.random(len(data.texts)) < self.spec.restyled)
        copies = [data.prepare(restyle(data.texts[row], random)) for row in copied]
        parts = [self._matrix(texts) for texts in (data.texts, copies) if texts]
        return vstack(parts, format="csr"), np.r_[np.arange(len(data.texts)), copied]

    def _fold_data(self, fold: int) -> FoldData:
        """A restyled copy or a written tweet trains only in the folds that its original trains in."""
        data, (matrix, rows) = self.data, self._matrix_and_rows
        training = np.flatnonzero(data.fold_of[rows] != fold)
        train, examples = matrix[training], data.labelled(self.spec).take(rows[training])
        if (written := data.written(self.spec, data.training_rows(fold))) and written.texts:
            train, examples = vstack([train, self._matrix(written.texts)], format="csr"), examples + written
        return FoldData(train, examples, matrix[data.held_out_rows(fold)])
