"""Fit the blend on rows that no member saw, and score the run there. Test rows only ever report."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from humor.adapt.share import histograms
from humor.bundle.manifest import MemberEntry
from humor.bundle.scores import Metrics, ScoreRow, Scores, SomeFolds
from humor.console import notify
from humor.evaluation.metrics import BatchPrediction, calibration_bins, f1, intervals, measure
from humor.evaluation.slices import by_length, measure_slices
from humor.tasks import Array
from train.blend import Blend, RawOutputs, fit_blend
from train.data.corpus import Corpus, Rows
from train.data.everyday import as_rows, read_exam
from train.data.restyling import SHORTCUTS
from train.export.everyday_scores import everyday_scores
from train.export.staging import StagedMembers
from train.members.fitter import Fitter
from train.recipes.schema import Recipe

FEWEST_TO_TRUST = 100  # validation rows
SHORTCUT_ROWS = 500  # of jokes, and of statements


def _unexported_row(fitter: Fitter, baseline: StagedMembers | None) -> ScoreRow:
    """A teacher's or a baseline's scores, under a calibration of its own."""
    corpus, (rows, outputs) = fitter.data.corpus, fitter.out_of_fold()
    raw, gold = {fitter.name: outputs[None]}, corpus.train.take(rows)
    alone = fit_blend(fitter.recipe, [fitter.entry], raw, gold)
    part = f", {len(rows):,} rows" if len(rows) < len(corpus.train.texts) else ""
    row = ScoreRow(name=f"{fitter.name} ({fitter.spec.role}{part})")
    row.out_of_fold = measure(alone.predict(raw), gold.labels)
    if baseline:
        row.test = measure(alone.predict(baseline.raw(corpus.test.texts, row.name)), corpus.test.labels)
        baseline.discard()
    return row


def unexported_rows(
    fitters: Sequence[Fitter], stage: Callable[[Fitter], StagedMembers] | None
) -> list[ScoreRow]:
    """With `stage`, baselines are scored on the test rows too."""
    return [
        _unexported_row(fitter, stage(fitter) if stage and fitter.spec.role == "baseline" else None)
        for fitter in fitters
        if fitter.spec.role != "member" and fitter.folds
    ]


def _fill(scores: Scores, rows_name: str, blend: Blend, raw: RawOutputs, rows: Rows) -> None:
    """Score each member in `raw` alone, and the blend if they are all there."""
    labels = rows.labels if scores.rated else replace(rows.labels, rating=np.full(len(rows.texts), np.nan))
    for row in scores.members:
        if row.name in raw:
            setattr(row, rows_name, measure(blend.predict(raw, only=row.name), labels))
    if len(raw) == len(scores.members):
        predicted = blend.predict(raw)
        setattr(scores.blend, rows_name, measure(predicted, labels))
        if rows_name != "test" and "joke" in predicted.values:
            scores.histograms = histograms(labels.joke, predicted.values["joke"][:, 0])


def _add_everyday_scores(
    scores: Scores, half: str, blend: Blend, staged: StagedMembers, corpus: Corpus
) -> None:
    """Not for a user's own file, whose idea of a joke may be another."""
    if not corpus.share_of_haha or not any("joke" in entry.outputs for entry in blend.entries):
        return

    def joke_probability(texts: list[str]) -> Array:
        return blend.predict(staged.raw(texts, "everyday texts")).values["joke"][:, 0]

    scores.everyday[half] = everyday_scores(read_exam(half), joke_probability, blend.threshold)


def _fit_with_everyday(
    recipe: Recipe, entries: Sequence[MemberEntry], raw: RawOutputs, validation: Rows, staged: StagedMembers
) -> Blend:
    """The exam's choosing half shapes the joke task, beside the validation rows."""
    everyday = as_rows(read_exam("choose"))
    more = staged.raw(everyday.texts, "everyday texts")
    both = {name: np.concatenate([raw[name], more[name]], axis=1) for name in raw}
    return fit_blend(recipe, entries, both, validation.followed_by(everyday), len(everyday.texts))


