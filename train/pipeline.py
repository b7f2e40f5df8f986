"""The one pipeline that runs every recipe. Each stage skips what an earlier run finished."""

from pathlib import Path

import transformers

from humor.bundle.scores import Scores
from humor.console import notify
from humor.errors import HumorError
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
from train.store import Store


class Pipeline:
    def __init__(
        self, recipe: Recipe, corpus: Corpus, out: Path, trainer: Trainer, baselines: bool = False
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
        self.store, self.trainer = Store(out, shared, trainer.accelerator), trainer
        self.fitters = {
            name: KINDS[spec.kind](name, recipe, data, self.store, trainer)
            for name, spec in recipe.members.items()
        }
        # Claim every folder now, so that a clash shows before hours of work and not after.
        self.store.claim(out, {"recipe": recipe.name})
        for fitter in self.fitters.values():
            fitter.claim()
        trainer.accelerator.wait_for_everyone()

    def run(
        self, stage: str | None = None, fold: int | None = None, test: bool = False, command: str = ""
    ) -> Scores | None:
        """Run every stage, or one with what it needs. The main process gets the scores, if any."""
        recipe, corpus, commit = self.recipe, self.data.corpus, current_commit()
        fitters = self._begin(stage, fold, command, commit)
        members = [fitter for fitter in fitters if fitter.spec.role == "member"]
        shipping = stage in (None, "export")

        for fitter in fitters:
            fitter.check()
        for fitter in fitters:
            fitter.fit_base()
        if stage == "bases":
            return None
        for fitter in fitters:
            fitter.fit(fold)
        if fold is not None or not members:
            return None
        if shipping or test or corpus.validation:
            for fitter in members:
                fitter.fit_final()
        if not self.trainer.accelerator.is_main_process:
            return None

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

    def _begin(self, stage: str | None, fold: int | None, command: str, commit: str | None) -> list[Fitter]:
        """Announce the run, and return the fitters that the stage needs."""
        stages = ["bases", *self.fitters, "blend", "export"]
        if stage is not None and stage not in stages:
            raise HumorError(f"There is no stage {stage}. Choose from: {', '.join(stages)}.")
        if fold is not None and (fold not in range(self.recipe.folds) or stage not in (None, *self.fitters)):
            raise HumorError(
                f"--fold takes 0 to {self.recipe.folds - 1}, alone or with a member as the stage."
            )
        fitters = [self.fitters[stage]] if stage in self.fitters else list(self.fitters.values())

        corpus, trainer, accelerator = self.data.corpus, self.trainer, self.trainer.accelerator
        parts = {"training": corpus.train, "validation": corpus.validation, "test": corpus.test}
        rows = {name: len(part.texts) for name, part in parts.items() if part}
        device, precision = accelerator.device.type, accelerator.mixed_precision
        trainer.log.start(device, accelerator.num_processes, precision, rows, command=command, commit=commit)
        steps = {folder: count for fitter in fitters for folder, count in fitter.steps(fold).items()}
        if stage == "bases":
            steps = {folder: count for folder, count in steps.items() if folder.name == "adapted"}
        trainer.steps_left = sum(count for folder, count in steps.items() if not folder.exists())
        for fitter in fitters:
            if fold is not None and fitter.spec.role == "member" and not fitter.folds:
                notify(f"{fitter.name} has no folds. A run without --fold trains it.")
        return fitters

    def _stage(self, fitters: list[Fitter], name: str) -> StagedMembers:
        out, device = self.store.out, str(self.trainer.accelerator.device)
        return StagedMembers(fitters, out / f"{name}.partial", out / "outputs", device)
