"""The one pipeline that runs every recipe. Each stage skips what an earlier run finished."""

from pathlib import Path

import numpy as np
import transformers

from humor.bundle.scores import Scores
from humor.errors import HumorError
from train.blend import fit_blend
from train.data.corpus import Corpus
from train.data.dataset import Dataset
from train.data.loading import within_labels
from train.encoders.loop import Trainer
from train.evaluate import measure_out_of_fold
from train.export.bundle import export
from train.members.encoder import EncoderFitter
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
        self.data = data = Dataset(corpus, recipe.preparation, recipe.folds, recipe.seed)
        shared = {
            "corpus": data.digest,
            "seed": data.seed,
            "folds": data.folds,
            "preparation": data.preparation,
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

    def run(self, stage: str | None = None, fold: int | None = None) -> Scores | None:
        """Run every stage, or one with what it needs. The main process gets the scores, if any."""
        recipe, data, fitters = self.recipe, self.data, self.fitters
        stages = ["bases", *recipe.members, "blend", "export"]
        if stage is not None and stage not in stages:
            raise HumorError(f"There is no stage {stage}. Choose from: {', '.join(stages)}.")
        if fold is not None and (fold not in range(recipe.folds) or stage not in (None, *recipe.members)):
            raise HumorError(f"--fold takes 0 to {recipe.folds - 1}, alone or with a member as the stage.")
        if stage in fitters:
            fitters = {stage: fitters[stage]}
        for fitter in fitters.values():
            fitter.fit_base()
        if stage == "bases":
            return None
        for fitter in fitters.values():
            fitter.fit(fold)
        if fold is not None or stage not in (None, "blend", "export", *recipe.exported):
            return None

        test_raw, exporting = {}, stage in (None, "export")
        for name, fitter in fitters.items():
            if exporting and fitter.spec.role == "member":
                fitter.merge()
            if exporting and fitter.spec.role == "baseline" and isinstance(fitter, EncoderFitter):
                texts = [data.prepare(text) for text in data.corpus.test.texts]
                test_raw[name] = np.stack([fitter.open_fold(k).outputs(texts, name) for k in fitter.folds])
        accelerator = self.trainer.accelerator
        if not accelerator.is_main_process:
            return None
        held_out = {
            n: self.store.out_of_fold(n, f.folds, data.fold_of) for n, f in fitters.items() if f.folds
        }
        raw = {name: outputs for name, (_, outputs) in held_out.items() if name in recipe.exported}
        blend = fit_blend(recipe, raw, data.corpus.train)
        scores = measure_out_of_fold(recipe, data.corpus, blend, held_out, test_raw)
        if not exporting:
            return scores
        return export(recipe, data, fitters, blend, scores, self.store.out, str(accelerator.device)).scores
