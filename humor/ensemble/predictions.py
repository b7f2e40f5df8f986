"""From members' calibrated outputs to the `Prediction` of each text."""

from collections.abc import Sequence

import numpy as np

from humor.ensemble.blend import MemberOutput, blend
from humor.ensemble.ensemble import Ensemble
from humor.errors import Message
from humor.results import Contribution, Notice, Prediction
from humor.tasks import MECHANISMS, TARGETS, WIDTH, Array, Task

_NOTHING_READ = Notice(
    "nothing_read", "Handles and retweet marks are not read, and the text has nothing else."
)


def _ranked(names: Sequence[str], blended: Array | None, row: int) -> dict[str, float]:
    if blended is None:
        return {}
    return dict(sorted(zip(names, blended[row].tolist(), strict=True), key=lambda pair: -pair[1]))


def _contribution(output: MemberOutput, row: int) -> Contribution:
    value = float(output.value[row, 0])
    folds = tuple(output.folds[:, row, 0].tolist()) if len(output.folds) > 1 else ()
    return Contribution(output.member, output.task, output.weight, value, output.weight * value, folds)


def _cut_notice(text: str, end: int) -> tuple[Notice, ...]:
    if end == len(text):
        return ()
    last = " ".join(text[max(0, end - 30) : end].split())
    template = "Only the first {read:,} of {length:,} characters were read: cut after “…{last}”."
    message = Message(template, read=end, length=len(text), last=last)
    return (Notice("truncated", message),)


def notices(ensemble: Ensemble, text: str, end: int) -> tuple[Notice, ...]:
    """For a text that was read up to `end`."""
    return _cut_notice(text, end) if ensemble.prepare(text) else (_NOTHING_READ,)


def _prediction(
    ensemble: Ensemble, text: str, end: int, row: int, blended: dict[Task, Array], given: list[MemberOutput]
) -> Prediction:
    manifest = ensemble.manifest
    probability, funniness = float(blended["joke"][row, 0]), float(blended["funniness"][row, 0])
    targets = _ranked(TARGETS, blended.get("targets"), row)
    percentiles = manifest.funniness_percentiles
    return Prediction(
        text=text,
        joke_probability=probability,
        is_joke=probability >= manifest.threshold,
        threshold=manifest.threshold,
        funniness=funniness,
        expected_funniness=float(blended["expected_funniness"][row, 0]),
        funniness_rank=float(np.interp(funniness, percentiles, np.linspace(0, 1, len(percentiles)))),
        members=tuple(_contribution(output, row) for output in given),
        mechanism=_ranked(MECHANISMS, blended.get("mechanism"), row),
        targets=targets,
        likely_targets=tuple(name for name, p in targets.items() if p >= manifest.target_threshold),
        characters_read=end,
        notices=notices(ensemble, text, end),
    )


def predictions(
    ensemble: Ensemble, texts: list[str], ends: list[int], outputs: list[MemberOutput]
) -> list[Prediction]:
    blended, scalar = blend(outputs), [output for output in outputs if WIDTH[output.task] == 1]
    return [_prediction(ensemble, texts[row], ends[row], row, blended, scalar) for row in range(len(texts))]
