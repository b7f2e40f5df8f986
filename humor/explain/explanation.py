"""Put the parts of an explanation together."""

import numpy as np

from humor.ensemble.ensemble import Ensemble
from humor.explain.deletion import Deletions
from humor.explain.layers import read_layers
from humor.explain.ngrams import heaviest_ngrams
from humor.explain.pairs import interactions
from humor.explain.words import METHOD, VARIANTS, shapley
from humor.results import Effect, Explanation, Notice, Pair, Prediction, Word
from humor.tasks import Array

_ONE_FOLD = Notice(
    "one_fold",
    "The verdict averages all folds; the words, pairs and layers come from each encoder's first.",
)


def _effects(deletions: Deletions, row: Array) -> dict[str, Effect]:
    by_task: dict[str, dict[str, float]] = {}
    for (task, member), effect in zip(deletions.columns, row.tolist(), strict=True):
        by_task.setdefault(task, {})[member] = effect
    return {task: Effect(sum(members.values()), members) for task, members in by_task.items()}


def explain(ensemble: Ensemble, prediction: Prediction, all_folds: bool) -> Explanation:
    text = prediction.text[: prediction.characters_read]
    entries = [encoder.entry for encoder in ensemble.encoders.values()]
    deletions = Deletions(ensemble, text, first_fold_only=not all_folds)
    # Full-size encoders cost some twenty times more for each variant.
    cheap = all(entry.storage == "int8" for entry in entries)
    baseline, effects = shapley(deletions, VARIANTS if cheap else VARIANTS // 4)
    effect_of = dict(zip(deletions.words, effects, strict=True))
    index_of = [deletions.units.index(span) for span in deletions.words]
    nothing = np.zeros_like(baseline)
    partial = not all_folds and any(entry.folds > 1 for entry in entries)
    return Explanation(
        prediction=prediction,
        method=METHOD,
        words=tuple(
            Word(text[start:end], start, end, _effects(deletions, effect_of.get((start, end), nothing)))
            for start, end in deletions.units
        ),
        baseline={task: effect.total for task, effect in _effects(deletions, baseline).items()},
        pairs=tuple(
            Pair(index_of[first], index_of[second], interaction)
            for first, second, interaction in interactions(deletions, deletions.total(effects, "joke"))
        ),
        layers=tuple(read_layers(ensemble, text, all_folds)),
        ngrams=tuple(heaviest_ngrams(ensemble, text)),
        notices=prediction.notices + ((_ONE_FOLD,) if partial else ()),
    )
