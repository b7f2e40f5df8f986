"""Make a new bundle from a loaded one and a user's labelled rows."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from humor.adapt.fitting import FOLDS, Rows, refit, stratified_folds
from humor.adapt.last_layers import last_layer
from humor.adapt.report import card
from humor.adapt.share import histograms
from humor.bundle.manifest import Manifest
from humor.bundle.scores import Adaptation, ScoreRow, Scores
from humor.bundle.writing import copy_files, finish_bundle
from humor.ensemble.blend import blend, link, with_derived
from humor.ensemble.ensemble import Ensemble
from humor.errors import HumorError
from humor.evaluation.labels import Labels
from humor.evaluation.metrics import BatchPrediction, f1, measure, verdict_metrics
from humor.explain.similar import FILES as EXAMPLE_FILES
from humor.members.features import TextBatch
from humor.tasks import Array, Task

FEWEST_ROWS, MOST_ROWS = 20, 10_000
FEWEST_RATINGS = 10
_PULL_ON_LINE = np.diag([2.0, 2.0])  # toward leaving the ratings as they are


def check_enough(labels: Labels) -> None:
    jokes = int(labels.joke.sum())
    if len(labels) > MOST_ROWS:
        raise HumorError(
            f"Adapting takes up to {MOST_ROWS:,} rows. With more, train: python -m train --data FILE."
        )
    if len(labels) < FEWEST_ROWS or min(jokes, len(labels) - jokes) < FOLDS:
        raise HumorError(
            f"Adapting needs {FEWEST_ROWS} labelled rows or more, with {FOLDS} jokes and {FOLDS} others. "
            f"There are {len(labels)}, with {jokes} jokes."
        )


def _rating_line(given: Array, labels: Labels, task: Task, rows: Rows) -> tuple[float, float]:
    """The slope and intercept that take the bundle's ratings to the user's."""
    if labels.known("funniness")[rows].sum() < FEWEST_RATINGS:
        return 1.0, 0.0
    rows = rows[labels.known(task)[rows]]
    centre = given[rows].mean()
    design = np.column_stack([given[rows] - centre, np.ones(len(rows))])
    gap = labels.of(task)[rows, 0] - given[rows]
    slope, shift = np.linalg.solve(design.T @ design + _PULL_ON_LINE, design.T @ gap)
    slope = max(slope, -1)  # the order of the ratings is never turned round
    return float(1 + slope), float(shift - slope * centre)


def _store_rating_line(manifest: Manifest, slope: float, intercept: float) -> None:
    for entry in manifest.members:
        if term := entry.tasks.get(manifest.funniness_task):
            term.scale, term.bias = slope * term.scale, [slope * term.bias[0] + intercept]
    if manifest.funniness_task == "funniness":
        percentiles = slope * np.array(manifest.funniness_percentiles) + intercept
        manifest.funniness_percentiles = link("funniness", percentiles).tolist()


def _gain_interval(truth: Array, before: NDArray, after: NDArray) -> tuple[float, float]:
    draws = np.random.default_rng(0).integers(len(truth), size=(1000, len(truth)))
    gains = [f1(truth[rows], after[rows]) - f1(truth[rows], before[rows]) for rows in draws]
    return float(np.quantile(gains, 0.025)), float(np.quantile(gains, 0.975))


def adapt(ensemble: Ensemble, typed: Sequence[str], labels: Labels, folder: Path) -> None:
    """Write the adapted bundle into the empty `folder`."""
    manifest, truth, every_row = ensemble.manifest.model_copy(deep=True), labels.joke, np.arange(len(typed))
    batch, raw = TextBatch([ensemble.prepare(text) for text in typed], ensemble.features), ensemble.raw(typed)
    voters = [entry for entry in manifest.members if "joke" in entry.tasks]
    layers = [last_layer(ensemble.members[entry.name], batch, raw[entry.name]) for entry in voters]
    designs, old_weights = (
        [layer.designs for layer in layers],
        np.array([layer.term.weight for layer in layers]),
    )
    task, before = manifest.funniness_task, blend(ensemble.calibrated(raw))
    ratings = before[task][:, 0]

    probability, rating, thresholds = np.empty((3, len(typed)))
    for fitted, held_out in stratified_folds(truth):
        fold = refit(designs, old_weights, truth, fitted)
        probability[held_out], thresholds[held_out] = fold.probability(designs, held_out), fold.threshold
        slope, intercept = _rating_line(ratings, labels, task, fitted)
        rating[held_out] = link(task, slope * ratings[held_out] + intercept)
    after = with_derived({"joke": probability[:, None], task: rating[:, None]})
    adaptation = Adaptation(
        rows=len(typed),
        jokes=int(truth.sum()),
        before=measure(BatchPrediction({name: before[name] for name in after}, manifest.threshold), labels),
        after=measure(BatchPrediction(after), labels) | verdict_metrics(truth, probability >= thresholds),
        gain=_gain_interval(truth, before["joke"][:, 0] >= manifest.threshold, probability >= thresholds),
    )

    # The examples stay behind, since their labels are of the old idea of humor.
    copy_files(
        ensemble.folder, [name for name in manifest.files if Path(name).name not in EXAMPLE_FILES], folder
    )
    final = refit(designs, old_weights, truth, every_row)
    for entry, layer, corrections, weight in zip(
        voters, layers, final.corrections, final.weights, strict=True
    ):
        entry.tasks["joke"] = layer.store(corrections, float(weight), folder / entry.name)
    _store_rating_line(manifest, *_rating_line(ratings, labels, task, every_row))
    manifest.threshold = final.threshold
    old = manifest.scores
    manifest.scores = Scores(
        corpus=old.corpus,
        train_rows=old.train_rows,
        written_texts=old.written_texts,
        rated=old.rated,
        blend=ScoreRow(name="blend", out_of_fold=adaptation.after),
        histograms=histograms(truth, probability),
        adaptation=adaptation,
    )
    finish_bundle(folder, manifest, card(manifest))