def blend_and_validate(
    recipe: Recipe, corpus: Corpus, members: Sequence[Fitter], staged: StagedMembers
) -> tuple[Blend, Scores]:
    """The blend is fitted out-of-fold, unless some member's folds cannot speak for what is exported."""
    scores = Scores(
        corpus=corpus.name,
        comparable=corpus.whole_haha,
        rated=corpus.rated,
        train_rows=len(corpus.train.texts),
        written_texts=max(fitter.count_written() for fitter in members),
        members=[ScoreRow(name=fitter.name) for fitter in members],
    )
    entries = [fitter.entry for fitter in members]
    held_out = {fitter.name: fitter.out_of_fold() for fitter in members if fitter.folds}
    if held_out:
        rows, _ = next(iter(held_out.values()))  # all members hold out the same
        out_of_fold, gold = {name: raw[None] for name, (_, raw) in held_out.items()}, corpus.train.take(rows)
        blend = fit_blend(recipe, entries, out_of_fold, gold)
        _fill(scores, "out_of_fold", blend, out_of_fold, gold)
        if members[0].lacks_folds:
            scores.some_folds = SomeFolds(numbers=members[0].chosen_folds, of=recipe.folds, rows=len(rows))
        if all(len(fitter.folds) == 1 and not fitter.spec.merge for fitter in members):
            scores.train_rows -= len(rows)  # no member has seen them
    if corpus.validation:
        raw = staged.raw(corpus.validation.texts, "validation rows")
        scores.validation_rows = len(corpus.validation.texts)
        with_everyday = recipe.blend.everyday and corpus.share_of_haha > 0
        as_fitted = all(fitter.spec.exported_as_fitted for fitter in members)
        scores.fitted_on_validation = with_everyday or not as_fitted
        if with_everyday:
            blend = _fit_with_everyday(recipe, entries, raw, corpus.validation, staged)
        elif not as_fitted:
            if scores.validation_rows < FEWEST_TO_TRUST:
                notify(
                    f"The blend is fitted on only {scores.validation_rows} validation rows, so its weights "
                    "and threshold are rough. To fit it out-of-fold, add --set validation=0 --set "
                    "blend.everyday=false --set encoders.cross_validate=true --set encoders.merge=true."
                )
            blend = fit_blend(recipe, entries, raw, corpus.validation)
        _fill(scores, "validation", blend, raw, corpus.validation)
        _add_everyday_scores(scores, "choose", blend, staged, corpus)
    scores.later_rows = blend.later_rows
    return blend, scores


def add_test_scores(scores: Scores, blend: Blend, staged: StagedMembers, corpus: Corpus) -> None:
    scores.test_rows = len(corpus.test.texts)
    _fill(scores, "test", blend, staged.raw(corpus.test.texts, "test rows"), corpus.test)
    _add_everyday_scores(scores, "report", blend, staged, corpus)


def _shortcuts(
    blend: Blend, staged: StagedMembers, rows: Rows, predicted: BatchPrediction
) -> dict[str, Metrics]:
    """For each change, the share of verdicts it flips among the tweets that it alters."""
    found: dict[str, Metrics] = {name: {} for name in SHORTCUTS}
    for name, change in SHORTCUTS.items():
        for kind, label in (("statements", 0), ("jokes", 1)):
            random = np.random.default_rng(0)
            chosen = random.permutation(np.flatnonzero(rows.labels.joke == label))[:SHORTCUT_ROWS]
            changed = {
                row: text for row in chosen if (text := change(rows.texts[row], random)) != rows.texts[row]
            }
            if changed:
                before = predicted.values["joke"][[*changed]]
                after = blend.predict(staged.raw([*changed.values()], name)).values["joke"]
                flipped = (before >= blend.threshold) != (after >= blend.threshold)
                found[name][f"{kind}_flipped"] = float(flipped.mean())
                found[name][f"{kind}_shift"] = float((after - before).mean())
    return found


def add_card_scores(scores: Scores, blend: Blend, staged: StagedMembers, test: Rows) -> None:
    """What the model card reports beyond the headline."""
    predicted = blend.predict(staged.raw(test.texts, "test rows"))
    scores.intervals = intervals(predicted, test.labels)
    scores.calibration = calibration_bins(test.labels.joke, predicted.values["joke"][:, 0])
    scores.by_length = measure_slices(by_length(test.texts), predicted, test.labels)
    scores.shortcuts = _shortcuts(blend, staged, test, predicted)
    for name, readings in staged.probes(test.texts).items():
        scores.probes[name] = [f1(test.labels.joke, layer >= 0.5) for layer in readings.T]
