import re
from dataclasses import replace
from string import Formatter

import pytest

from humor.evaluation import scoreboard
from humor.evaluation.metrics import TITLES
from humor.files.table import Limits
from humor.tasks import MECHANISMS, TARGETS
from humor.ui import attention_views, file_views, views
from humor.ui.file_tab import read_drafts
from humor.ui.rendering import HERE, SPANISH, language_of, rounded_to_add_up
from tests.conftest import JOKE


@pytest.mark.parametrize(
    ("header", "code"),
    [("es-UY,es;q=0.9", "es"), ("fr,es;q=0.8,en;q=0.5", "es"), ("en-GB,es", "en"), ("", "en")],
)
def test_the_language_follows_the_browser(header, code):
    assert language_of(header) == code


def test_everything_has_its_spanish(model):
    templates = "".join(path.read_text("utf-8") for path in (HERE / "templates").iterdir())
    code = "".join(path.read_text("utf-8") for path in HERE.glob("*.py"))
    wanted = {match[1] for match in re.findall(r"""\b_\((["'])(.+?)\1[,)]""", templates)}
    wanted |= {*re.findall(r'"(?:label|value|placeholder)": "(.+?)"', code)} - {"bertviz"}
    wanted |= {*MECHANISMS, *TARGETS, *TITLES.values(), *file_views.HEADERS, *views.EXAMPLES}
    scores = model.manifest.scores
    report = scores.everyday["report"]
    for grid in (
        scoreboard.shortcuts(scores),
        scoreboard.everyday(report),
        scoreboard.everyday_kinds(report),
    ):
        wanted |= {*grid.header, *(row[0] for row in grid.rows)}
    wanted |= {scoreboard.by_member(scores).header[0]}
    assert len(wanted) > 100
    assert wanted - SPANISH.keys() == set()
    for english, spanish in SPANISH.items():
        assert {f[1] for f in Formatter().parse(english) if f[1]} == {
            f[1] for f in Formatter().parse(spanish) if f[1]
        }


def test_shares_on_screen_add_up_after_rounding():
    assert rounded_to_add_up([0.334, 0.333, 0.333], 2) == pytest.approx([0.34, 0.33, 0.33])
    assert rounded_to_add_up([0.335001, 0.336, 0.328999], 2) == pytest.approx([0.33, 0.34, 0.33])


def test_mechanism_and_targets_are_shown_only_for_jokes(model):
    prediction = model.predict(JOKE)
    assert next(iter(prediction.mechanism)) in views.verdict(
        replace(prediction, is_joke=True), model.manifest, "en"
    )
    assert "How it works" not in views.verdict(replace(prediction, is_joke=False), model.manifest, "en")


def test_a_comparison_marks_the_changed_words(model):
    page = views.comparison(*model.predict(["mi gato come poco", "mi suegra come poco hoy"]), "en")
    assert re.findall(r"<(del|ins)>(.*?)</", page) == [("del", "gato"), ("ins", "suegra"), ("ins", "hoy")]


def test_the_model_view_is_capped_for_long_text(model):
    text = "y " * 100
    page = attention_views.lines(model.attention(text), text, False, "model", 2, "en")
    assert "Layers 2 to 2 of" in page
    assert "first 80 of 100 words" in page


def test_drafts_by_line_or_by_paragraph():
    assert read_drafts("a\nb\n", Limits()).texts() == ["a", "b"]
    assert read_drafts("-a\n-b\n \nc", Limits()).texts() == ["-a\n-b", "c"]
