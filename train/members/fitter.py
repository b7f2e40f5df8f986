"""What a kind of member must offer to be trained and exported."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from humor.bundle.manifest import MemberEntry
from humor.errors import HumorError
from humor.tasks import Array
from train.blend import uncalibrated_entry
from train.data import contrast, model_made
from train.data.dataset import Dataset
from train.encoders.loop import Trainer
from train.recipes.schema import MemberSpec, Recipe
from train.stamps import digest, stamp_values
from train.store import EXPORTED, HELD_OUT, Store, write_whole

Spec = TypeVar("Spec", bound=MemberSpec)
_OF_FOLDS = "-of-folds-"


class Fitter(ABC, Generic[Spec]):
    """Fits one member of a recipe. A kind sets `spec_type` and writes `fit_fold` and `export`."""

    spec_type: ClassVar[type[MemberSpec]] = MemberSpec

    def __init__(self, name: str, recipe: Recipe, data: Dataset, store: Store, trainer: Trainer) -> None:
        self.name, self.spec = name, cast(Spec, recipe.members[name])
        self.recipe, self.data, self.store, self.trainer = recipe, data, store, trainer
        self.chosen_folds = list(range(recipe.folds))  # those that the command is about

    @abstractmethod
    def fit_fold(self, fold: int) -> None:
        """Fit on the fold's training rows, and end with `save_fold`."""

    @abstractmethod
    def export(self, folder: Path) -> None:
        """Fill `folder` with what the kind's scoring class reads."""

    @property
    def folds(self) -> list[int]:
        """The folds that the command needs of this member."""
        return [] if self.spec.role == "teacher" else self.chosen_folds

    @property
    def lacks_folds(self) -> bool:
        """Whether the command is about fewer folds than the recipe has."""
        return len(self.chosen_folds) < self.recipe.folds

    @property
    def _of_some_folds(self) -> str:
        """Ends the name of a folder that is made from fewer folds than the recipe's."""
        if not self.lacks_folds:
            return ""
        return _OF_FOLDS + "-".join(map(str, self.chosen_folds))

    @property
    def fold_folders(self) -> list[Path]:
        return [self.store.fold(self.name, fold) for fold in self.folds]

    @property
    def entry(self) -> MemberEntry:
        return uncalibrated_entry(self.recipe, self.name, len(self.folds))

    def stamp(self) -> dict[str, Any]:
        """Every value that shapes the folds."""
        values = stamp_values(self.spec)
        if self.spec.model_labels or self.spec.model_tweets:
            values["model data"] = model_made.digest()
        if self.spec.contrast and self.data.corpus.share_of_haha:
            values["contrast data"] = contrast.checksums(self.spec.contrast)
        return values

    def claim(self) -> None:
        self.store.claim(self.store.member(self.name), self.stamp())

    def check(self) -> object:
        """Raise a HumorError for whatever training or export would refuse later."""
        return None

    def warnings(self) -> list[str]:
        """What the user should know before training starts."""
        return []

    def steps(self, with_final: bool = True) -> dict[Path, int]:
        """Roughly how many optimiser steps each folder takes to make, for the estimate of the time left."""
        return {}

    def base_models(self) -> dict[str, str]:
        """The pretrained models that the member derives from, with their revisions."""
        return {}

    def count_written(self) -> int:
        """How many model-written texts the member learns from."""
        return self.data.count_written(self.spec)

    def fit_base(self) -> object:
        """Do the work that all folds share, if the kind has any."""
        return None

    def fit_final(self) -> object:
        """Train the model that is exported in place of the folds, if there is one."""
        return None

    def is_finished(self, fold: int) -> bool:
        return self.store.fold(self.name, fold).exists()

    def fit(self, fold: int, wait: bool = True) -> None:
        """Fit a fold, unless it is finished. If another process has taken it, `wait` or move on."""

        def make() -> None:
            self.discard_exports(fold)
            self.fit_fold(fold)

        self.store.once(self.store.fold(self.name, fold), make, wait)

    def save_fold(self, fold: int, write: Callable[[Path], Array]) -> None:
        """`write` fills the fold's folder and returns the held-out rows' raw outputs."""

        def fill(folder: Path) -> None:
            raw = write(folder)
            if not np.isfinite(raw).all():
                raise HumorError(f"{self.name}, fold {fold}: some held-out outputs are not finite.")
            np.savez(folder / HELD_OUT, rows=self.data.held_out_rows(fold), raw=raw)

        self.store.write(self.store.fold(self.name, fold), fill)
        self.trainer.log.record("fold", f"{self.name}, fold {fold}: done", member=self.name, fold=fold)

    def out_of_fold(self) -> tuple[NDArray[np.int64], Array]:
        return self.store.out_of_fold(self.name, self.folds, self.data.fold_of)

    def discard_exports(self, fold: int | None = None) -> None:
        """Before a model of the member is trained, which outdates them. A fold spares those that lack it."""
        for folder in self.store.member(self.name).glob(f"{EXPORTED}*"):
            _, has_some, folds = folder.stem.partition(_OF_FOLDS)
            if fold is None or not has_some or str(fold) in folds.split("-"):
                shutil.rmtree(folder, ignore_errors=True)

    def exported(self) -> Path:
        """The member's files as a bundle holds them. They are kept, so that an export resumes."""
        name = f"{EXPORTED}{digest(self.spec.model_dump_json())}{self._of_some_folds}"
        folder = self.store.member(self.name) / name
        if not folder.exists():
            write_whole(folder, self.export)
        return folder
