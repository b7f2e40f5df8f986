"""What NB-SVM and LightGBM share: TF-IDF vocabularies, and each fold's matrices."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from pydantic import Field
from scipy.sparse import csr_matrix, vstack

from humor.bundle.manifest import Name
from humor.members.features import Features, TextBatch
from humor.tasks import Array
from train.data.examples import Examples
from train.data.restyling import vary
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
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._row_of: dict[str, int] = {}
        self._known: list[csr_matrix] = []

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
        """Most texts train in several folds, and are turned into features once."""
        if new := [text for text in dict.fromkeys(texts) if text not in self._row_of]:
            self._row_of |= {text: row for row, text in enumerate(new, len(self._row_of))}
            self._known.append(TextBatch(new, self._features).matrix(self.spec.features))
        return vstack(self._known, format="csr")[[self._row_of[text] for text in texts]]

    def _varied_copies(self, examples: Examples) -> Examples:
        """Seeded by each text, so that it gets the same copy in every fold."""
        spec, copies = self.spec, {}
        for row, text in enumerate(examples.texts):
            varied = vary(text, spec.restyled, spec.retyped, generator(self.data.seed, "restyling", text))
            if varied != text and (prepared := self.data.prepare(varied)) != text:
                copies[row] = prepared
        return replace(examples.take(np.array(list(copies), np.int64)), texts=list(copies.values()))

    def _fold_data(self, fold: int) -> FoldData:
        """A copy, an edit or a written tweet trains only in the folds that its original trains in."""
        data, spec, rows = self.data, self.spec, self.data.training_rows(fold)
        examples = data.with_edits(data.labelled(spec), spec, rows)
        for extra in filter(None, [data.model_tweets(spec, rows), data.contrast(spec)]):
            examples += extra
        if spec.restyled or spec.retyped:
            examples += self._varied_copies(examples)
        held_out = [data.texts[row] for row in data.held_out_rows(fold)]
        return FoldData(self._matrix(examples.texts), examples, self._matrix(held_out))
