"""Compare a blend fitted on HAHA's later rows with one fitted on all, on rows that neither has seen."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from humor import HumorError
from humor.ensemble.blend import blend, calibrate
from humor.evaluation.metrics import BatchPrediction, f1, measure
from humor.evaluation.scoreboard import Grid
from humor.tasks import Array, Task
from train.blend import fit_blend
from train.data.corpus import Rows
from train.data.loading import load_corpus
from train.encoders.loop import Trainer
from train.hardware import make_accelerator
from train.log import RunLog
from train.pipeline import Pipeline
from train.recipes.loading import load_recipe
from train.recipes.schema import Recipe

PARTS = 5
RESAMPLES = 1000


def cross_fitted(
    recipe: Recipe, raw: dict[str, Array], rows: Rows
) -> tuple[BatchPrediction, NDArray[np.bool_]]:
    """Each row's figures and verdict, from a blend that was fitted without that row's part."""
    part = np.random.default_rng(0).permutation(len(rows.texts)) % PARTS
    figures: dict[Task, Array] = {}
    verdicts = np.zeros(len(part), dtype=bool)
    for number in range(PARTS):
        seen, held = np.flatnonzero(part != number), part == number
        fitted = fit_blend(recipe, {name: values[seen] for name, values in raw.items()}, rows.take(seen))
        said = blend([o for entry in fitted.entries for o in calibrate(entry, raw[entry.name][None, held])])
        for task, values in said.items():
            figures.setdefault(task, np.zeros((len(part), values.shape[1])))[held] = values
        verdicts[held] = said["joke"][:, 0] >= fitted.out_of_fold.threshold
    return BatchPrediction(figures), verdicts


def _gain_interval(truth: Array, first: NDArray, second: NDArray, rows: NDArray) -> Array:
    """Of the first verdicts' F1 over the second's. A repeated row is drawn with its repeats."""
    distinct, repeats = np.unique(rows, return_counts=True)
    draws = np.random.default_rng(0).integers(len(distinct), size=(RESAMPLES, len(distinct)))
    samples = (np.repeat(distinct[draw], repeats[draw]) for draw in draws)
    return np.percentile([f1(truth[s], first[s]) - f1(truth[s], second[s]) for s in samples], [2.5, 97.5])


def run(recipe: str, data: Path, out: Path) -> None:
    values = load_recipe(recipe)
    finished = Pipeline(values, load_corpus(values, data), out, Trainer(make_accelerator(), RunLog(out)))
    rows, folds = finished.data.corpus.train, range(finished.recipe.folds)
    if rows.later is None or (rebalanced := rows.later_rebalanced()) is None:
        raise HumorError("Only a run on the whole HAHA corpus has later rows to compare.")
    try:
        raw = {
            name: finished.store.out_of_fold(name, folds, finished.data.fold_of)[1]
            for name in finished.recipe.exported
        }
    except FileNotFoundError as error:
        raise HumorError(f"{out} is not a finished run: {error.filename} is missing.") from error
    fits = [
        cross_fitted(load_recipe(recipe, [f"blend.later_rows={on}"]), raw, rows) for on in ("true", "false")
    ]
    groups = {
        "later rows, rebalanced": rebalanced,
        "later rows": np.flatnonzero(rows.later),
        "earlier rows": np.flatnonzero(~rows.later),
    }
    truth, table = rows.labels.joke, []
    for name, group in groups.items():
        cells = [f"{name}, {truth[group].mean():.0%} jokes"]
        for answers, verdicts in fits:
            scores = measure(answers.take(group), rows.labels.take(group))
            shown = f1(truth[group], verdicts[group]), scores["rmse_all"], scores["calibration_error"]
            cells.append(" / ".join(f"{value:.3f}" for value in shown))
        low, high = _gain_interval(truth, fits[0][1], fits[1][1], group)
        table.append([*cells, f"{low:+.3f} to {high:+.3f}"])
    header = ["F1 / RMSE / calibration error", "fitted on later rows", "fitted on all", "F1 gain, 95%"]
    print(Grid(header, table).markdown())
