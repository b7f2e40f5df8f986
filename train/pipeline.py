"""The one pipeline that runs every recipe. Each stage skips what an earlier run finished."""

import gc
from pathlib import Path

import transformers

from humor.bundle.scores import Scores
from humor.console import notify
from train import evaluate
from train.data.corpus import Corpus
from train.data.dataset import Dataset
from train.data.loading import within_labels
from train.encoders.loop import Trainer
from train.export.bundle import write_bundle
from train.export.provenance import current_commit, provenance
from train.export.staging import StagedMembers
from train.members.fitter import Fitter
from train.members.kinds import KINDS
from train.recipes.schema import Recipe
from train.stages import choose_work
from train.store import Store


class Pipeline:
    def __init__(
        self,
        recipe: Recipe,
        corpus: Corpus,
        out: Path,
        trainer: Trainer,
        baselines: bool = False,
        backup: Path | None = None,
    ) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        members = {
            name: spec for name, spec in recipe.members.items() if baselines or spec.role != "baseline"
        }
        self.recipe = recipe = within_labels(
            recipe.model_copy(update={"members": members}), corpus.train.labels
        )
        corpus = corpus.with_validation(recipe.validation, recipe.seed)
        self.data = data = Dataset(corpus, recipe.preparation, recipe.folds, recipe.seed)
        shared = {
            "corpus": data.digest,
            "seed": data.seed,
            "folds": data.folds,
            "preparation": data.preparation,
            "validation": recipe.validation,
        }
        self.store, self.trainer = Store(out, shared, backup), trainer
        self.fitters = {
            name: KINDS[spec.kind](name, recipe, data, self.store, trainer)
            for name, spec in recipe.members.items()
        }
        # Claim every folder now, so that a clash shows before hours of work and not after.
        self.store.claim(out, {"recipe": recipe.name})
        for fitter in self.fitters.values():
            fitter.claim()

    def run(
        self,
        stage: str | None = None,
        fold: int | None = None,
        test: bool = False,
        command: str = "",
        finished_folds: bool = False,
    ) -> Scores | None:
        """Run every stage, or one with what it needs. The main process gets the scores, if any."""
        commit = current_commit()
        fitters = choose_work(self.fitters, self.recipe.folds, stage, fold, finished_folds)
        goes_on = fold is None or stage in ("blend", "export")
        self._begin(fitters, stage, goes_on, command, commit)

        for fitter in fitters:
            fitter.fit_base()
        if stage == "bases":
            return None
        self._fit_folds(fitters)
        if not (goes_on and self.trainer.log.process.is_main):
            return None
        with self.store.lock("export"):
            return self._finish(fitters, stage, test, command, commit)

    def _finish(
        self, fitters: list[Fitter], stage: str | None, test: bool, command: str, commit: str | None
    ) -> Scores | None:
        """From the folds to the blend, its scores and the bundle."""
        recipe, corpus, shipping = self.recipe, self.data.corpus, stage in (None, "export")
        members = [fitter for fitter in fitters if fitter.spec.role == "member"]
        if not members:
            return None
        if shipping or test or corpus.validation:
            for fitter in members:
                fitter.fit_final()
        gc.collect()  # the last job's optimiser may still be on the GPU

        staged = self._stage(members, stage or "export")
        blend, scores = evaluate.blend_and_validate(recipe, corpus, members, staged)
        if shipping or test:
            evaluate.add_test_scores(scores, blend, staged, corpus)
        stage_alone = (lambda fitter: self._stage([fitter], fitter.name)) if shipping or test else None
        scores.members += evaluate.unexported_rows(fitters, stage_alone)
        if shipping:
            evaluate.add_card_scores(scores, blend, staged, corpus.test)
            bases = {name: revision for fitter in fitters for name, revision in fitter.base_models().items()}
            origin = provenance(command, commit, self.trainer.log, bases, corpus.checksums)
            write_bundle(staged.members, blend, recipe, scores, origin, self.store.out / "bundle")
        staged.discard()
        return scores

    def _begin(
        self, fitters: list[Fitter], stage: str | None, goes_on: bool, command: str, commit: str | None
    ) -> None:
        """Announce the run, and refuse now what a later stage would."""
        corpus, trainer, accelerator = self.data.corpus, self.trainer, self.trainer.accelerator
        parts = {"training": corpus.train, "validation": corpus.validation, "test": corpus.test}
        rows = {name: len(part.texts) for name, part in parts.items() if part}
        if trainer.log.process.is_main:
            device, precision = accelerator.device.type, accelerator.mixed_precision
            trainer.log.start(device, precision, rows, command=command, commit=commit)
        steps = {folder: count for fitter in fitters for folder, count in fitter.steps(goes_on).items()}
        if stage == "bases":
            steps = {folder: count for folder, count in steps.items() if folder.name == "adapted"}
        trainer.planned_steps = steps

        for fitter in fitters:
            fitter.check()
        if trainer.log.process.is_main:
            for warning in self._warnings(fitters, stage, goes_on):
                notify(warning)

    def _warnings(self, fitters: list[Fitter], stage: str | None, goes_on: bool) -> list[str]:
        """Each once, though members share a base."""
        warnings = []
        for fitter in fitters:
            warnings += fitter.warnings()
            if not goes_on and fitter.spec.role == "member" and not fitter.folds:
                warnings.append(f"{fitter.name} has no folds. A run without --fold trains it.")
        bundle = self.store.out / "bundle"
        if goes_on and stage in (None, "export") and fitters[0].lacks_folds and bundle.exists():
            warnings.append(f"{bundle} will be replaced by one that has only some of the folds.")
        return [*dict.fromkeys(warnings)]

    def _fit_folds(self, fitters: list[Fitter]) -> None:
        """Fold by fold, so that a run that is stopped has whole folds to export."""
        jobs = [(each, fold) for fold in range(self.recipe.folds) for each in fitters if fold in each.folds]
        for fitter, fold in jobs:
            fitter.fit(fold, wait=False)
        if self.trainer.log.process.is_main:  # it waits for the folds that others have taken
            for fitter, fold in jobs:
                fitter.fit(fold)

    def _stage(self, fitters: list[Fitter], name: str) -> StagedMembers:
        out, device = self.store.out, str(self.trainer.accelerator.device)
        return StagedMembers(fitters, out / f"{name}.partial", out / "outputs", device)
