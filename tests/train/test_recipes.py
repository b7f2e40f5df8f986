import numpy as np
import pytest

from humor import HumorError
from train.encoders.domain_adaptation import halves, mask_tokens
from train.recipes.loading import load_recipe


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
    hidden, answers = mask_tokens(ids, real, 1, 1000, np.random.default_rng(0))
    asked = answers == 7
    assert not asked[:, 0].any()
    assert (hidden[~asked] == 7).all()
    assert (asked.mean(), (hidden[asked] == 1).mean()) == pytest.approx((0.15, 0.8), abs=0.03)
