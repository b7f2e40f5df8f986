"""The one pipeline that runs every recipe. Each stage skips what an earlier run finished."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import transformers
from tqdm import tqdm

from humor.bundle.scores import Scores
from humor.errors import HumorError
from humor.tasks import Array, Task
from train import encoder, lightgbm, nbsvm
from train.base import fit_base
from train.blend import fit_blend
from train.corpus import Corpus, load_corpus, split_own
from train.export import export
from train.finetune import Trainee
from train.loop import make_accelerator
from train.made_up import made_up_table
from train.recipe import EncoderSpec, NbSvmSpec, Recipe
from train.report import measure_out_of_fold
from train.run import HELD_OUT, Run
from train.sparse import SparseData

_OPTIONAL: tuple[Task, ...] = ("mechanism", "targets")
_ROWS_A_FOLD = 3


def _within_labels(recipe: Recipe, corpus: Corpus, baselines: bool) -> Recipe:
    """The recipe without the optional tasks that the corpus has too few labels for."""
    labels, fewest = corpus.train.labels, _ROWS_A_FOLD * recipe.folds
    if min(labels.known("funniness").sum(), (labels.joke == 0).sum()) < fewest:
        raise HumorError(
            f"{recipe.folds} folds need at least {fewest} training rows that are not jokes, and "
            f"{fewest} jokes with a rating in funniness_average or humor_rating."
        )
    lacking = {task for task in _OPTIONAL if labels.known(task).sum() < fewest}
    for task in sorted(lacking & {task for spec in recipe.members.values() for task in spec.tasks}):
        print(f"Leaving out the {task} task: fewer than {fewest} rows are labelled for it.", file=sys.stderr)
    members = {
        name: spec.model_copy(update={"tasks": tasks})
        for name, spec in recipe.members.items()
        if (tasks := [task for task in spec.tasks if task not in lacking])
        and (baselines or spec.role != "baseline")
    }
    return recipe.model_copy(update={"members": members})


def start(
    recipe: Recipe, data: Path | None, out: Path, baselines: bool = False, column: str | None = None
) -> Run:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    accelerator = make_accelerator()
    with accelerator.main_process_first():
        if data is None and recipe.made_up:
            corpus = split_own("made-up rows", made_up_table(), recipe.seed)
        else:
            corpus = load_corpus(data or Path("data"), recipe.seed, column)
    if recipe.sample:
        corpus = corpus.sample(recipe.sample, recipe.seed)
    run = Run(_within_labels(recipe, corpus, baselines), corpus, out, accelerator)
    # Claim every folder now, so that a clash shows before hours of work and not after.
    run.claim(out, {"recipe": recipe.name})
    for name, spec in run.recipe.members.items():
        run.member_folder(name)
        if isinstance(spec, EncoderSpec):
            run.base_folder(spec.base)
    accelerator.wait_for_everyone()
    return run


def _fit_sparse(data: SparseData, fold: int, folder: Path) -> None:
    if isinstance(data.spec, NbSvmSpec):
        raw = nbsvm.fit(data.fold(fold), data.spec, folder)
    else:
        raw = lightgbm.fit(data.fold(fold), data.spec, folder, data.run.recipe.seed)
    np.savez(folder / HELD_OUT, rows=data.run.split(fold)[1], raw=raw)


def fit_member(run: Run, name: str, folds: Sequence[int]) -> None:
    spec, home = run.recipe.members[name], run.member_folder(name)
    to_do = [fold for fold in folds if not (home / f"fold-{fold}").exists()]
    if not to_do:
        return
    if isinstance(spec, EncoderSpec) and spec.teacher:
        fit_member(run, spec.teacher, [fold for fold in to_do if fold in run.recipe.teacher_folds(spec)])
    data = None
    quiet = not run.accelerator.is_main_process
    for fold in tqdm(to_do, name, len(folds), initial=len(folds) - len(to_do), unit="fold", disable=quiet):
        if isinstance(spec, EncoderSpec):
            encoder.fit_fold(run, name, spec, fold)
        else:
            data = data or SparseData(run, spec)
            run.finish(home / f"fold-{fold}", partial(_fit_sparse, data, fold))


def _needed_folds(recipe: Recipe, name: str) -> range:
    """All of them, except that a teacher is fitted only where it has a student."""
    if recipe.members[name].role != "teacher":
        return range(recipe.folds)
    students = [s for s in recipe.members.values() if isinstance(s, EncoderSpec) and s.teacher == name]
    return max(map(recipe.teacher_folds, students), key=len, default=range(0))


def _baseline_test_outputs(run: Run) -> dict[str, Array]:
    texts, found = [run.prepare(text) for text in run.corpus.test.texts], {}
    for name, spec in run.recipe.members.items():
        if isinstance(spec, EncoderSpec) and spec.role == "baseline":
            folds = (run.member_folder(name) / f"fold-{fold}" for fold in range(run.recipe.folds))
            found[name] = np.stack(
                [Trainee(run, spec, fold).outputs(texts, f"{name}, test") for fold in folds]
            )
    return found


def train(run: Run, stage: str | None = None, fold: int | None = None) -> Scores | None:
    """Run every stage, or one with what it needs. The main process gets the scores, if any."""
    recipe = run.recipe
    stages = ["bases", *recipe.members, "blend", "export"]
    if stage is not None and stage not in stages:
        raise HumorError(f"There is no stage {stage}. Choose from: {', '.join(stages)}.")
    if fold is not None and (fold not in range(recipe.folds) or stage not in (None, *recipe.members)):
        raise HumorError(f"--fold takes 0 to {recipe.folds - 1}, alone or with a member as the stage.")
    encoders = {name: spec for name, spec in recipe.members.items() if isinstance(spec, EncoderSpec)}
    needed = {name: _needed_folds(recipe, name) for name in recipe.members}

    if stage in (None, "bases"):
        for spec in encoders.values():
            fit_base(run, spec.base)
    for name, folds in needed.items():
        if stage in (None, name, "blend", "export"):
            fit_member(run, name, [each for each in folds if fold in (None, each)])
    if fold is not None or stage not in (None, "blend", "export", *recipe.exported):
        return None
    if stage in recipe.exported:
        needed = {stage: needed[stage]}

    merged, test_raw, exporting = {}, {}, stage in (None, "export")
    if exporting:
        merged = {n: encoder.merged(run, n, s) for n, s in encoders.items() if s.merge and s.role == "member"}
        test_raw = _baseline_test_outputs(run)
    if not run.accelerator.is_main_process:
        return None
    held_out = {name: run.held_out_outputs(name, folds) for name, folds in needed.items() if folds}
    raw = {name: outputs for name, (_, outputs) in held_out.items() if name in recipe.exported}
    blend = fit_blend(recipe, raw, run.corpus.train)
    scores = measure_out_of_fold(run, blend, held_out, test_raw)
    return export(run, blend, merged, scores).scores if exporting else scores
