"""Fit an encoder member by running the stages of `train.encoders` in order."""

import hashlib
import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from humor.console import notify
from humor.members.encoder.member import Encoder
from humor.tasks import Array
from train.data.examples import Examples
from train.encoders.base import check_base, read_revision, write_base
from train.encoders.distillation import transfer_set, with_teacher_labels
from train.encoders.domain_adaptation import adapt
from train.encoders.finetuning import finetune, plan_epochs
from train.encoders.merging import mean_weights
from train.encoders.spec import EncoderSpec
from train.encoders.task_model import TaskModel
from train.export.probes import fit_probes
from train.export.quantisation import check_int8, write_network
from train.members.fitter import Fitter
from train.recipes.schema import BaseSpec
from train.seeding import generator
from train.stamps import stamp_values

_NEED_FOLDS = {"merge", "polish_epochs", "polish_rate", "keep_best_epoch"}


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
        if not self.spec.cross_validate:
            return range(0)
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

    def _pretrained(self) -> Path:
        data, folder = self.data, self.store.base(self.spec.base) / "pretrained"
        if not folder.exists():
            self.store.write(folder, lambda partial: write_base(self.base, data.texts, data.seed, partial))
        return folder

    def check(self) -> None:
        if not self.spec.cross_validate and (unused := sorted(_NEED_FOLDS & self.spec.model_fields_set)):
            notify(
                f"{self.name} ignores {', '.join(unused)} without members.{self.name}.cross_validate=true."
            )
        check_base(self.base, self.spec.base, self._pretrained())
        if self.spec.storage == "int8" and self.spec.role != "teacher":
            check_int8(self._pretrained())
        if self.spec.teacher:
            self.teacher.check()

    def base_models(self) -> dict[str, str]:
        return {self.base.model: read_revision(self._pretrained())}

    def steps(self, only_fold: int | None) -> dict[Path, int]:
        spec, data, every_row = self.spec, self.data, np.arange(len(self.data.texts))
        texts = len(every_row) + (len(data.corpus.test.texts) if self.base.adapt_on_test_text else 0)
        steps = {
            self.store.base(spec.base) / "adapted": self.base.adapt_epochs * texts // self.base.adapt_batch
        }
        an_epoch = len(data.with_edits(data.labelled(spec), spec, every_row).texts)
        extras = [data.model_tweets(spec, every_row), *self._contrast_passes]
        once = sum(len(extra.texts) for extra in extras if extra)
        for fold in self.folds:
            if only_fold in (None, fold):
                rows = spec.epochs * an_epoch * (data.folds - 1) // data.folds + once
                steps[self.store.fold(self.name, fold)] = rows // spec.batch
        epochs = spec.polish_epochs if spec.cross_validate else spec.epochs
        if only_fold is None and self.final_folder and epochs:
            steps[self.final_folder] = (epochs * an_epoch + once) // spec.batch
        return steps

    def fit_base(self) -> Path:
        """The folder that fine-tuning starts from, made if need be."""
        data, pretrained = self.data, self._pretrained()
        adapted = pretrained.with_name("adapted")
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

    @cached_property
    def _contrast_passes(self) -> list[Examples | None]:
        return [self.data.contrast(self.spec)] * self.spec.contrast.passes if self.spec.contrast else []

    def _start(self, examples: Examples) -> TaskModel:
        model = self.open(self.fit_base())
        if self.spec.pooling == "mean":
            model.start_at_base_rates(examples)
        return model

    def _transfer_set(self, folds: Sequence[int], copies: int) -> Examples:
        return transfer_set(self.spec, self.teacher.open_fold, folds, copies, self.data, self.store)

    def fit_fold(self, fold: int) -> None:
        spec, data, rows = self.spec, self.data, self.data.training_rows(fold)
        transfer = None
        if fold in self.taught_folds:
            self.teacher.fit(fold)
            transfer = self._transfer_set([fold], self.teacher.spec.transfer_copies or 1)
        extras = [transfer, data.model_tweets(spec, rows), *self._contrast_passes]
        random = generator(data.seed, "restyling", self.name, fold)
        epochs = plan_epochs(
            data.with_edits(data.labelled(spec), spec, rows), extras, spec.epochs, spec, data.prepare, random
        )

        model = self._start(epochs[0])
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
    def final_folder(self) -> Path | None:
        """Of the one model that is exported in place of the folds, if there is one."""
        spec, home = self.spec, self.store.member(self.name)
        if not spec.cross_validate:
            return home / f"all-rows-{spec.polish_copies}"
        if spec.merge:
            return home / f"merged-{spec.polish_epochs}-{spec.polish_copies}-{round(spec.polish_rate * 1e9)}"
        return None

    def fit_final(self) -> None:
        """Train on all rows: from the mean of the folds' weights, or without folds from the base."""
        spec, data, folder = self.spec, self.data, self.final_folder
        if folder is None or folder.exists():
            return
        self.discard_exports()
        if spec.cross_validate:
            model = self.open_fold(0)
            model.model.load_state_dict(mean_weights(self.fold_folders))
            title, count, rate = "polishing", spec.polish_epochs, spec.polish_rate
        else:
            model = self._start(data.labelled(spec))
            title, count, rate = "all rows", spec.epochs, spec.rate
        if count:
            finetune(
                f"{self.name}, {title}",
                model,
                self._epochs_on_all_rows(count),
                folder.with_suffix(".checkpoint"),
                data.seed,
                self.trainer,
                held_out=data.corpus.validation and data.prepared(data.corpus.validation),
                rate_scale=rate / spec.rate,
            )
        self.store.write(folder, model.save)

    def _epochs_on_all_rows(self, count: int) -> list[Examples]:
        spec, data = self.spec, self.data
        labelled, transfer = data.labelled(spec), None
        if spec.teacher:
            for fold in self.taught_folds:
                self.teacher.fit(fold)
            rows, raw = self.store.out_of_fold(spec.teacher, self.taught_folds, data.fold_of)
            labelled = with_teacher_labels(labelled, rows, raw, spec)
            transfer = self._transfer_set(self.taught_folds, spec.polish_copies)
        rows = np.arange(len(data.texts))
        extras = [transfer, *[data.model_tweets(spec, rows)] * spec.polish_copies, *self._contrast_passes]
        random = generator(data.seed, "polishing", self.name)
        return plan_epochs(data.with_edits(labelled, spec, rows), extras, count, spec, data.prepare, random)

    def export(self, folder: Path) -> None:
        sources = [self.final_folder] if self.final_folder else self.fold_folders
        for fold, source in enumerate(sources):
            write_network(source, self.entry, folder / f"fold-{fold}")
        fit_probes(Encoder(folder, self.entry, str(self.trainer.accelerator.device)), self.data)
