"""Put the parts of an explanation together."""

from dataclasses import replace

from humor.ensemble.ensemble import Ensemble
from humor.explain.deletion import Deletions
from humor.explain.layers import read_layers
from humor.explain.ngrams import heaviest_ngrams
from humor.explain.pairs import interactions
from humor.explain.reading import read_aloud
from humor.explain.words import METHOD, VARIANTS, Attribution, attribute, attribute_roughly, standard_error
from humor.results import Effect, Explanation, Notice, Pair, Prediction, Word
from humor.tasks import Array, Task

_FEWEST_TO_SKETCH = 7  # words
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


def _of_words(prediction: Prediction, deletions: Deletions, attribution: Attribution) -> Explanation:
    estimates_of = dict(zip(deletions.words, attribution.estimates.swapaxes(0, 1), strict=True))
    baseline = attribution.baseline[None]
    nothing = 0 * baseline
    return Explanation(
        prediction=prediction,
        method=METHOD,
        words=tuple(
            Word(
                deletions.text[start:end],
                start,
                end,
                _effects(deletions, estimates_of.get((start, end), nothing)),
            )
            for start, end in deletions.units
        ),
        baseline={task: effect.total for task, effect in _effects(deletions, baseline).items()},
        pairs=(),
        layers=(),
        ngrams=(),
        notices=prediction.notices,
    )


class Explainer:
    """Explains one text. A sketch can be shown first, and its work counts toward the whole."""

    def __init__(self, ensemble: Ensemble, prediction: Prediction, all_folds: bool) -> None:
        self._ensemble, self._prediction, self._all_folds = ensemble, prediction, all_folds
        text = prediction.text[: prediction.characters_read]
        self._deletions = Deletions(ensemble, text, first_fold_only=not all_folds)
        # Full-size encoders cost many times more for each variant.
        self._budget = VARIANTS if ensemble.is_light else VARIANTS // 4

    def sketch(self) -> Explanation | None:
        """Only the words, and those roughly. None for a text that is soon explained anyway."""
        if len(self._deletions.words) < _FEWEST_TO_SKETCH:
            return None
        return _of_words(self._prediction, self._deletions, attribute_roughly(self._deletions, self._budget))

    def whole(self) -> Explanation:
        ensemble, deletions, prediction = self._ensemble, self._deletions, self._prediction
        attribution = attribute(deletions, self._budget)
        index_of = [deletions.units.index(span) for span in deletions.words]
        pairs = interactions(deletions, deletions.total(attribution.effects, "joke"))
        return replace(
            _of_words(prediction, deletions, attribution),
            pairs=tuple(Pair(index_of[first], index_of[second], effect) for first, second, effect in pairs),
            layers=tuple(read_layers(ensemble, deletions.text, self._all_folds)),
            ngrams=tuple(heaviest_ngrams(ensemble, deletions.text)),
            notices=prediction.notices + (() if deletions.uses_every_fold else (_ONE_FOLD,)),
            reading=tuple(read_aloud(ensemble, deletions, prediction)),
        )
