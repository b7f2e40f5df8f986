"""Put the parts of an explanation together."""

from humor.ensemble.ensemble import Ensemble
from humor.explain.deletion import Deletions
from humor.explain.layers import read_layers
from humor.explain.ngrams import heaviest_ngrams
from humor.explain.pairs import interactions
from humor.explain.reading import read_aloud
from humor.explain.words import METHOD, VARIANTS, attribute, standard_error
from humor.results import Effect, Explanation, Notice, Pair, Prediction, Word
from humor.tasks import Array, Task

_ONE_FOLD = Notice(
    "one_fold",
    "The verdict averages all folds; the words, pairs and layers come from each encoder's first.",
)


def _effects(deletions: Deletions, estimates: Array) -> dict[str, Effect]:
    """From one word's estimates × columns."""
    by_task: dict[Task, dict[str, float]] = {}
    for (task, member), effect in zip(deletions.columns, estimates.mean(axis=0).tolist(), strict=True):
        by_task.setdefault(task, {})[member] = effect
    return {
        task: Effect(sum(members.values()), members, float(standard_error(deletions.total(estimates, task))))
        for task, members in by_task.items()
    }


def explain(ensemble: Ensemble, prediction: Prediction, all_folds: bool) -> Explanation:
    text = prediction.text[: prediction.characters_read]
    entries = [encoder.entry for encoder in ensemble.encoders.values()]
    deletions = Deletions(ensemble, text, first_fold_only=not all_folds)
    # Full-size encoders cost some twenty times more for each variant.
    cheap = all(entry.storage == "int8" for entry in entries)
    attribution = attribute(deletions, VARIANTS if cheap else VARIANTS // 4)
    estimates_of = dict(zip(deletions.words, attribution.estimates.swapaxes(0, 1), strict=True))
    index_of = [deletions.units.index(span) for span in deletions.words]
    baseline = attribution.baseline[None]
    nothing = 0 * baseline
    partial = not all_folds and any(entry.folds > 1 for entry in entries)
    return Explanation(
        prediction=prediction,
        method=METHOD,
        words=tuple(
            Word(text[start:end], start, end, _effects(deletions, estimates_of.get((start, end), nothing)))
            for start, end in deletions.units
        ),
        baseline={task: effect.total for task, effect in _effects(deletions, baseline).items()},
        pairs=tuple(
            Pair(index_of[first], index_of[second], interaction)
            for first, second, interaction in interactions(
                deletions, deletions.total(attribution.effects, "joke")
            )
        ),
        layers=tuple(read_layers(ensemble, text, all_folds)),
        ngrams=tuple(heaviest_ngrams(ensemble, text)),
        notices=prediction.notices + ((_ONE_FOLD,) if partial else ()),
        reading=tuple(read_aloud(ensemble, deletions, prediction)),
    )
