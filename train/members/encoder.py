"""Fit an encoder member by running the stages of `train.encoders` in order."""

import hashlib
import json
from collections.abc import Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from humor.members.encoder.member import Encoder
from humor.tasks import Array, columns
from train.data.examples import Examples
from train.encoders.base import check_base, missing_weights, read_revision, write_base
from train.encoders.distillation import MOST_TAUGHT_COPIES, transfer_set, with_teacher_labels
from train.encoders.domain_adaptation import adapt
from train.encoders.finetuning import finetune, plan_epochs
from train.encoders.merging import mean_weights, mix_heads
from train.encoders.spec import EncoderSpec
from train.encoders.task_model import TaskModel
from train.export.examples import write_examples
from train.export.habits import write_habits
from train.export.probes import fit_probes
from train.export.quantisation import check_int8, write_network
from train.members.encoder_folders import EncoderFolders
from train.members.fitter import Fitter
from train.recipes.schema import BaseSpec
from train.seeding import generator
from train.stamps import stamp_values

_NEED_FOLDS = {"merge", "keep_best_epoch"}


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
    def folders(self) -> EncoderFolders:
        with_contrast = self.data.corpus.share_of_haha > 0
        return EncoderFolders(self.spec, self.store.member(self.name), self._of_some_folds, with_contrast)

    @property
    def taught_folds(self) -> list[int]:
        return [fold for fold in self.spec.folds_with_teacher(self.recipe.folds) if fold in self.chosen_folds]

    @property
    def folds(self) -> list[int]:
        """A teacher is fitted only where it has a student."""
        if not self.spec.cross_validate:
            return []
        if self.spec.role != "teacher":
            return super().folds
        taught = [
            spec.folds_with_teacher(self.recipe.folds)
            for spec in self.recipe.members.values()
            if isinstance(spec, EncoderSpec) and spec.teacher == self.name
        ]
        return [fold for fold in self.chosen_folds if any(fold in folds for folds in taught)]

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
        fill = partial(write_base, self.base, data.texts, data.seed)
        self.store.once(folder, lambda: self.store.write(folder, fill))
        return folder

    def warnings(self) -> list[str]:
        name, spec, found = self.name, self.spec, []
        if not spec.cross_validate and (unused := sorted(_NEED_FOLDS & spec.model_fields_set)):
            found.append(f"{name} ignores {', '.join(unused)} without members.{name}.cross_validate=true.")
        if missing := missing_weights(self.base, spec.pooling, self._pretrained()):
            found.append(
                f"WARNING: {self.base.model} has no weights for {', '.join(missing)}. They start from "
                "random values, so training may be slower to take off, and may end lower."
            )
        return found

    def check(self) -> None:
        check_base(self.base, self.spec.base, self._pretrained())
        if self.spec.storage == "int8" and self.spec.role != "teacher":
            check_int8(self._pretrained())
        if self.spec.teacher:
            self.teacher.check()

    def base_models(self) -> dict[str, str]:
        return {self.base.model: read_revision(self._pretrained())}

    def _count_steps(self, spec: EncoderSpec, share_of_rows: float = 1, taught_copies: int = 0) -> int:
        data, every_row = self.data, np.arange(len(self.data.texts))
        an_epoch = len(data.with_edits(data.labelled(spec), spec, every_row).texts)
        extras = [data.model_tweets(spec, every_row), *self._contrast_passes(spec)]
        once = sum(len(extra.texts) for extra in extras if extra) + taught_copies * len(data.training_rows(0))
        return int(spec.epochs * an_epoch * share_of_rows + once) // spec.batch

    def steps(self, with_final: bool = True) -> dict[Path, int]:
        spec, data = self.spec, self.data
        texts = len(data.texts) + (len(data.corpus.test.texts) if self.base.adapt_on_test_text else 0)
        steps = {
            self.store.base(spec.base) / "adapted": self.base.adapt_epochs * texts // self.base.adapt_batch
        }
        count_for_a_fold = cache(partial(self._count_steps, spec, 1 - 1 / data.folds))
        for fold in self.folds:
            copies = self._copies_for_a_fold if fold in self.taught_folds else 0
            steps[self.store.fold(self.name, fold)] = count_for_a_fold(copies)
        if not with_final:
            return steps
        copies = self._copies_from_each_teacher(spec) * len(self.taught_folds)
        if not spec.cross_validate:
            steps[self.folders.all_rows] = self._count_steps(spec, taught_copies=copies)
        if self.folders.corpus_only:
            steps[self.folders.corpus_only] = self._count_steps(spec.corpus_only)
        if self.folders.final and spec.polish_epochs:
            steps[self.folders.polished] = self._count_steps(spec.polishing, taught_copies=copies)
        return steps

    def fit_base(self) -> Path:
        """The folder that fine-tuning starts from, made if need be."""
        pretrained = self._pretrained()
        if not self.base.adapt_epochs:
            return pretrained
        adapted = pretrained.with_name("adapted")
        self.store.once(adapted, lambda: self._adapt(pretrained, adapted))
        return adapted

    def _adapt(self, pretrained: Path, adapted: Path) -> None:
        data, texts = self.data, self.data.texts
        if self.base.adapt_on_test_text:
            texts = texts + [data.prepare(text) for text in data.corpus.test.texts]
        checkpoint = adapted.with_suffix(".checkpoint")
        save = adapt(self.spec.base, self.base, texts, pretrained, checkpoint, data.seed, self.trainer)
        self.store.write(adapted, save)

    def _contrast_passes(self, spec: EncoderSpec) -> list[Examples | None]:
        return [self.data.contrast(spec)] * spec.contrast.passes if spec.contrast else []

    def _start(self, examples: Examples) -> TaskModel:
        model = self.open(self.fit_base())
        if self.spec.pooling == "mean":
            model.start_at_base_rates(examples)
        return model

    @property
    def _copies_for_a_fold(self) -> int:
        return self.teacher.spec.transfer_copies or 1

    def _copies_from_each_teacher(self, spec: EncoderSpec) -> int:
        """For a model that learns from all rows."""
        return min(spec.polish_copies, max(1, MOST_TAUGHT_COPIES // max(1, len(self.taught_folds))))

    def _transfer_set(self, folds: Sequence[int], copies: int) -> Examples:
        return transfer_set(self.spec, self.teacher.open_fold, folds, copies, self.data, self.store)

    def fit_fold(self, fold: int) -> None:
        spec, data, rows = self.spec, self.data, self.data.training_rows(fold)
        transfer = None
        if fold in self.taught_folds:
            self.teacher.fit(fold)
            transfer = self._transfer_set([fold], self._copies_for_a_fold)
        extras = [transfer, data.model_tweets(spec, rows), *self._contrast_passes(spec)]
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

    def _fit_parents(self) -> list[Path]:
        """The folders of the models whose mean is polished."""
        spec = self.spec
        if spec.cross_validate:
            return self.fold_folders
        parents = {self.folders.all_rows: ("all rows", spec)}
        if self.folders.corpus_only:
            parents[self.folders.corpus_only] = ("corpus only", spec.corpus_only)
        for folder, (title, values) in parents.items():
            if not folder.exists():
                model = self._start(self.data.labelled(spec))
                model.spec = values
                self._fit_on_all_rows(title, model, spec.rate, folder)
        return [*parents]

    def fit_final(self) -> None:
        """Polish the mean of the folds' weights, or of the models that learnt from all rows."""
        spec, folders = self.spec, self.folders
        parents = self._fit_parents()
        if folders.final is None or folders.final.exists():
            return
        if not folders.polished.exists():
            model = self.open(parents[0])
            model.model.load_state_dict(mean_weights(parents))
            model.spec = spec.polishing
            if folders.has_contrast_head:
                model.add_contrast_head()
            self._fit_on_all_rows("polishing", model, spec.polish_rate, folders.polished)
        if folders.has_contrast_head:
            joke = columns(spec.tasks)["joke"].start
            self.store.write(folders.final, partial(mix_heads, folders.polished, joke, spec.contrast_head))

    def _fit_on_all_rows(self, title: str, model: TaskModel, rate: float, folder: Path) -> None:
        data = self.data
        self.discard_exports()
        if model.spec.epochs:
            finetune(
                f"{self.name}, {title}",
                model,
                self._epochs_on_all_rows(model.spec),
                folder.with_suffix(".checkpoint"),
                data.seed,
                self.trainer,
                held_out=data.corpus.validation and data.prepared(data.corpus.validation),
                rate_scale=rate / model.spec.rate,
            )
        self.store.write(folder, model.save)

    def _epochs_on_all_rows(self, spec: EncoderSpec) -> list[Examples]:
        data = self.data
        labelled, transfer = data.labelled(spec), None
        if spec.teacher and self.taught_folds:
            for fold in self.taught_folds:
                self.teacher.fit(fold)
            rows, raw = self.store.out_of_fold(spec.teacher, self.taught_folds, data.fold_of)
            labelled = with_teacher_labels(labelled, rows, raw, spec)
            transfer = self._transfer_set(self.taught_folds, self._copies_from_each_teacher(spec))
        rows = np.arange(len(data.texts))
        extras = [
            transfer,
            *[data.model_tweets(spec, rows)] * spec.polish_copies,
            *self._contrast_passes(spec),
        ]
        random = generator(data.seed, "polishing", self.name)
        return plan_epochs(
            data.with_edits(labelled, spec, rows), extras, spec.epochs, spec, data.prepare, random
        )

    def count_written(self) -> int:
        polishes = self.folders.final and self.spec.polish_epochs
        return self.data.count_written(self.spec, self.spec.polishing if polishes else self.spec)

    def export(self, folder: Path) -> None:
        final = self.folders.final
        sources = [final] if final else self.fold_folders
        for fold, source in enumerate(sources):
            write_network(source, self.entry, folder / f"fold-{fold}")
        encoder = Encoder(folder, self.entry, str(self.trainer.accelerator.device))
        folds = [None] if final else self.folds
        fit_probes(encoder, folds, self.data)
        write_habits(encoder, folds, self.data)
        if self.name == self.recipe.first_encoder:
            write_examples(encoder, self.data)
