"""Measure a run: out-of-fold from its checkpoints, and on the test rows from its exported bundle."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from humor.bundle.scores import Metrics, ScoreRow, Scores
from humor.ensemble.blend import MemberOutput, blend, calibrate
from humor.evaluation.labels import Labels
from humor.evaluation.metrics import BatchPrediction, f1, intervals, measure
from humor.explain.layers import probe
from humor.model import Model
from humor.tasks import Array, Task
from train.blend import Blend, fit_blend
from train.data.corpus import Corpus, Rows
from train.data.restyling import CHANGES
from train.recipes.schema import Recipe

SHORTCUT_ROWS = 500  # of jokes, and of statements
LENGTHS = {"1–8": (1, 8), "9–14": (9, 14), "15–20": (15, 20), "21+": (21, np.inf)}
_CHUNK = 1000


def _alone(given: Sequence[MemberOutput], name: str, like: BatchPrediction, labels: Labels) -> Metrics:
    """One member's scores, as if it were the whole ensemble."""
    figures = blend([replace(each, weight=1.0) for each in given if each.member == name])
    return measure(replace(like, values=figures), labels)


def measure_out_of_fold(
    recipe: Recipe,
    corpus: Corpus,
    fitted: Blend,
    held_out: dict[str, tuple[NDArray, Array]],
    test_raw: dict[str, Array],
) -> Scores:
    """`held_out` also holds teachers and baselines. No bundle has a baseline, hence `test_raw`."""
    labels = corpus.train.labels
    rows = []
    for name, (covered, outputs) in held_out.items():
        role, gold = recipe.members[name].role, corpus.train.take(covered)
        entries = fitted.entries if role == "member" else fit_blend(recipe, {name: outputs}, gold).entries
        entry = next(each for each in entries if each.name == name)
        part = f", {len(covered):,} rows" if len(covered) < len(labels) else ""
        row = ScoreRow(name=name if role == "member" else f"{name} ({role}{part})")
        row.out_of_fold = _alone(calibrate(entry, outputs[None]), name, fitted.out_of_fold, gold.labels)
        if name in test_raw:
            row.test = _alone(calibrate(entry, test_raw[name]), name, fitted.out_of_fold, corpus.test.labels)
        rows.append(row)
    later = fitted.later_rows
    return Scores(
        corpus=corpus.name,
        comparable=corpus.whole_haha,
        train_rows=len(labels),
        test_rows=len(corpus.test.texts),
        blend=ScoreRow(name="blend", out_of_fold=measure(fitted.out_of_fold, labels)),
        members=rows,
        later_rows={} if later is None else measure(fitted.out_of_fold.take(later), labels.take(later)),
    )


def _opinions(model: Model, texts: list[str], title: str) -> list[MemberOutput]:
    read = [text[: model.ensemble.reads_to(text)] for text in texts]
    starts = tqdm(range(0, len(read), _CHUNK), title, leave=False)
    chunks = [model.ensemble.outputs(read[start : start + _CHUNK]) for start in starts]
    return [
        replace(same[0], folds=np.hstack([o.folds for o in same]), value=np.vstack([o.value for o in same]))
        for same in zip(*chunks, strict=True)
    ]


def shortcuts(model: Model, rows: Rows, probability: Array) -> dict[str, Metrics]:
    """For each change, the share of verdicts it flips among the tweets that it alters."""
    found: dict[str, Metrics] = {name: {} for name in CHANGES}
    threshold = model.manifest.threshold
    for name, change in tqdm(CHANGES.items(), "shortcuts"):
        for kind, label in (("statements", 0), ("jokes", 1)):
            random = np.random.default_rng(0)
            chosen = random.permutation(np.flatnonzero(rows.labels.joke == label))[:SHORTCUT_ROWS]
            changed = {
                row: text for row in chosen if (text := change(rows.texts[row], random)) != rows.texts[row]
            }
            if changed:
                before = probability[[*changed]]
                after = blend(_opinions(model, [*changed.values()], name))["joke"]
                found[name][f"{kind}_flipped"] = float(((before >= threshold) != (after >= threshold)).mean())
                found[name][f"{kind}_shift"] = float((after - before).mean())
    return found


def _by_length(answers: BatchPrediction, rows: Rows) -> dict[str, Metrics]:
    words = np.array([len(text.split()) for text in rows.texts])
    groups = {name: np.flatnonzero((words >= low) & (words <= high)) for name, (low, high) in LENGTHS.items()}
    return {
        name: {"rows": len(group), **measure(answers.take(group), rows.labels.take(group))}
        for name, group in groups.items()
        if len(group)
    }


def _probe_scores(model: Model, rows: Rows) -> dict[str, list[float]]:
    """Of each encoder's first fold, the one that explains."""
    texts = [model.ensemble.prepare(text) for text in rows.texts]
    return {
        name: [f1(rows.labels.joke, layer >= 0.5) for layer in probe(encoder, texts, fold=0).T]
        for name, encoder in tqdm(model.ensemble.encoders.items(), "probes")
    }


def measure_bundle(model: Model, test: Rows, out_of_fold: Scores) -> Scores:
    scores = out_of_fold.model_copy(deep=True)
    given = _opinions(model, test.texts, "test rows")
    figures: dict[Task, Array] = blend(given)
    answers = BatchPrediction(figures, model.manifest.threshold, model.manifest.target_threshold)
    scores.blend.test = measure(answers, test.labels)
    for row in scores.members:
        row.test = row.test or _alone(given, row.name, answers, test.labels)
    scores.intervals = intervals(answers, test.labels)
    scores.by_length = _by_length(answers, test)
    scores.shortcuts = shortcuts(model, test, figures["joke"])
    scores.probes = _probe_scores(model, test)
    return scores
