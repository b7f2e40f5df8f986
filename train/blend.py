"""The blends (the paper's step 6): calibration, weights and thresholds, fitted on rows that no member saw."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

from humor.bundle.manifest import BlendTerm, MemberEntry
from humor.bundle.scores import Metrics
from humor.ensemble.blend import blend, calibrate, link
from humor.evaluation.metrics import BatchPrediction, f1, macro_f1, measure
from humor.tasks import RANGE, WIDTH, Array, Task, columns
from train.data.corpus import Rows
from train.recipes.schema import Recipe

RawOutputs = dict[str, Array]  # for each member, folds × texts × columns
Calibration = tuple[float, Array]  # scale, and a bias for each column


def _fit_calibration(task: Task, raw: Array, truth: Array, shrinkage: float) -> Calibration:
    """Platt scaling for probabilities; for ratings, a line that shrinks them toward the mean."""

    def loss(parameters: Array) -> tuple[float, Array]:
        z = parameters[0] * raw + parameters[1:]
        if task in RANGE:
            value, slope = ((z - truth) ** 2).sum() / 2, z - truth
        elif task == "mechanism":
            value, slope = -(truth * log_softmax(z, axis=1)).sum(), link(task, z) - truth
        else:
            value, slope = (np.logaddexp(0, z) - truth * z).sum(), expit(z) - truth
        # The pull toward no change keeps tiny or separable data from running off.
        pull = parameters - identity
        gradient = np.r_[(slope * raw).sum(), slope.sum(axis=0)] + shrinkage * pull
        return float(value + shrinkage / 2 * pull @ pull), gradient

    identity = np.r_[1.0, np.zeros(raw.shape[1])]
    bounds = [(0, None)] + [(None, None)] * raw.shape[1]
    found = minimize(loss, identity, jac=True, method="L-BFGS-B", bounds=bounds).x
    return float(found[0]), found[1:]


def _weigh(task: Task, calibrated: Array, truth: Array, stretch: bool) -> tuple[Array, float, float]:
    """Non-negative weights that sum to 1, by least squares, and a shared (stretch, shift).

    A mean of calibrated members is less sure than it could be. The blend itself may not be touched,
    or the contributions would not add up, so the remedy is applied to every member beforehand.
    """
    count = len(calibrated)

    def loss(parameters: Array) -> float:
        values = link(task, parameters[-2] * calibrated + parameters[-1])
        return float(100 * ((np.tensordot(parameters[:count], values, 1) - truth) ** 2).sum(axis=1).mean())

    found = minimize(
        loss,
        np.r_[np.full(count, 1 / count), 1, 0],
        method="SLSQP",
        bounds=[(0, 1)] * count + ([(0.5, 2), (-3, 3)] if stretch else [(1, 1), (0, 0)]),
        constraints={"type": "eq", "fun": lambda parameters: parameters[:count].sum() - 1},
    ).x
    weights = found[:count].clip(0).round(3)
    return weights / weights.sum(), float(found[-2]), float(found[-1])


def _prior_correction(calibrated: Array, weights: Array, truth: Array) -> Array:
    """The bias toward rare mechanisms that gives the best macro-F1, where each counts alike."""
    rarity = -np.log((truth.sum(axis=0) + 1) / len(truth)) * truth.any(axis=0)
    strengths = np.linspace(0, 1.2, 25)
    blends = (np.tensordot(weights, link("mechanism", calibrated + s * rarity), 1) for s in strengths)
    return _peak(strengths, [macro_f1(truth, each) for each in blends]) * rarity


def _peak(grid: Array, scores: list[float]) -> float:
    """Where a noisy curve is highest, after smoothing: its raw maximum is mostly luck."""
    smooth = gaussian_filter1d(scores, sigma=len(grid) / 20, mode="nearest")
    best = np.flatnonzero(smooth >= smooth.max() - 1e-9)
    return round(float(grid[best[len(best) // 2]]), 4)


def best_threshold(truth: Array, probability: Array) -> float:
    grid = np.arange(0.1, 0.8, 0.01)
    return _peak(grid, [f1(truth, probability >= threshold) for threshold in grid])


def _unchanged(task: Task, weight: float) -> BlendTerm:
    return BlendTerm(weight=weight, scale=1, bias=[0] * WIDTH[task])


def _fit_task(recipe: Recipe, task: Task, raws: dict[str, Array], truth: Array) -> dict[str, BlendTerm]:
    if not len(truth):  # a few validation rows may have no label for the task
        return {name: _unchanged(task, 1 / len(raws)) for name in raws}
    fitted = recipe.blend.calibrate
    lines: list[Calibration] = [(1.0, np.zeros(WIDTH[task]))] * len(raws)
    if fitted:
        lines = [_fit_calibration(task, raw, truth, recipe.blend.shrinkage) for raw in raws.values()]
    calibrated = np.array(
        [scale * raw + bias for (scale, bias), raw in zip(lines, raws.values(), strict=True)]
    )
    weights, stretch, shift = _weigh(task, calibrated, truth, stretch=fitted and len(raws) > 1)
    if recipe.blend.use_published_weights and len(raws) > 1:
        published = recipe.blend.published_weights[task]
        weights, stretch, shift = np.array([published[name] for name in raws]), 1, 0
    shifts = np.full(WIDTH[task], shift, float)
    if task == "mechanism" and fitted:
        shifts += _prior_correction(stretch * calibrated, weights, truth)
    return {
        name: BlendTerm(weight=weight, scale=stretch * scale, bias=(stretch * bias + shifts).tolist())
        for name, weight, (scale, bias) in zip(raws, weights, lines, strict=True)
    }


def uncalibrated_entry(recipe: Recipe, name: str, fitted_folds: int) -> MemberEntry:
    spec = recipe.members[name]
    return MemberEntry(
        name=name,
        kind=spec.kind,
        outputs=spec.tasks,
        tasks={task: _unchanged(task, 1) for task in spec.tasks},
        folds=spec.exported_models(fitted_folds),
        **spec.entry_fields(recipe),
    )


@dataclass(frozen=True)
class Blend:
    entries: list[MemberEntry]
    threshold: float = 0.5
    target_threshold: float = 0.5
    funniness_percentiles: tuple[float, ...] = ()  # of the jokes that it was fitted on
    later_rows: Metrics = field(default_factory=dict)  # its scores there, if the joke task was fitted there

    def predict(self, raw: RawOutputs, only: str | None = None) -> BatchPrediction:
        """With `only`, that member's prediction, as if it were the whole ensemble."""
        entries = [entry for entry in self.entries if only in (None, entry.name)]
        outputs = [output for entry in entries for output in calibrate(entry, raw[entry.name])]
        if only:
            outputs = [replace(output, weight=1.0) for output in outputs]
        return BatchPrediction(blend(outputs), self.threshold, self.target_threshold)


