"""From members' raw outputs to the ensemble's figures. Training and scoring both go through here."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from humor.bundle import MemberEntry
from humor.tasks import RANGE, Array, Task, columns

# Dividing by a tiny probability would turn noise into a funniness of 5.
PROBABILITY_FLOOR = 0.05


def link(task: Task, calibrated: Array) -> Array:
    """A calibrated output as a probability or a rating in range."""
    if task in RANGE:
        return np.clip(calibrated, *RANGE[task])
    return softmax(calibrated, axis=-1) if task == "mechanism" else expit(calibrated)


def with_derived(figures: dict[Task, Array]) -> dict[Task, Array]:
    """Add whichever funniness figure follows from the other and the joke probability."""
    if "joke" in figures and "funniness" in figures:
        return {"expected_funniness": figures["joke"] * figures["funniness"], **figures}
    if "joke" in figures and "expected_funniness" in figures:
        ratio = figures["expected_funniness"] / np.maximum(figures["joke"], PROBABILITY_FLOOR)
        return {"funniness": link("funniness", ratio), **figures}
    return figures


@dataclass(frozen=True)
class Opinion:
    """One member's calibrated answers to one task."""

    member: str
    task: Task
    weight: float
    folds: Array  # folds × texts × the task's columns
    value: Array  # their mean


def opinions(entry: MemberEntry, raw: Array) -> list[Opinion]:
    result = []
    for task, where in columns([*entry.tasks]).items():
        vote = entry.tasks[task]
        folds = link(task, vote.scale * raw[..., where].astype(float) + vote.bias)
        result.append(Opinion(entry.name, task, vote.weight, folds, folds.mean(axis=0)))
    return result


def blend(given: Sequence[Opinion]) -> dict[Task, Array]:
    """Each task's figure, texts × columns: the sum of weight × value, untouched afterwards."""
    figures: dict[Task, Array] = {}
    for opinion in given:
        figures[opinion.task] = figures.get(opinion.task, 0.0) + opinion.weight * opinion.value
    return with_derived(figures)
