"""From members' raw outputs to the ensemble's predictions. Training and scoring both go through here."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from humor.bundle.manifest import MemberEntry
from humor.tasks import RANGE, Array, Task, columns

# Dividing by a tiny probability would turn noise into a funniness of 5.
PROBABILITY_FLOOR = 0.05


def link(task: Task, calibrated: Array) -> Array:
    """A calibrated output as a probability or a rating in range."""
    if task in RANGE:
        return np.clip(calibrated, *RANGE[task])
    return softmax(calibrated, axis=-1) if task == "mechanism" else expit(calibrated)


def with_derived(blended: dict[Task, Array]) -> dict[Task, Array]:
    """Add whichever funniness task follows from the other and the joke probability."""
    if "joke" in blended and "funniness" in blended:
        return {"expected_funniness": blended["joke"] * blended["funniness"], **blended}
    if "joke" in blended and "expected_funniness" in blended:
        ratio = blended["expected_funniness"] / np.maximum(blended["joke"], PROBABILITY_FLOOR)
        return {"funniness": link("funniness", ratio), **blended}
    return blended


@dataclass(frozen=True)
class MemberOutput:
    """One member's calibrated output for one task."""

    member: str
    task: Task
    weight: float
    folds: Array  # folds × texts × the task's columns
    value: Array  # their mean


def calibrate(entry: MemberEntry, raw: Array) -> list[MemberOutput]:
    """A member's raw outputs, folds × texts × columns, as a calibrated output for each of its tasks."""
    result = []
    for task, where in columns(entry.outputs).items():
        term = entry.tasks[task]
        folds = link(task, term.scale * raw[..., where].astype(float) + term.bias)
        result.append(MemberOutput(entry.name, task, term.weight, folds, folds.mean(axis=0)))
    return result


def blend(outputs: Sequence[MemberOutput]) -> dict[Task, Array]:
    """Each task's prediction, texts × columns: the sum of weight × value, untouched afterwards."""
    blended: dict[Task, Array] = {}
    for output in outputs:
        blended[output.task] = blended.get(output.task, 0.0) + output.weight * output.value
    return with_derived(blended)
