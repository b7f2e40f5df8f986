"""A run's folders, and the stamps that tie each to the values that made it."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from accelerate import Accelerator
from numpy.typing import NDArray

from humor.errors import HumorError
from humor.tasks import Array
from train.stamps import STAMP, differences

HELD_OUT = "held-out.npz"


def write_whole(folder: Path, fill: Callable[[Path], object]) -> None:
    """`folder` appears whole or not at all."""
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    fill(partial)
    partial.rename(folder)


@dataclass(frozen=True)
class Store:
    out: Path
    shared: dict[str, Any]  # the values that shape every folder, such as the corpus and the seed
    accelerator: Accelerator

    def base(self, name: str) -> Path:
        return self.out / "bases" / name

    def member(self, name: str) -> Path:
        return self.out / "members" / name

    def fold(self, name: str, fold: int) -> Path:
        return self.member(name) / f"fold-{fold}"

    def claim(self, folder: Path, values: dict[str, Any]) -> None:
        """Tie a checkpoint folder to all that shapes its content, and refuse any other's."""
        values, stamp = values | self.shared, folder / STAMP
        if stamp.exists():
            found = json.loads(stamp.read_text(encoding="utf-8"))
            if changed := differences(found, values):
                raise HumorError(
                    f"{folder} holds checkpoints of another recipe or corpus (changed: "
                    f"{', '.join(changed)}). Choose another --out, or delete that folder."
                )
        elif self.accelerator.is_main_process:
            folder.mkdir(parents=True, exist_ok=True)
            partial = stamp.with_suffix(".partial")
            partial.write_text(json.dumps(values, indent=1), encoding="utf-8")
            partial.replace(stamp)

    def write(self, folder: Path, fill: Callable[[Path], object]) -> None:
        """All processes call this, and one of them fills `folder`."""
        self.accelerator.wait_for_everyone()
        if self.accelerator.is_main_process:
            write_whole(folder, fill)
            shutil.rmtree(folder.with_suffix(".checkpoint"), ignore_errors=True)
        self.accelerator.wait_for_everyone()

    def out_of_fold(self, name: str, folds: range, fold_of: NDArray[np.int64]) -> tuple[NDArray, Array]:
        """The rows that these folds hold out, in order, and a member's raw outputs for them."""
        parts = [np.load(self.fold(name, fold) / HELD_OUT) for fold in folds]
        rows, raw = (np.concatenate([part[key] for part in parts]) for key in ("rows", "raw"))
        if not np.array_equal(np.sort(rows), np.flatnonzero(np.isin(fold_of, folds))):
            raise HumorError(
                f"{self.member(name)} does not predict each row exactly once. Delete it and run again."
            )
        return np.sort(rows), raw[np.argsort(rows)]
