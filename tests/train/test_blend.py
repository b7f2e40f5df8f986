"""Fitting the blend: calibration, weights and thresholds, and the rows that they rest on."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from humor.evaluation.labels import read_labels
from humor.files.table import Table
from tests.conftest import start
from train.blend import fit_blend, uncalibrated_entry
from train.data.corpus import Rows
from train.data.haha import FIRST_LATER_ROW, load_haha
from train.export.card import render_card
from train.recipes.loading import load_recipe

FITTED = ["blend.calibrate=true", "blend.threshold=none"]


def rows_of(jokes, later=None):
    labels = read_labels(Table(["is_humor"], [[int(joke)] for joke in jokes]))
    return Rows([""] * len(labels), labels, later=later)


def blend_of(recipe, raw, rows, everyday=0):
    entries = [uncalibrated_entry(recipe, name, recipe.folds) for name in raw]
    return fit_blend(recipe, entries, raw, rows, everyday)


def test_the_blend_calibrates_and_ignores_noise():
    random = np.random.default_rng(0)
    logit = random.normal(0, 2, (4000, 1))
    jokes = random.random(logit.shape) < expit(logit)
    raw = {"bert-classifier": 3 * logit[None] + 1, "nbsvm": random.normal(size=(1, *logit.shape))}
    blend = blend_of(load_recipe("paper", FITTED), raw, rows_of(jokes[:, 0]))
    assert blend.entries[0].tasks["joke"].weight > 0.9
    assert blend.predict(raw).values["joke"] == pytest.approx(expit(logit), abs=0.05)
    assert 0.3 < blend.threshold < 0.5


@pytest.mark.parametrize("later_jokes", [30, 70])
def test_later_rows_are_all_kept_and_get_the_share_of_jokes_of_the_whole(later_jokes):
    jokes = np.r_[np.arange(900) < 400 - later_jokes, np.arange(100) < later_jokes]
    chosen = rows_of(jokes, np.arange(1000) >= 900).later_rebalanced()
    assert {*chosen} == {*range(900, 1000)}
    assert jokes[chosen].mean() == pytest.approx(0.4, abs=0.01)


def test_too_few_later_rows_are_not_calibrated_on():
    rows = rows_of(np.arange(1000) % 2, np.arange(1000) >= 900)
    assert rows.later_rebalanced() is not None
    assert rows.sample(100, seed=0).later_rebalanced() is None


@pytest.mark.parametrize(("later_rows", "calibrated"), [("true", True), ("false", False)])
def test_easy_earlier_rows_do_not_make_the_blend_too_sure_of_later_ones(later_rows, calibrated):
    random = np.random.default_rng(0)
    jokes, later = random.random(12_000) < 0.4, np.arange(12_000) >= 8000
    raw = random.normal(np.where(jokes, 1, np.where(later, -1, -4)))[None, :, None]
    recipe = load_recipe("paper", [*FITTED, f"blend.later_rows={later_rows}"])
    said = blend_of(recipe, {"nbsvm": raw}, rows_of(jokes, later)).predict({"nbsvm": raw}).values["joke"]
    assert (abs(said[later].mean() - jokes[later].mean()) < 0.02) == calibrated


def test_a_run_reports_the_later_rows_only_where_it_has_them(tmp_path, smoke_model):
    assert "collected last" not in render_card(smoke_model.manifest)
    run = start("smoke", tmp_path, ["blend.later_rows=true"])
    assert run.run(stage="nbsvm").later_rows == {}

    def with_later_rows(corpus):
        return replace(corpus, train=replace(corpus.train, later=np.arange(len(corpus.train.texts)) % 2 == 0))

    run = start("smoke", tmp_path, ["blend.later_rows=true"], change_corpus=with_later_rows)
    scores = run.run(stage="nbsvm")
    assert scores.later_rows["f1"] > 0.7
    measured = smoke_model.manifest.scores.model_copy(update={"later_rows": scores.later_rows})
    card = render_card(smoke_model.manifest.model_copy(update={"scores": measured}))
    assert f"joke F1 is\n{scores.later_rows['f1']:.3f}." in card


def test_the_later_rows_of_the_corpus_are_richer_in_jokes(corpus_folder):
    corpus = load_haha(corpus_folder)
    jokes = corpus.train.labels.joke
    assert jokes[FIRST_LATER_ROW - 500 : FIRST_LATER_ROW].mean() < 0.4
    assert jokes[corpus.train.later][:500].mean() > 0.5
    assert corpus.test.later is None


def test_everyday_rows_shape_the_joke_task_and_no_other():
    random = np.random.default_rng(0)
    rated = Table(["is_humor", "humor_rating"], [[n % 2, 2 + n % 3 if n % 2 else None] for n in range(200)])
    rows = Rows([""] * 200, read_labels(rated))
    raw = random.normal(2, 1, (1, 300, 2))
    recipe = load_recipe("compact")
    alone = blend_of(recipe, {"nbsvm": raw[:, :200]}, rows)
    both = blend_of(recipe, {"nbsvm": raw}, rows.followed_by(rows_of(np.ones(100))), everyday=100)
    assert both.entries[0].tasks["joke"] != alone.entries[0].tasks["joke"]
    assert both.entries[0].tasks["funniness"] == alone.entries[0].tasks["funniness"]
    assert both.funniness_percentiles == alone.funniness_percentiles
