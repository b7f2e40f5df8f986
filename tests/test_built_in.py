"""The built-in bundle: what it says of texts that it never trained on, and that its scores are its own."""

import json

import numpy as np
import pytest

from humor.bundle.locate import BUILT_IN
from humor.ui.views import EXAMPLES
from tests.conftest import python
from train.data.everyday import read_exam
from train.data.restyling import bare
from train.export.everyday_scores import everyday_scores


def test_the_examples_are_what_the_page_says_they_are(model):
    assert all(prediction.is_joke for prediction in model.predict(EXAMPLES["Jokes"]))
    assert not any(prediction.is_joke for prediction in model.predict(EXAMPLES["Statements"]))


@pytest.mark.parametrize(
    ("text", "is_joke"),
    [
        pytest.param(
            "Mi dieta va genial: ya he perdido dos semanas.",
            True,
            marks=pytest.mark.xfail(reason="the README names it among the limits", strict=True),
        ),
        ("Hoy salí a correr y mis rodillas llamaron a un abogado.", True),
        ("Mi dieta va genial: ya he perdido dos kilos.", False),
        ("- ¿A qué hora abre la farmacia?\n- A las nueve.", False),
        ("—Mamá, papá ha muerto.\n—Lo sé, hijo.", False),
        ("- Asdf qwer?\n- Zxcv uiop.", False),
        ("Mi perro se ha comido la cena.", False),
    ],
)
def test_the_verdict_follows_what_is_said_however_it_is_typed(model, text, is_joke):
    typings = [text, bare(text), text.upper(), f"RT @cuenta: {text}"]
    assert [prediction.is_joke for prediction in model.predict(typings)] == [is_joke] * len(typings)


def test_its_everyday_scores_are_the_stored_ones(model):
    def joke_probability(texts):
        return np.array([prediction.joke_probability for prediction in model.predict(texts)])

    found = everyday_scores(read_exam("report"), joke_probability, model.manifest.threshold).summary
    # Another processor's 8-bit kernels may move a few verdicts.
    assert found == pytest.approx(model.manifest.scores.everyday["report"].summary, abs=0.025)
    assert found["accuracy"] > 0.75
    assert found["sad"] < 0.12


def test_its_haha_scores_are_the_stored_ones(corpus_folder, model):
    gold = corpus_folder / "haha_2021_dev_gold.csv"
    printed = json.loads(python("-m", "humor", "evaluate", "--json", gold).stdout)
    stored = model.manifest.scores.blend.test
    assert {name: printed[name] for name in stored} == pytest.approx(stored, abs=0.004)


def test_every_member_has_a_say_in_the_verdict(model):
    weights = [member.weight for member in model.predict("hola").members if member.task == "joke"]
    assert len(weights) == 3
    assert min(weights) >= 0.05


def test_it_says_where_it_came_from(model):
    origin = model.manifest.provenance
    assert origin.command == "python -m train compact --data data --out runs/built-in"
    assert not origin.commit.endswith("dirty")


def test_it_fits_its_budget():
    assert sum(path.stat().st_size for path in BUILT_IN.rglob("*") if path.is_file()) < 50_000_000
