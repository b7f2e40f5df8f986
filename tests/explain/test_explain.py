from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import humor
from humor.explain.attention import by_word
from humor.explain.comparison import changed_passages
from humor.explain.deletion import Deletions
from humor.explain.pairs import interactions
from humor.explain.words import attribute, standard_error, starting_words
from humor.preparation import prepare
from humor.ui import views
from humor.ui.documents import explanation_document
from tests.conftest import JOKE

TEXT = "-Mi suegra, mi suegra 🦩\r\n-¿Que\u0301? https://t.co/x"


def test_words_are_the_users_own_and_their_effects_add_up(any_model):
    explanation = any_model.explain(TEXT, all_folds=True)
    words = explanation.words
    expected = [
        "-",
        "Mi",
        "suegra",
        ",",
        "mi",
        "suegra",
        "🦩",
        "\r\n",
        "-",
        "¿",
        "Que\u0301",
        "?",
        "https://t.co/x",
    ]
    assert [word.text for word in words] == [TEXT[word.start : word.end] for word in words] == expected
    fitted, prediction = any_model.manifest.funniness_task, explanation.prediction
    for task, figure in (("joke", prediction.joke_probability), (fitted, getattr(prediction, fitted))):
        effects = [word.effects[task] for word in words]
        assert explanation.baseline[task] + sum(e.total for e in effects) == pytest.approx(figure, abs=1e-5)
        for effect in effects:
            assert effect.by_member.keys() == {m.name for m in prediction.members if m.task == task}
            assert sum(effect.by_member.values()) == pytest.approx(effect.total)
    strengths = [abs(pair.interaction) for pair in explanation.pairs]
    assert strengths == sorted(strengths, reverse=True)
    assert all(0 <= pair.first < pair.second < len(words) for pair in explanation.pairs)
    assert {layer.member for layer in explanation.layers} == any_model.ensemble.encoders.keys()
    assert explanation.layers[0].layer == 0
    assert all(0 <= layer.joke_probability <= 1 and layer.probe_f1 > 0.5 for layer in explanation.layers)
    assert {ngram.member for ngram in explanation.ngrams} == {"nbsvm", "lightgbm"}


def test_an_explanation_is_repeatable_and_a_link_has_no_effect(model):
    explanation = model.explain(TEXT)
    assert explanation == model.explain(TEXT)
    assert explanation.words[-1].effects["joke"].total == 0
    assert {"prediction", "method", "words", "pairs", "layers"} <= explanation.to_dict().keys()


def test_one_fold_explains_unless_all_are_asked_for(smoke_model):
    one, every = smoke_model.explain(JOKE), smoke_model.explain(JOKE, all_folds=True)
    assert [notice.code for notice in one.notices] == ["one_fold"]
    assert every.notices == ()
    assert one.prediction == every.prediction
    assert one.layers != every.layers


def game(count, value):
    def figures(masks):
        return np.array([float(value(mask)) for mask in masks])

    return SimpleNamespace(
        text="a " * count,
        words=[(2 * n, 2 * n + 1) for n in range(count)],
        contributions=lambda m: figures(m)[:, None],
        joke_probability=figures,
    )


@pytest.mark.parametrize("count", [3, 8, 24, 100])
def test_effects_credit_words_that_single_deletions_would_hide(count):
    found = attribute(game(count, lambda kept: 0.2 + 0.6 * (kept[0] or kept[1]) - 0.1 * kept[2]))
    assert found.baseline == pytest.approx([0.2])
    assert found.effects[:, 0] == pytest.approx([0.3, 0.3, -0.1] + [0] * (count - 3), abs=1e-6)
    assert standard_error(found.estimates) == pytest.approx(0)


def test_only_words_whose_effect_depends_on_the_order_have_noise():
    found = attribute(game(24, lambda kept: (kept[1] and kept[9] and kept[17]) + 0.5 * kept[5]))
    assert np.flatnonzero(standard_error(found.estimates) > 1e-9).tolist() == [1, 9, 17]


def test_orders_start_at_clauses():
    words = ["a"] * 7 + [",", "b", "b", "b", "b", "."] + ["c"] * 5
    assert starting_words(words, 3) == [0, 8, 13]


def test_pairs_find_the_words_that_need_each_other():
    together = game(9, lambda kept: 0.5 * (kept[2] and kept[7]) + 0.1 * kept[4])
    first, second, *_ = interactions(together, attribute(together).effects[:, 0])
    assert first == pytest.approx((2, 7, 0.5))
    assert second[2] == pytest.approx(0)


