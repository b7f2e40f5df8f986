import re
from dataclasses import replace

import pytest

from humor.bundle.scores import SomeFolds
from humor.explain.attention import by_word
from humor.files.plain_text import read_plain_text
from humor.files.table import Limits, Table
from humor.results import Effect, Layer, Reading, Word
from humor.ui import file_views, takeaways, views
from humor.ui.bertviz_views import WordAttention
from humor.ui.compare_views import comparison
from humor.ui.model_views import model_sheet
from humor.ui.rendering import rounded_to_add_up, shown_change, visible_ngram
from humor.ui.scored_file import ScoredFile
from tests.conftest import HOSTILE, JOKE, score_texts


def drawn(name, model, prediction=None, language="en", **results):
    (view,) = (view for view in views.VIEWS if view.name == name)
    return views.draw(view, views.Results("", prediction, manifest=model.manifest, **results), language)


def with_probability(prediction, probability):
    return replace(prediction, joke_probability=probability, threshold=0.5, is_joke=probability >= 0.5)


@pytest.mark.parametrize(
    ("probability", "sentence", "ranked"),
    [
        (0.9, "It is a joke.", True),
        (0.53, "Not sure, but it may be a joke.", False),
        (0.47, "Not sure, but probably not a joke.", False),
        (0.1, "It is not a joke.", False),
    ],
)
def test_the_verdict_is_a_sentence_and_only_a_joke_is_ranked(model, probability, sentence, ranked):
    verdict = drawn("verdict", model, with_probability(model.predict(JOKE), probability))
    assert sentence in verdict
    assert ("funnier than" in verdict) == ranked


def test_mechanism_and_targets_are_shown_only_for_jokes(model):
    prediction = model.predict(JOKE)
    mechanism = next(iter(prediction.mechanism))
    assert mechanism in drawn("topics", model, with_probability(prediction, 0.9))
    assert mechanism not in drawn("topics", model, with_probability(prediction, 0.1))


def test_a_member_without_weight_takes_one_line(model):
    prediction = model.predict(JOKE)
    members = (replace(prediction.members[0], weight=0.01), *prediction.members[1:])
    picture = drawn("contributions", model, replace(prediction, members=members))
    assert "The reader has almost no say" in picture
    assert "A neural network" not in picture


def test_figures_on_screen_add_up_after_rounding():
    assert rounded_to_add_up([0.334, 0.333, 0.333], 2) == pytest.approx([0.34, 0.33, 0.33])
    assert rounded_to_add_up([0.335001, 0.336, 0.328999], 2) == pytest.approx([0.33, 0.34, 0.33])
    assert shown_change(2.2251, 2.1649) == pytest.approx(-0.07)


def test_an_effect_within_its_noise_is_not_tinted():
    effects = [Effect(0.2, {}, 0.01), Effect(0.1, {}, 0.09), Effect(-0.1, {}, 0.0), Effect(0.005, {}, 0.0)]
    words = [Word(str(index), 0, 0, {"joke": effect}) for index, effect in enumerate(effects)]
    assert takeaways.tints(words, "joke") == pytest.approx([1, 0, -0.5, 0])
    assert takeaways.heaviest_words(words, 1) == ["0"]


def test_a_joke_lands_at_its_greatest_rise(model):
    explanation = model.explain("uno")
    reading = tuple(Reading(0, value) for value in (0.9, 0.1, 0.2, 0.7, 0.8))
    joke = replace(explanation, reading=reading, prediction=with_probability(explanation.prediction, 0.8))
    assert takeaways.biggest_jump(joke) == takeaways.Jump(3, 0.2, 0.7)
    assert takeaways.biggest_jump(replace(joke, reading=reading[-1:])) is None


def test_the_deciding_layer_is_the_first_that_is_never_contradicted():
    layers = [Layer("a", index, value, None) for index, value in enumerate([0.2, 0.6, 0.4, 0.7, 0.9])]
    assert takeaways.deciding_layer(layers).layer == 3


def test_a_part_of_a_joined_emoji_is_never_blank():
    assert [visible_ngram(part) for part in ("\u200d", "\ufe0f", "👩\u200d")] == ["⊕", "◌", "👩⊕"]


def test_a_changed_word_has_the_colour_of_its_effect(model):
    joke, twin = model.predict([texts[0] for texts in views.EXAMPLES.values()])
    worse, better = comparison(model, joke, twin, "en"), comparison(model, twin, joke, "en")
    assert "The original wins" in worse
    assert set(re.findall(r'<ins class="word (\w+)"', worse)) == {"down"}
    assert "The edited version wins" in better
    assert set(re.findall(r'<ins class="word (\w+)"', better)) == {"up"}
    assert "are the same" in comparison(model, joke, joke, "en")


def test_the_model_view_is_capped_for_long_text(model):
    text = "y " * 100
    page = drawn(
        "bertviz", model, attention=WordAttention(by_word(model.attention(text), text), "model", (1, 0))
    )
    assert "Layers 2 to 2 of" in page
    assert "first 80 of 100 words" in page


def test_results_draw_themselves_in_a_notebook(model):
    explanation = model.explain(HOSTILE)
    verdict, explained = explanation.prediction._repr_html_(), explanation._repr_html_()
    assert "chance of a joke" in verdict
    assert "Where the joke lands" in explained
    assert "<img" not in verdict + explained


def test_any_bundle_has_a_model_tab(any_model):
    sheet = model_sheet(any_model.manifest, "es")
    assert f"{any_model.manifest.scores.blend.test['f1']:.4f}".replace(".", ",") in sheet


def test_the_model_tab_says_when_folds_are_lacking(model):
    manifest = model.manifest.model_copy(deep=True)
    assert "unfinished" not in model_sheet(manifest, "en")
    manifest.scores.some_folds = SomeFolds(numbers=[0, 3], of=5, rows=9600)
    assert "unfinished: it has 2 of its" in model_sheet(manifest, "en")


def test_drafts_by_line_or_by_paragraph():
    assert read_plain_text("a\nb\n", Limits(), None, "blocks").texts() == ["a", "b"]
    assert read_plain_text("-a\n-b\n \nc", Limits(), None, "blocks").texts() == ["-a\n-b", "c"]


def test_a_files_table_has_a_mechanism_column_only_if_the_model_names_one(model, smoke_model):
    def table(scorer):
        result = ScoredFile(None, Table(["text"], [[JOKE]]), "text", score_texts(scorer, [JOKE]))
        return file_views.table(result, None, "en")

    assert "mechanism" in table(model)
    assert "mechanism" not in table(smoke_model)
