"""The contrast data, the everyday exam, and how members learn from pairs."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.conftest import start
from train.data import contrast, drafts, everyday
from train.data.drafts import changes_between
from train.data.duplicates import nearest, repeats, shares_a_passage
from train.data.examples import UNPAIRED, Examples
from train.data.restyling import bare, retype
from train.data.soft_labels import joke_only
from train.encoders.finetuning import family_batches, plan_epochs
from train.encoders.losses import order_loss, training_loss
from train.encoders.merging import mix_heads
from train.export.everyday_scores import everyday_scores
from train.recipes.loading import load_recipe
from train.recipes.schema import ContrastSpec

JOKE_TASK = ["joke"]


def written(**values):
    return contrast.written_examples(ContrastSpec(**values), JOKE_TASK, str, values.get("amount", 1), seed=0)


def pairs(count):
    jokes = joke_only([f"¿Va el {n}? Qué risa." for n in range(count)], True, 1, JOKE_TASK)
    twins = joke_only([f"¿Va el {n}? Qué pena." for n in range(count)], False, 1, JOKE_TASK)
    return jokes.with_twins(twins, np.arange(count))


def test_a_twin_and_a_set_up_point_at_their_own_joke():
    examples = written(setups=1, amount=0.1)
    paired = np.flatnonzero(examples.joke_row != UNPAIRED)
    assert not examples.targets[paired].any()
    assert examples.targets[examples.joke_row[paired]].all()
    setups = paired[examples.weights[paired, 0] == 0.5]
    assert len(setups) > 500
    assert all(examples.texts[examples.joke_row[row]].startswith(examples.texts[row]) for row in setups)
    assert set(written(amount=0.05).texts) < set(examples.texts)


def test_pairs_stay_together_and_are_retyped_alike():
    spec = load_recipe("compact", ["encoders.retyped=1", "encoders.restyled=0"]).members["minilm"]
    random = np.random.default_rng(0)
    epochs = plan_epochs(pairs(5), [pairs(100)], 2, spec, str, random)
    assert [len(epoch.texts) for epoch in epochs] == [110, 110]
    for epoch in epochs:
        plan = family_batches(epoch.families, [len(text) for text in epoch.texts], spec, random)
        assert sorted(np.concatenate(plan)) == list(range(110))
        for batch in map(epoch.take, plan):
            twins = np.flatnonzero(batch.joke_row != UNPAIRED)
            assert 2 * len(twins) == len(batch.texts) <= spec.batch
            for twin in twins:
                joke = batch.texts[batch.joke_row[twin]]
                assert batch.texts[twin] == joke.replace("risa", "pena").replace("RISA", "PENA")


def test_the_order_loss_sees_only_the_gap_within_a_pair():
    def loss(*log_odds):
        return order_loss(torch.tensor(log_odds), pairs(1)).item()

    assert loss(3.0, -3.0) < 0.01 < loss(0.0, 0.0) < loss(-1.0, 1.0)
    assert loss(9.0, 8.0) == pytest.approx(loss(-4.0, -5.0))


def test_an_edit_stays_in_the_folds_of_its_row(tmp_path, tiny_compact, labelled_file):
    def with_edits(corpus):
        edits = [
            f"sin gracia: {text}" if joke else None
            for text, joke in zip(corpus.train.texts, corpus.train.labels.joke, strict=True)
        ]
        return replace(corpus, train=replace(corpus.train, edits=edits))

    run = start("compact", tmp_path, tiny_compact, labelled_file, change_corpus=with_edits)
    data, spec, rows = run.data, run.recipe.members["minilm"], run.data.training_rows(0)
    examples = data.with_edits(data.labelled(spec), spec, rows)
    assert len(examples.texts) == len(rows) + data.corpus.train.labels.joke[rows].sum()
    for row in range(len(rows), len(examples.texts)):
        assert examples.texts[row] == f"sin gracia: {examples.texts[examples.joke_row[row]]}"
        assert (examples.targets[row, 0], *examples.weights[row, 1:]) == (0, 0, 0, 0)
    assert data.contrast(spec) is None  # an own file


def test_retyping_takes_marks_away_and_adds_them():
    random = np.random.default_rng(0)
    assert bare("-¿Qué tal, MAMÁ?\n—¡Bien!") == "que tal mama \n bien"
    assert {"vino mama si", "VINO MAMÁ, SÍ."} <= {retype("Vino mamá, sí.", random) for _ in range(200)}
    assert {"Vino mama, si.", "vino mama: si"} <= {retype("vino mama, si", random) for _ in range(200)}


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("ab -\n¿"), st.text("ab -\n¿"))
def test_stored_changes_rebuild_the_edit(original, edited):
    assert contrast.with_changes(original, changes_between(original, edited)) == edited


def test_an_edit_stores_only_what_changed():
    assert changes_between("Vendo piano: no sabe tocar.", "Vendo piano: está afinado.") == [
        (13, 26, "está afinado")
    ]


def test_the_duplicate_filter_ignores_how_a_text_is_typed():
    known = ["Mi gato tiró el jarrón de la abuela esta mañana.", "Hoy llueve."]
    texts = [
        "mi gato tiro el jarron de la abuela esta manana",
        "Mañana hay examen de química.",
        "MI GATO TIRÓ EL JARRÓN DE LA ABUELA",
    ]
    assert (
        (nearest(texts, known) > 0.6).tolist()
        == shares_a_passage(texts, known).tolist()
        == [True, False, True]
    )
    assert repeats(texts, 0.6).tolist() == [False, False, True]


def test_the_exam_has_every_kind_in_both_halves_and_a_twin_for_each_joke():
    exam = everyday.read_exam()
    assert len(exam) >= 1500
    assert pd.crosstab(exam["kind"], exam["half"]).min(axis=None) >= 10
    assert (exam["style"] == "phone").groupby(exam["kind"]).mean().between(0.25, 0.42).all()
    by_pair = exam[exam["pair"] != ""].groupby("pair")
    assert set(by_pair["is_humor"].apply(tuple)) == {(1, 0)}
    assert by_pair.ngroups == exam["is_humor"].sum()
    assert (by_pair["half"].nunique() == 1).all()


def test_nothing_like_the_exam_or_the_kept_out_lines_is_trained_on():
    extras = contrast.extra_examples(
        ContrastSpec(subtle_weight=1, casual_weight=1), JOKE_TASK, str, 1, seed=0
    )
    texts = sum(extras, written()).texts
    assert len(texts) > 15_000
    held_out = everyday.read_exam()["text"].tolist() + json.loads(drafts.KEPT_OUT.read_bytes())
    assert nearest(held_out, texts).max() < 0.6


def test_everyday_scores_by_hand():
    rows = [
        ("Uno.", 1, "pun", "1", 0.9),
        ("Dos.", 0, "flat-twin", "1", 0.2),
        ("Tres.", 1, "pun", "2", 0.4),
        ("Cuatro.", 0, "flat-twin", "2", 0.3),
        ("Cinco.", 0, "sad", "", 0.6),
        ("Seis.", 0, "plain-dialogue", "", 0.1),
        ("Siete.", 0, "question", "", 0.1),
    ]
    exam = pd.DataFrame(rows, columns=["text", "is_humor", "kind", "pair", "given"]).assign(style="tidy")
    given = dict(zip(exam["text"], exam["given"], strict=True))
    scores = everyday_scores(exam, lambda texts: np.array([given.get(text, 0) for text in texts]), 0.5)
    expected = {
        "accuracy": 0.65,
        "above_twin": 1,
        "both_right": 0.5,
        "sad": 1,
        "plain_dialogues": 0,
        "flipped_bare": 2 / 7,
    }
    assert {name: scores.summary[name] for name in expected} == pytest.approx(expected)
    assert scores.kinds["pun"] == {"rows": 2, "is_joke": 1, "called_jokes": 0.5}
    assert [(mistake.text, mistake.is_joke) for mistake in scores.mistakes] == [
        ("Tres.", True),
        ("Cinco.", False),
    ]


def test_the_blend_sees_the_choosing_half_alone(tmp_path, tiny_compact, labelled_file, monkeypatch):
    def run(name, *overrides):
        pipeline = start(
            "compact",
            tmp_path / name,
            [*tiny_compact, *overrides],
            labelled_file,
            change_corpus=lambda corpus: replace(corpus, share_of_haha=0.005),
        )
        return pipeline.run(stage="nbsvm")

    scores, exam = run("first"), everyday.read_exam()
    assert list(scores.everyday) == ["choose"]
    assert run("first", "blend.threshold=1").everyday["choose"].summary["jokes_found"] == 0
    assert run("first", "blend.validation_weight=9").blend != scores.blend
    monkeypatch.setattr(everyday, "EXAM", tmp_path / "exam.csv")
    for half, same in (("report", True), ("choose", False)):
        exam.assign(text=exam["text"].mask(exam["half"] == half, "hola")).to_csv(everyday.EXAM, index=False)
        assert (run("first").blend == scores.blend) == same


def test_polishing_has_its_own_contrast_data_and_keeps_the_first_stage(
    tmp_path, tiny_compact, labelled_file, monkeypatch
):
    trained = []
    monkeypatch.setattr(
        "train.members.encoder.finetune",
        lambda title, model, epochs, *_, **__: trained.append((title, epochs[0].weights[:, 0])),
    )

    def weights_by_stage(subtle_weight):
        trained.clear()
        overrides = [*tiny_compact, f"members.minilm.polish_contrast.subtle_weight={subtle_weight}"]
        run = start(
            "compact",
            tmp_path,
            overrides,
            labelled_file,
            change_corpus=lambda corpus: replace(corpus, share_of_haha=0.02),
        )
        run.fitters["minilm"].fit_final()
        return {title: set(weights) for title, weights in trained}

    first = weights_by_stage(7)
    assert list(first) == ["minilm, all rows", "minilm, corpus only", "minilm, polishing"]
    assert 7 * 2.5 in first["minilm, polishing"] - first["minilm, all rows"]
    assert first["minilm, corpus only"] == {1}
    assert weights_by_stage(7) == {}
    again = weights_by_stage(9)
    assert list(again) == ["minilm, polishing"]
    assert 9 * 2.5 in again["minilm, polishing"]


def test_contrast_data_teaches_its_own_head_alone():
    spec = load_recipe("compact").members["minilm"].polishing.model_copy(update={"tasks": JOKE_TASK})
    corpus = Examples.unpaired(["Uno."], np.ones((1, 1)), np.ones((1, 1)))
    raw = torch.zeros(3, 2, requires_grad=True)
    training_loss(raw, corpus + pairs(1), spec, has_contrast_head=True).backward()
    assert raw.grad.sign().tolist() == [[-1, -1], [0, -1], [0, 1]]


def test_mixed_heads_give_the_mix_of_their_outputs(compact_run, tmp_path):
    fitter = compact_run.fitters["minilm"]
    model = fitter.open(fitter.folders.final)
    model.add_contrast_head()
    model.model.classifier.weight.data[-1] *= -2
    both = model.outputs(["Hola, ¿qué tal?"], "")[0]
    model.save(tmp_path / "two")
    mix_heads(tmp_path / "two", 0, 0.25, tmp_path / "one")
    mixed = fitter.open(tmp_path / "one").outputs(["Hola, ¿qué tal?"], "")[0]
    assert abs(both[0] - both[-1]) > 1
    assert mixed == pytest.approx([0.75 * both[0] + 0.25 * both[-1], *both[1:-1]], abs=0.05)
