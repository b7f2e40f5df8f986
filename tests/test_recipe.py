import numpy as np
import pytest
from scipy.special import expit

from humor import HumorError
from humor.files.table import Table
from humor.labels import read_labels
from train.blend import fit_blend
from train.domain_adaptation import halves, hide
from train.recipe import load_recipe


def test_paper_has_the_published_values():
    recipe = load_recipe("paper")
    base, trees = recipe.bases["bert"], recipe.members["lightgbm"]
    assert (recipe.folds, recipe.preparation) == (5, "none")
    assert (base.adapt_epochs, base.next_sentence, base.adapt_on_test_text) == (10, True, True)
    for name in ("bert-classifier", "bert-regressor"):
        spec = recipe.members[name]
        assert (spec.batch, spec.epochs, spec.schedule, spec.keep_best_epoch) == (32, 4, "one-cycle", True)
    assert (trees.bagging_fraction, trees.feature_fraction) == (0.7, 0.7)


def test_no_test_text_shapes_compact():
    assert not any(base.adapt_on_test_text for base in load_recipe("compact").bases.values())


def test_any_value_can_be_overridden():
    changes = [
        "bases.bert.model=user/beto",
        "encoders.epochs=2",
        "members.bert-regressor.epochs=3",
        "blend.threshold=none",
    ]
    recipe = load_recipe("paper", changes)
    assert recipe.bases["bert"].model == "user/beto"
    assert [recipe.members[name].epochs for name in ("bert-classifier", "bert-regressor")] == [2, 3]
    assert recipe.blend.threshold is None
    assert load_recipe("compact", ["encoders.epochs=7"]).members["minilm"].epochs == 7


@pytest.mark.parametrize(
    ("name", "override", "message"),
    [
        ("papre", "seed=1", "Choose one of best, compact, paper, smoke"),
        ("paper", "members.nbsvm.see=1", "see"),
        ("paper", "folds=1", "folds"),
        ("paper", "folds", "KEY=VALUE"),
        ("paper", "members.bert-classifier.base=x", "unknown base"),
        ("compact", "blend.use_published_weights=true", "no published weights"),
    ],
)
def test_a_bad_recipe_is_explained(name, override, message):
    with pytest.raises(HumorError, match=message):
        load_recipe(name, [override])


def test_sentence_pairs_and_masks():
    assert halves("Uno. Dos tres cuatro.\nCinco seis siete ocho") == (
        "Uno. Dos tres cuatro.",
        "Cinco seis siete ocho",
    )
    assert halves("uno dos tres cuatro") == ("uno dos", "tres cuatro")
    ids = np.full((100, 100), 7)
    real = np.ones_like(ids)
    real[:, 0] = 0
    hidden, answers = hide(ids, real, 1, 1000, np.random.default_rng(0))
    asked = answers == 7
    assert not asked[:, 0].any()
    assert (hidden[~asked] == 7).all()
    assert (asked.mean(), (hidden[asked] == 1).mean()) == pytest.approx((0.15, 0.8), abs=0.03)


def test_the_blend_calibrates_and_ignores_noise():
    random = np.random.default_rng(0)
    logit = random.normal(0, 2, (4000, 1))
    jokes = random.random(logit.shape) < expit(logit)
    labels = read_labels(Table(["is_humor"], [[int(joke)] for joke in jokes[:, 0]]))
    raw = {"bert-classifier": 3 * logit + 1, "nbsvm": random.normal(size=logit.shape)}
    blend = fit_blend(load_recipe("paper", ["blend.calibrate=true", "blend.threshold=none"]), raw, labels)
    assert blend.entries[0].tasks["joke"].weight > 0.9
    assert blend.out_of_fold.figures["joke"] == pytest.approx(expit(logit), abs=0.05)
    assert 0.3 < blend.out_of_fold.threshold < 0.5
