"""What a kind of member must offer to be trained and exported."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar, cast

import numpy as np

from humor.bundle.manifest import MemberEntry
from humor.errors import HumorError
from humor.tasks import Array
from train.data import model_made
from train.data.dataset import Dataset
from train.encoders.loop import Trainer
from train.recipes.schema import MemberSpec, Recipe
from train.stamps import stamp_values
from train.store import HELD_OUT, Store

Spec = TypeVar("Spec", bound=MemberSpec)


class Fitter(ABC, Generic[Spec]):
    """Fits one member of a recipe. A kind sets `spec_type` and writes `fit_fold` and `export`."""

    spec_type: ClassVar[type[MemberSpec]] = MemberSpec

    def __init__(self, name: str, recipe: Recipe, data: Dataset, store: Store, trainer: Trainer) -> None:
        self.name, self.spec = name, cast(Spec, recipe.members[name])
        self.recipe, self.data, self.store, self.trainer = recipe, data, store, trainer

    @abstractmethod
    def fit_fold(self, fold: int) -> None:
        """Fit on the fold's training rows, and end with `save_fold`."""

    @abstractmethod
    def export(self, entry: MemberEntry, folder: Path) -> None:
        """Fill `folder` with what the kind's scoring class reads."""

    @property
    def folds(self) -> range:
        """The folds that the recipe needs of this member."""
        return range(0 if self.spec.role == "teacher" else self.recipe.folds)

    @property
    def fold_folders(self) -> list[Path]:
        return [self.store.fold(self.name, fold) for fold in self.folds]

    def stamp(self) -> dict[str, Any]:
        """Every value that shapes the folds."""
        values = stamp_values(self.spec)
        if self.spec.model_labels or self.spec.model_tweets:
            values["model data"] = model_made.digest()
        return values

    def claim(self) -> None:
        self.store.claim(self.store.member(self.name), self.stamp())

    def fit_base(self) -> object:
        """Do the work that all folds share, if the kind has any."""
        return None

    def merge(self) -> object:
        """Do the training that follows the folds, if the kind has any."""
        return None

    def fit(self, only_fold: int | None = None) -> None:
        """Fit the folds that are not finished yet."""
        for fold in self.folds:
            if only_fold in (None, fold) and not self.store.fold(self.name, fold).exists():
                self.fit_fold(fold)

    def save_fold(self, fold: int, write: Callable[[Path], Array]) -> None:
        """`write` fills the fold's folder and returns the held-out rows' raw outputs. One process runs it."""

        def fill(folder: Path) -> None:
            raw = write(folder)
            if not np.isfinite(raw).all():
                raise HumorError(f"{self.name}, fold {fold}: some held-out outputs are not finite.")
            np.savez(folder / HELD_OUT, rows=self.data.held_out_rows(fold), raw=raw)

        self.store.write(self.store.fold(self.name, fold), fill)
        self.trainer.log.record("fold", f"{self.name}, fold {fold}: done", member=self.name, fold=fold)
