"""Fit an encoder member: what each fold learns from, and the merging of folds into one model."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

from train.base import fit_base
from train.distillation import transfer_set, with_second_opinion
from train.finetune import Trainee, finetune
from train.lessons import Lessons
from train.recipe import EncoderSpec
from train.restyle import restyle
from train.run import Run


def _epochs(
    run: Run,
    spec: EncoderSpec,
    labelled: Lessons,
    extras: list[Lessons | None],
    count: int,
    random: np.random.Generator,
) -> list[Lessons]:
    """Each epoch has all the labelled rows and its part of each set of extras, restyled afresh."""
    epochs = [labelled] * count
    for extra in filter(None, extras):
        parts = np.array_split(random.permutation(len(extra.texts)), count)
        epochs = [epoch + extra.take(rows) for epoch, rows in zip(epochs, parts, strict=True)]

    def restyled(text: str) -> str:
        return run.prepare(restyle(text, random)) if random.random() < spec.restyled else text

    return [replace(epoch, texts=[*map(restyled, epoch.texts)]) for epoch in epochs]


def fit_fold(run: Run, name: str, spec: EncoderSpec, fold: int) -> None:
    rows = run.split(fold)[0]
    labelled = run.lessons(spec).take(rows)
    transfer = transfer_set(run, spec, [fold]) if fold in run.recipe.teacher_folds(spec) else None
    extras = [transfer, run.written_lessons(spec, rows)]
    epochs = _epochs(run, spec, labelled, extras, spec.epochs, run.random("restyling", name, fold))
    finetune(run, name, spec, fold, fit_base(run, spec.base), epochs)


def merged(run: Run, name: str, spec: EncoderSpec) -> Path:
    """The mean of the folds' weights, then polished on all rows. Made if need be."""
    home, folds = run.member_folder(name), range(run.recipe.folds)
    folder = home / f"merged-{spec.polish_epochs}-{spec.polish_copies}-{round(spec.polish_rate * 1e9)}"
    if folder.exists():
        return folder
    trainee = Trainee(run, spec, home / "fold-0")
    states = [load_file(home / f"fold-{fold}" / "model.safetensors") for fold in folds]
    trainee.model.load_state_dict({key: torch.stack([s[key] for s in states]).mean(0) for key in states[0]})
    if spec.polish_epochs:
        labelled, transfer = run.lessons(spec), None
        if spec.teacher:
            labelled = with_second_opinion(run, labelled, spec)
            transfer = transfer_set(run, spec, run.recipe.teacher_folds(spec), spec.polish_copies)
        extras = [transfer, *[run.written_lessons(spec, np.arange(len(run.texts)))] * spec.polish_copies]
        epochs = _epochs(run, spec, labelled, extras, spec.polish_epochs, run.random("polishing", name))
        trainee.learn(f"{name}, polishing", epochs, folder, rate_scale=spec.polish_rate / spec.rate)
    run.finish(folder, trainee.save)
    return folder
