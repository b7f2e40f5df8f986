import dataclasses
import json
import unicodedata

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import humor
from humor.ui.views import EXAMPLES
from tests.conftest import JOKE, STATEMENT

ALL_EXAMPLES = [text for group in EXAMPLES.values() for text in group]


def test_contributions_add_up(any_model):
    prediction = any_model.predict(JOKE)
    fitted = any_model.manifest.funniness_task
    for task, figure in (("joke", prediction.joke_probability), (fitted, getattr(prediction, fitted))):
        members = [member for member in prediction.members if member.task == task]
        assert len(members) > 1
        assert sum(member.weight for member in members) == pytest.approx(1)
        assert sum(member.weight * member.value for member in members) == pytest.approx(figure)
        assert sum(member.contribution for member in members) == pytest.approx(figure)
        for member in members:
            assert not member.folds or sum(member.folds) / 5 == pytest.approx(member.value)
    assert prediction.is_joke == (prediction.joke_probability >= prediction.threshold)
    assert 1 <= prediction.funniness <= 5


def test_json_has_the_public_names(model):
    prediction = model.predict(JOKE)
    found = json.loads(json.dumps(prediction.to_dict()))
    assert found == prediction.to_dict()
    names = "text joke_probability is_joke threshold funniness expected_funniness members mechanism targets"
    assert {*names.split(), "likely_targets", "notices"} <= found.keys()
    assert found["members"][0].keys() == {"name", "task", "weight", "value", "contribution", "folds"}
    assert (len(found["mechanism"]), len(found["targets"])) == (12, 15)
    assert sum(found["mechanism"].values()) == pytest.approx(1)
    assert found["expected_funniness"] == pytest.approx(found["joke_probability"] * found["funniness"])
    with pytest.raises(dataclasses.FrozenInstanceError):
        prediction.is_joke = False


def test_a_bundle_without_the_optional_tasks_leaves_them_empty(smoke_model):
    prediction = smoke_model.predict(JOKE)
    assert (prediction.mechanism, prediction.targets, prediction.likely_targets) == ({}, {}, ())


@pytest.mark.parametrize(
    "variant",
    [
        JOKE.replace("\n", "\r\n"),
        unicodedata.normalize("NFD", JOKE),
        f"{JOKE} https://t.co/a1",
        f"http://a.es\n{JOKE}",
        f"RT @cuenta: {JOKE}",
        f"@cuenta @otra {JOKE}",
        JOKE.replace("-", "—").replace("¿", "&iquest;"),
    ],
)
def test_what_says_nothing_of_the_joke_changes_nothing(model, variant):
    assert model.predict(variant).members == model.predict(JOKE).members


def test_handles_alone_are_scored_with_a_notice(model):
    assert [notice.code for notice in model.predict("RT @cuenta: @otra").notices] == ["nothing_read"]


def test_line_breaks_and_emoji_reach_the_encoder(model):
    values = {
        model.predict(text).members[0].value for text in ("uno dos", "uno\ndos", "uno dos 😂", "uno dos 😭")
    }
    assert len(values) == 4


def test_new_spanish_has_no_unknown_pieces(model):
    text = "Ñoño pingüino: ¿whisky, kiwi, XÓCHITL? ¡Güey! 3,5 € «otorrinolaringólogo» ÁÉÍÓÚ ç ª º… 😂🙏❤"
    assert "<unk>" not in model.attention(text).tokens


def test_neighbours_in_a_batch_do_not_move_a_score(any_model):
    texts = [*ALL_EXAMPLES, *(" ".join(text.split()[::-1]) for text in ALL_EXAMPLES)]
    alone = [any_model.predict(text).joke_probability for text in texts]
    together = any_model.predict(pd.Series(texts * 3, index=range(7, 7 + 3 * len(texts))))
    assert [p.joke_probability for p in together] == pytest.approx(alone * 3, abs=1e-5)


def test_long_text_is_cut_with_a_notice_that_says_where(any_model):
    text = " ".join(f"palabra{number}" for number in range(400))
    prediction = any_model.predict(text)
    read = text[: prediction.characters_read]
    (notice,) = prediction.notices
    assert notice.code == "truncated"
    assert f"{read.split()[-1]}”" in notice.message
    assert text[len(read)] == " "
    assert any_model.predict(read).members == prediction.members
    assert any_model.predict(read).notices == ()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (" \n\u200b", "empty"),
        ("https://t.co/x", "Links"),
        ("a" * 25_001, "25,000"),
        (None, "NoneType"),
        ("\ud83d", "Unicode"),
    ],
    ids=range(6),
)
def test_bad_text_is_refused_with_its_position(model, text, message):
    for answer in (model.predict, model.explain, model.attention):
        with pytest.raises(humor.HumorError, match=message):
            answer(text)
    with pytest.raises(humor.HumorError, match=f"position 1.*{message}"):
        model.predict([STATEMENT, text])


def test_a_whole_table_is_not_mistaken_for_its_column_names(model):
    with pytest.raises(humor.HumorError, match="one column"):
        model.predict(pd.DataFrame({"text": [JOKE]}))
    assert model.predict([]) == []


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.text(st.characters(), max_size=200))
@example("a" * 25_000)
@example("\u0301" * 3000)
@example("ﷺ" * 300)
def test_any_text_is_scored_or_refused_cleanly(model, text):
    try:
        prediction = model.predict(text)
    except humor.HumorError as error:
        assert "empty" in str(error) or "Unicode" in str(error)
    else:
        assert 0 <= prediction.joke_probability <= 1
        assert 1 <= prediction.funniness <= 5
        assert prediction.text == text
