"""Fit an encoder member by running the stages of `train.encoders` in order."""

import hashlib
import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from humor.bundle.manifest import MemberEntry
from humor.members.encoder.member import Encoder
from humor.tasks import Array
from train.data.examples import Examples
from train.encoders.base import write_base
from train.encoders.distillation import transfer_set, with_teacher_labels
from train.encoders.domain_adaptation import adapt
from train.encoders.finetuning import finetune, plan_epochs
from train.encoders.merging import mean_weights
from train.encoders.spec import EncoderSpec
from train.encoders.task_model import TaskModel
from train.export.probes import fit_probes
from train.export.quantisation import write_network
from train.members.fitter import Fitter
from train.recipes.schema import BaseSpec
from train.seeding import generator
from train.stamps import stamp_values


class EncoderFitter(Fitter[EncoderSpec]):
    spec_type = EncoderSpec

    @property
    def base(self) -> BaseSpec:
        return self.recipe.bases[self.spec.base]

    @cached_property
    def teacher(self) -> Self:
        assert self.spec.teacher
        return type(self)(self.spec.teacher, self.recipe, self.data, self.store, self.trainer)

    @property
    def taught_folds(self) -> range:
        return self.spec.folds_with_teacher(self.recipe.folds)

    @property
    def folds(self) -> range:
        """A teacher is fitted only where it has a student."""
        if self.spec.role != "teacher":
            return super().folds
        taught = [
            spec.folds_with_teacher(self.recipe.folds)
            for spec in self.recipe.members.values()
            if isinstance(spec, EncoderSpec) and spec.teacher == self.name
        ]
        return max(taught, key=len, default=range(0))

    def _base_stamp(self) -> dict[str, Any]:
        values = stamp_values(self.base)
        if self.base.adapt_on_test_text:
            values["test corpus"] = hashlib.sha256(
                json.dumps(self.data.corpus.test.texts).encode()
            ).hexdigest()
        return values

    def stamp(self) -> dict[str, Any]:
        teacher = self.teacher.stamp() if self.spec.teacher else None
        return super().stamp() | {"base": self._base_stamp(), "teacher": teacher}

    def claim(self) -> None:
        super().claim()
        self.store.claim(self.store.base(self.spec.base), self._base_stamp())

    def open(self, source: Path) -> TaskModel:
        return TaskModel(source, self.spec, self.base.max_tokens, self.data.seed, self.trainer.accelerator)

    def open_fold(self, fold: int) -> TaskModel:
        return self.open(self.store.fold(self.name, fold))

    def fit_base(self) -> Path:
        """The folder that fine-tuning starts from, made if need be."""
        data, home = self.data, self.store.base(self.spec.base)
        pretrained, adapted = home / "pretrained", home / "adapted"
        if not pretrained.exists():
            self.store.write(pretrained, lambda folder: write_base(self.base, data.texts, data.seed, folder))
        if not self.base.adapt_epochs:
            return pretrained
        if not adapted.exists():
            texts = data.texts
            if self.base.adapt_on_test_text:
                texts = texts + [data.prepare(text) for text in data.corpus.test.texts]
            checkpoint = adapted.with_suffix(".checkpoint")
            save = adapt(self.spec.base, self.base, texts, pretrained, checkpoint, data.seed, self.trainer)
            self.store.write(adapted, save)
        return adapted

    def _transfer_set(self, folds: Sequence[int], copies: int) -> Examples:
        return transfer_set(self.spec, self.teacher.open_fold, folds, copies, self.data, self.store)

    def fit_fold(self, fold: int) -> None:
        spec, data, rows = self.spec, self.data, self.data.training_rows(fold)
        transfer = None
        if fold in self.taught_folds:
            self.teacher.fit(fold)
            transfer = self._transfer_set([fold], self.teacher.spec.transfer_copies or 1)
        extras = [transfer, data.written(spec, rows)]
        random = generator(data.seed, "restyling", self.name, fold)
        epochs = plan_epochs(data.labelled(spec).take(rows), extras, spec.epochs, spec, data.prepare, random)

        model = self.open(self.fit_base())
        if spec.pooling == "mean":
            model.start_at_base_rates(epochs[0])
        held_out = data.prepared(data.corpus.train.take(data.held_out_rows(fold)))
        title = f"{self.name}, fold {fold}"
        checkpoint = self.store.fold(self.name, fold).with_suffix(".checkpoint")
        scores = finetune(
            title, model, epochs, checkpoint, data.seed, self.trainer, held_out, spec.keep_best_epoch
        )
        raw = model.outputs(held_out.texts, "held-out rows")

        def write(folder: Path) -> Array:
            model.save(folder)
            (folder / "epochs.json").write_text(json.dumps(scores), encoding="utf-8")
            return raw

        self.save_fold(fold, write)

    @property
    def merged_folder(self) -> Path:
        spec = self.spec
        name = f"merged-{spec.polish_epochs}-{spec.polish_copies}-{round(spec.polish_rate * 1e9)}"
        return self.store.member(self.name) / name

    def merge(self) -> None:
        """Average the folds' weights, then polish the result on all rows."""
        if not self.spec.merge or self.merged_folder.exists():
            return
        model = self.open_fold(0)
        model.model.load_state_dict(mean_weights(self.fold_folders))
        if self.spec.polish_epochs:
            self._polish(model)
        self.store.write(self.merged_folder, model.save)

    def _polish(self, model: TaskModel) -> None:
        spec, data = self.spec, self.data
        labelled, transfer = data.labelled(spec), None
        if spec.teacher:
            rows, raw = self.store.out_of_fold(spec.teacher, self.taught_folds, data.fold_of)
            labelled = with_teacher_labels(labelled, rows, raw, spec)
            transfer = self._transfer_set(self.taught_folds, spec.polish_copies)
        written = data.written(spec, np.arange(len(data.texts)))
        extras = [transfer, *[written] * spec.polish_copies]
        random = generator(data.seed, "polishing", self.name)
        epochs = plan_epochs(labelled, extras, spec.polish_epochs, spec, data.prepare, random)
        title, checkpoint = f"{self.name}, polishing", self.merged_folder.with_suffix(".checkpoint")
        finetune(
            title,
            model,
            epochs,
            checkpoint,
            data.seed,
            self.trainer,
            None,
            rate_scale=spec.polish_rate / spec.rate,
        )

    def export(self, entry: MemberEntry, folder: Path) -> None:
        sources = [self.merged_folder] if self.spec.merge else self.fold_folders
        for fold, source in enumerate(sources):
            write_network(source, entry, folder / f"fold-{fold}")
        fit_probes(Encoder(folder, entry, str(self.trainer.accelerator.device)), self.data)
