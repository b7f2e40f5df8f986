"""Teach a small encoder from a large one, on perturbed copies of the training tweets.

A fold's student learns only from the same fold's teacher and rows, so its out-of-fold predictions
stay honest. The merged model is never scored out-of-fold, and may learn from every teacher.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from humor.tasks import Array
from train.finetune import Trainee
from train.lessons import Lessons, averaged, from_teacher
from train.recipe import EncoderSpec
from train.run import Run

_WORD = re.compile(r"\S+\s*")
_CHANGED = 0.15


def perturb(text: str, other: str, random: np.random.Generator) -> str:
    """Drop some words, swap some for `other`'s, cut the tweet short, or splice the two."""
    words, others = _WORD.findall(text + " "), _WORD.findall(other + " ")
    hit = random.random(len(words)) < _CHANGED
    hit[random.integers(len(words))] = True
    cut = round(len(words) * random.uniform(0.3, 0.7))
    kind = random.choice(["drop", "swap", "cut", "splice"], p=[0.25, 0.25, 0.2, 0.3])
    if kind == "drop":
        words = [word for word, dropped in zip(words, hit, strict=True) if not dropped]
    elif kind == "swap":
        words = [others[random.integers(len(others))] if h else w for w, h in zip(words, hit, strict=True)]
    elif kind == "cut":
        words = words[:cut] if random.random() < 0.5 else words[cut:]
    else:
        words = words[:cut] + others[len(others) // 2 :]
    return "".join(words).strip() or text


def _taught(texts: list[str], raw: Array, student: EncoderSpec) -> Lessons:
    lessons = from_teacher(texts, raw, student.tasks)
    return replace(lessons, weights=lessons.weights * np.isin(student.tasks, student.taught_tasks))


def transfer_set(run: Run, student: EncoderSpec, folds: Sequence[int], copies: int | None = None) -> Lessons:
    """Perturbed copies of each fold's training rows, with the answers of that fold's teacher."""
    assert student.teacher
    spec, home = run.recipe.members[student.teacher], run.member_folder(student.teacher)
    assert isinstance(spec, EncoderSpec)
    texts, parts = [], []
    for fold, copy in product(folds, range(copies or spec.transfer_copies or 1)):
        folder = home / f"transfer-{fold}-{copy}"
        if not folder.exists():
            _label_copy(run, spec, fold, home / f"fold-{fold}", folder)
        texts += json.loads((folder / "texts.json").read_bytes())
        parts.append(np.load(folder / "raw.npy"))
    return _taught(texts, np.concatenate(parts), student)


def _label_copy(run: Run, spec: EncoderSpec, fold: int, teacher: Path, folder: Path) -> None:
    random, rows = run.random(folder.name), run.split(fold)[0]
    pairs = zip(rows, random.permutation(rows), strict=True)
    texts = [run.prepare(perturb(run.texts[row], run.texts[other], random)) for row, other in pairs]
    raw = Trainee(run, spec, teacher).outputs(texts, f"teacher of fold {fold}, labelling")

    def write(partial: Path) -> None:
        (partial / "texts.json").write_text(json.dumps(texts), encoding="utf-8")
        np.save(partial / "raw.npy", raw)

    run.finish(folder, write)


def with_second_opinion(run: Run, lessons: Lessons, student: EncoderSpec) -> Lessons:
    """Where a teacher held a row out, average its answers with labels that rest on a few votes."""
    assert student.teacher
    rows, raw = run.held_out_outputs(student.teacher, run.recipe.teacher_folds(student))
    first = lessons.take(rows)
    both = averaged(first, _taught(first.texts, raw, student), student.tasks)
    answers, weights = lessons.answers.copy(), lessons.weights.copy()
    answers[rows], weights[rows] = both.answers, both.weights
    return Lessons(lessons.texts, answers, weights)