def test_the_reading_scores_each_beginning_and_ends_at_the_verdict(any_model):
    explanation = any_model.explain(TEXT)
    steps = explanation.to_dict()["reading"]
    assert [step["end"] for step in steps] == [word.end for word in explanation.words]
    assert steps[-1]["joke_probability"] == explanation.prediction.joke_probability
    beginnings = any_model.predict([TEXT[: step["end"]] for step in steps])
    assert [step["joke_probability"] for step in steps] == pytest.approx(
        [beginning.joke_probability for beginning in beginnings], abs=1e-4
    )


def test_changed_passages_add_up_to_the_difference(model):
    before, after = model.predict(["Mi gato come poco, dicen.", "Mi suegra come poco hoy, dicen"])
    passages = changed_passages(model.ensemble, before, after)
    assert [(before.text[slice(*p.before)], after.text[slice(*p.after)]) for p in passages] == [
        ("gato", "suegra"),
        ("", "hoy"),
        (".", ""),
    ]
    assert sum(p.effect for p in passages) == pytest.approx(after.joke_probability - before.joke_probability)


def test_deleting_a_word_neither_glues_nor_adds_others(model):
    deletions = Deletions(model.ensemble, "uno,dos\n-tres")
    variants = [deletions.variant(keep) for keep in ~np.eye(6, dtype=bool)]
    assert variants == [
        ",dos\n-tres",
        "uno dos\n-tres",
        "uno,\n-tres",
        "uno,dos -tres",
        "uno,dos\ntres",
        "uno,dos\n-",
    ]


def test_top_words_cost_a_joke_far_more_than_random_ones(model):
    random, top, chance = np.random.default_rng(0), 0, 0
    for text in views.EXAMPLES["Jokes"]:
        deletions = Deletions(model.ensemble, text)
        effects = np.array([word.effects["joke"].total for word in model.explain(text).words])
        ranks = [np.argsort(np.argsort(-effects)), *(random.permutation(len(effects)) for _ in range(10))]
        lost = model.predict(text).joke_probability - deletions.joke_probability(np.array(ranks) >= 3)
        top, chance = top + lost[0], chance + lost[1:].mean()
    assert top > 2 * chance > 0


def test_long_text_is_explained_as_far_as_it_is_read(compact_model):
    explanation = compact_model.explain("mi gato " * 300)
    assert explanation.words[-1].end == explanation.prediction.characters_read < 2400
    assert [notice.code for notice in explanation.notices] == ["truncated"]


def test_attention_points_at_the_typed_text(any_model):
    text = "Mi  suegra 🦩\r\ncafe\u0301"
    attention = any_model.attention(text)
    assert attention.weights.shape[2:] == (len(attention.tokens), len(attention.spans))
    assert attention.weights.sum(axis=-1) == pytest.approx(1, abs=1e-4)
    words = by_word(attention, text)
    assert [word for word in words.tokens if word != "\r\n"] == ["Mi", "suegra", "🦩", "cafe\u0301"]
    assert words.weights.sum(axis=-1) == pytest.approx(1, abs=1e-4)
    assert len(by_word(attention, text, special=True).tokens) == len(words.tokens) + 2


def test_attention_by_member_and_fold(smoke_model):
    chosen = smoke_model.attention(JOKE, member="bert-regressor", fold=4)
    assert not np.allclose(chosen.weights, smoke_model.attention(JOKE, member="bert-regressor").weights)
    with pytest.raises(humor.HumorError, match="bert-classifier, bert-regressor"):
        smoke_model.attention(JOKE, member="nbsvm")
    with pytest.raises(humor.HumorError, match="0 to 4"):
        smoke_model.attention(JOKE, fold=5)


@settings(derandomize=True, database=None, deadline=None, max_examples=20)
@given(st.text(max_size=12).filter(lambda text: prepare(text, "tweet-1")))
@example(".")
@example("\u0301")
@example("\u200d")
@example("\ufffd")
def test_any_text_is_explained_and_drawn(model, smoke_model, text):
    for each in (model, smoke_model):
        explanation = each.explain(text)
        assert all(text[word.start : word.end] == word.text for word in explanation.words)
        drawn = explanation_document(each, explanation, "en").partition("<body>")[2].partition("<iframe")[0]
        assert "nan" not in drawn
