"""One training run: its recipe, rows, folds, devices and checkpoint folders."""

import hashlib
import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from accelerate import Accelerator
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold

from humor.errors import HumorError
from humor.tasks import Array
from humor.text import prepare
from train import model_data
from train.corpus import Corpus
from train.lessons import Lessons, averaged, from_labels, from_model
from train.recipe import EncoderSpec, MemberSpec, Recipe, Values

HELD_OUT = "held-out.npz"
# Values that change how a member is shipped or taught from, and not how its folds are fitted.
_AFTER_FITTING = {"role", "merge", "storage", "polish_epochs", "polish_rate", "polish_copies"}


def _values(spec: Values) -> dict[str, Any]:
    return spec.model_dump(mode="json", exclude_defaults=True, exclude=_AFTER_FITTING)


@dataclass
class Run:
    recipe: Recipe
    corpus: Corpus
    out: Path
    accelerator: Accelerator

    @cached_property
    def texts(self) -> list[str]:
        """The training tweets, prepared."""
        return [self.prepare(text) for text in self.corpus.train.texts]

    @cached_property
    def fold_of(self) -> NDArray[np.int64]:
        """The fold that holds each row out: the same for every member."""
        labels = self.corpus.train.labels
        splitter = StratifiedKFold(self.recipe.folds, shuffle=True, random_state=self.recipe.seed)
        folds = np.empty(len(labels), np.int64)
        for fold, (_, held_out) in enumerate(splitter.split(labels.joke, labels.joke)):
            folds[held_out] = fold
        return folds

    @cached_property
    def corpus_digest(self) -> str:
        digest = hashlib.sha256(json.dumps(self.texts).encode())
        for labels in vars(self.corpus.train.labels).values():
            digest.update(np.nan_to_num(labels, nan=-1).round(6).tobytes())
        return digest.hexdigest()

    def prepare(self, text: str) -> str:
        return prepare(text, self.recipe.preparation)

    def split(self, fold: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """A fold's training rows and its held-out rows."""
        return np.flatnonzero(self.fold_of != fold), np.flatnonzero(self.fold_of == fold)

    def lessons(self, spec: MemberSpec) -> Lessons:
        """What a member is to learn from each training tweet."""
        rows = self.corpus.train
        lessons = from_labels(self.texts, rows.labels, spec.tasks, spec.use_votes)
        if spec.model_labels and rows.model_data:
            return averaged(lessons, from_model(self.texts, rows.model_data.labels, spec.tasks), spec.tasks)
        return lessons

    def written_lessons(self, spec: MemberSpec, rows: NDArray[np.int64]) -> Lessons | None:
        """The model-written tweets styled on these rows, for a member that learns from them."""
        if not (spec.model_tweets and self.corpus.train.model_data):
            return None
        data = self.corpus.train.model_data.take(rows)
        return from_model([*map(self.prepare, data.tweets)], data.tweet_labels, spec.tasks)

    def held_out_outputs(self, name: str, folds: range) -> tuple[NDArray[np.int64], Array]:
        """The rows that these folds hold out, in order, and a member's raw outputs for them."""
        home = self.member_folder(name)
        parts = [np.load(home / f"fold-{fold}" / HELD_OUT) for fold in folds]
        rows, raw = (np.concatenate([part[key] for part in parts]) for key in ("rows", "raw"))
        if not np.array_equal(np.sort(rows), np.flatnonzero(np.isin(self.fold_of, folds))):
            raise HumorError(f"{home} does not predict each row exactly once. Delete it and run again.")
        return np.sort(rows), raw[np.argsort(rows)]

    def random(self, *purpose: str | int) -> np.random.Generator:
        """A generator that depends on the seed and the purpose, not on what ran before."""
        key = hashlib.sha256(repr(purpose).encode()).digest()
        return np.random.default_rng([self.recipe.seed, *key[:8]])

    def base_folder(self, name: str) -> Path:
        return self.claim(self.out / "bases" / name, self._base_values(name))

    def member_folder(self, name: str) -> Path:
        return self.claim(self.out / "members" / name, self._member_values(name))

    def _base_values(self, name: str) -> dict[str, Any]:
        spec = self.recipe.bases[name]
        if not spec.adapt_on_test_text:
            return _values(spec)
        digest = hashlib.sha256(json.dumps(self.corpus.test.texts).encode()).hexdigest()
        return _values(spec) | {"test corpus": digest}

    def _member_values(self, name: str) -> dict[str, Any]:
        spec = self.recipe.members[name]
        values = _values(spec)
        if spec.model_labels or spec.model_tweets:
            values["model data"] = model_data.digest()
        if isinstance(spec, EncoderSpec):
            teacher = spec.teacher and self._member_values(spec.teacher)
            return values | {"base": self._base_values(spec.base), "teacher": teacher}
        return values | {"features": [_values(self.recipe.features[f]) for f in spec.features]}

    def claim(self, folder: Path, values: dict[str, Any]) -> Path:
        """Tie a checkpoint folder to all that shapes its content, and refuse any other's."""
        recipe = self.recipe
        values = values | {
            "corpus": self.corpus_digest,
            "seed": recipe.seed,
            "folds": recipe.folds,
            "preparation": recipe.preparation,
        }
        stamp = folder / "made-from.json"
        if stamp.exists():
            found = json.loads(stamp.read_text(encoding="utf-8"))
            if changed := sorted(k for k in found | values if found.get(k) != values.get(k)):
                raise HumorError(
                    f"{folder} holds checkpoints of another recipe or corpus (changed: "
                    f"{', '.join(changed)}). Choose another --out, or delete that folder."
                )
        elif self.accelerator.is_main_process:
            folder.mkdir(parents=True, exist_ok=True)
            partial = stamp.with_suffix(".partial")
            partial.write_text(json.dumps(values, indent=1), encoding="utf-8")
            partial.replace(stamp)
        return folder

    def finish(self, folder: Path, write: Callable[[Path], object]) -> None:
        """Have one process fill `folder`, which appears whole or not at all."""
        self.accelerator.wait_for_everyone()
        if self.accelerator.is_main_process:
            partial = folder.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(parents=True)
            write(partial)
            partial.rename(folder)
            folder.with_suffix(".checkpoint").unlink(missing_ok=True)
        self.accelerator.wait_for_everyone()
