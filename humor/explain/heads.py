"""What the ensemble says once some of one network's attention heads are switched off."""

from collections.abc import Sequence

import numpy as np

from humor.ensemble.blend import MemberOutput, blend
from humor.ensemble.choice import Choice
from humor.ensemble.ensemble import Ensemble
from humor.explain.habits import read_habits
from humor.members.encoder.ablation import without_each_head
from humor.results import Heads


def outputs_without_heads(ensemble: Ensemble, typed: Sequence[str], choice: Choice) -> list[MemberOutput]:
    """Every other fold and member stays whole."""
    raw = ensemble.raw(typed)
    raw[choice.member][choice.fold] = [choice.trace(ensemble.prepare(text)).outputs for text in typed]
    return ensemble.calibrated(raw)


def map_heads(ensemble: Ensemble, text: str, choice: Choice) -> Heads:
    whole, each = without_each_head(choice.network, choice.encoder.encode(ensemble.prepare(text)).ids)
    variants = np.vstack([whole, *each])
    raw = {name: outputs.repeat(len(variants), axis=1) for name, outputs in ensemble.raw([text]).items()}
    raw[choice.member][choice.fold] = variants
    blended = blend(ensemble.calibrated(raw))
    joke, funniness = blended["joke"][:, 0], blended[ensemble.manifest.funniness_task][:, 0]
    habits = read_habits(choice)
    return Heads(
        member=choice.member,
        fold=choice.fold,
        joke_probability=float(joke[0]),
        effects=(joke[0] - joke[1:]).reshape(each.shape[:2]),
        funniness_effects=(funniness[0] - funniness[1:]).reshape(each.shape[:2]),
        labels=habits.labels if habits else (),
        habits={**habits.shares, "importance": habits.importance} if habits else {},
    )