def fit_blend(
    recipe: Recipe, members: Sequence[MemberEntry], raw: RawOutputs, rows: Rows, everyday: int = 0
) -> Blend:
    """Blend the members that are in `raw`, given their outputs for rows that they were not fitted on.

    The last `everyday` rows are the exam's. They shape the joke task and nothing else.
    """
    entries = [entry.model_copy(deep=True) for entry in members if entry.name in raw]
    labels, count = rows.labels, len(rows.texts) - everyday
    for_all_tasks = np.arange(len(labels)) < count
    fitted_on = {task: np.flatnonzero(labels.known(task) & for_all_tasks) for task in WIDTH}
    later = rows.take(np.arange(count)).later_rebalanced() if recipe.blend.later_rows else None
    if later is not None:
        fitted_on["joke"] = later
    if everyday:
        copies = np.tile(fitted_on["joke"], recipe.blend.validation_weight)
        fitted_on["joke"] = np.r_[copies, np.arange(count, len(labels))]
    for task, known in fitted_on.items():
        serving = [entry for entry in entries if task in entry.outputs]
        if not serving:
            continue
        means = {e.name: raw[e.name].mean(axis=0)[known, columns(e.outputs)[task]] for e in serving}
        terms = _fit_task(
            recipe, task, {n: m.astype(float) for n, m in means.items()}, labels.of(task)[known]
        )
        for entry in serving:
            entry.tasks[task] = terms[entry.name]
    blended = Blend(entries).predict(raw).values

    def threshold(task: Task) -> float:
        known = fitted_on[task]
        if task not in blended or not len(known):
            return 0.5
        return best_threshold(labels.of(task)[known], blended[task][known])

    joke_threshold = threshold("joke") if recipe.blend.threshold is None else recipe.blend.threshold
    fitted = Blend(entries, joke_threshold, threshold("targets"))
    if "funniness" in blended:
        jokes = for_all_tasks & (labels.joke == 1)
        percentiles = np.percentile(blended["funniness"][jokes], range(101)).round(4)
        fitted = replace(fitted, funniness_percentiles=tuple(percentiles.tolist()))
    if later is not None:
        fitted = replace(fitted, later_rows=measure(fitted.predict(raw).take(later), labels.take(later)))
    return fitted
