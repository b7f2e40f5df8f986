import json
import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import humor
from humor import HumorError
from humor.ensemble.choice import Choice
from humor.files.reading import read_table
from humor.files.table import Table
from humor.files.writing import write_table
from humor.members.encoder import int8_graph
from humor.members.encoder.member import Encoder
from humor.members.features import TextBatch
from tests.conftest import JOKE, STATEMENT, run_recipe, start
from train.data.synthetic import made_up_table
from train.encoders import finetuning, loop
from train.encoders.task_model import TaskModel
from train.export.quantisation import write_int8
from train.members.nbsvm import NbSvmFitter, NbSvmSpec
from train.recipes.loading import load_recipe


def held_out(run, name, fold=0):
    return np.load(run.store.out / "members" / name / f"fold-{fold}" / "held-out.npz")


def test_every_member_shares_five_stratified_folds(smoke_run):
    joke = smoke_run.data.corpus.train.labels.joke
    for fold in range(5):
        first, *others = (held_out(smoke_run, name, fold)["rows"] for name in smoke_run.recipe.members)
        assert all(np.array_equal(first, rows) for rows in others)
        assert abs(joke[first].sum() - joke.sum() / 5) < 1


@pytest.mark.parametrize(("name", "rows"), [("smoke_model", "out_of_fold"), ("compact_model", "validation")])
def test_every_member_learns_each_of_its_tasks(request, name, rows):
    manifest = request.getfixturevalue(name).manifest
    reported = {row.name: row for row in manifest.scores.members}
    for member in manifest.members:
        scores = getattr(reported[member.name], rows)
        assert scores.keys() == reported[member.name].test.keys()
        if "joke" in member.tasks:
            assert scores["f1"] > 0.7, member.name
        if "expected_funniness" in member.tasks:
            assert scores["rmse_all"] < 1.2, member.name
        if "funniness" in member.tasks:
            assert scores["rmse_jokes"] < 1, member.name
        if "mechanism" in member.tasks:
            assert scores["mechanism_macro_f1"] > 0.4, member.name
    assert getattr(manifest.scores.blend, rows)["f1"] > 0.8


def test_a_baseline_is_reported_and_not_exported(smoke_model):
    baseline = smoke_model.manifest.scores.members[-1]
    assert baseline.name == "bert-unadapted (baseline)"
    assert min(baseline.out_of_fold["f1"], baseline.test["f1"]) > 0.7
    assert not any("unadapted" in name for name in smoke_model.manifest.files)


def test_a_member_run_alone_reports_its_out_of_fold_score(tmp_path, smoke_model):
    _, scores = run_recipe("smoke", tmp_path, stage="nbsvm")
    (whole,) = (row for row in smoke_model.manifest.scores.members if row.name == "nbsvm")
    assert [(row.name, row.out_of_fold) for row in scores.members] == [("nbsvm", whole.out_of_fold)]
    assert not (tmp_path / "bundle").exists()


def test_fold_models_are_ordinary_checkpoints_in_half_precision(smoke_model):
    folder = smoke_model.ensemble.folder / "bert-classifier" / "fold-3"
    assert {tensor.dtype for tensor in load_file(folder / "model.safetensors").values()} == {torch.float16}
    plain = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32)
    logit = plain(**AutoTokenizer.from_pretrained(folder)(JOKE, return_tensors="pt")).logits
    assert logit.sigmoid().item() == pytest.approx(smoke_model.predict(JOKE).members[0].folds[3], abs=1e-4)


def test_exported_members_give_what_training_gave(smoke_run, smoke_model):
    ensemble = smoke_model.ensemble
    for name, member in ensemble.members.items():
        saved = held_out(smoke_run, name, 2)
        raw = member.raw(TextBatch([smoke_run.data.texts[row] for row in saved["rows"]], ensemble.features))[
            2
        ]
        assert raw == pytest.approx(saved["raw"], abs=0.15 if name in ensemble.encoders else 0.01)


@pytest.mark.parametrize("signed", [True, False])
@pytest.mark.parametrize(("run_name", "name"), [("compact_run", "minilm"), ("smoke_run", "bert-classifier")])
def test_the_8_bit_runtime_agrees_with_torch(request, tmp_path, monkeypatch, run_name, name, signed):
    exact = signed and int8_graph._signed_products_are_exact()
    monkeypatch.setattr(int8_graph, "_signed_products_are_exact", lambda: exact)
    run = request.getfixturevalue(run_name)
    source = run.fitters[name].folders.final or run.store.fold(name, 0)
    network = run.fitters[name].open(source)
    write_int8(network.model, source, tmp_path / "fold-0")
    entry = request.getfixturevalue(run_name.replace("run", "model")).ensemble.encoders[name].entry
    encoder = Encoder(tmp_path, entry.model_copy(update={"storage": "int8", "folds": 1}))
    for text in run.data.texts[:8]:
        expected = network.model.eval()(torch.tensor(network.encode([text])), output_attentions=True)
        logits = expected.logits.mean(1) if expected.logits.ndim == 3 else expected.logits
        assert encoder.raw(TextBatch([text], {}))[0] == pytest.approx(logits.detach().numpy(), abs=0.1)
        assert Choice(encoder, 0).trace(text).attention == pytest.approx(
            torch.cat(expected.attentions).detach().numpy(), abs=0.05
        )


def test_rates_rise_with_depth_as_in_the_paper(smoke_run):
    spec = load_recipe("paper").members["bert-classifier"]
    network = TaskModel(
        smoke_run.fitters["bert-classifier"].fit_base(), spec, 128, 0, smoke_run.trainer.accelerator
    )
    rate = {id(p): group["lr"] for group in network.rate_groups() for p in group["params"]}
    first, second = (rate[id(layer.output.dense.weight)] for layer in network.model.bert.encoder.layer)
    assert first == pytest.approx(1e-5)
    assert first < second < rate[id(network.model.classifier.weight)] == 2e-5


def test_each_fold_keeps_its_best_epoch(smoke_run):
    for fold in range(5):
        scores = json.loads(
            (smoke_run.store.out / f"members/bert-regressor/fold-{fold}/epochs.json").read_text()
        )
        saved = held_out(smoke_run, "bert-regressor", fold)
        labels = smoke_run.data.corpus.train.labels.take(saved["rows"])
        assert len(scores) == smoke_run.recipe.members["bert-regressor"].epochs
        assert finetuning.held_out_results(
            saved["raw"], labels, smoke_run.recipe.members["bert-regressor"]
        ).merit == pytest.approx(max(scores))


def test_adaptation_trains_both_heads(smoke_run):
    before, after = (
        load_file(smoke_run.store.out / f"bases/bert/{name}/model.safetensors")
        for name in ("pretrained", "adapted")
    )
    for head in ("cls.seq_relationship.bias", "cls.predictions.transform.dense.bias"):
        assert not before[head].any()
        assert after[head].any()


@pytest.mark.parametrize("stage", ["bases", "bert-classifier"])
def test_a_killed_run_resumes_to_the_same_weights(smoke_run, tmp_path, monkeypatch, stage):
    choice = {"stage": stage, "fold": None if stage == "bases" else 0}
    if stage != "bases":
        shutil.copytree(smoke_run.store.out / "bases", tmp_path / "bases")
    steps, backward = [], loop.Accelerator.backward

    def dying(accelerator, loss):
        steps.append(1)
        if len(steps) == 10:
            raise KeyboardInterrupt
        backward(accelerator, loss)

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(loop.Accelerator, "backward", dying)
    with pytest.raises(KeyboardInterrupt):
        run_recipe("smoke", tmp_path, **choice)
    (checkpoint,) = tmp_path.rglob("*.checkpoint")
    assert [path.name for path in checkpoint.iterdir()] == ["step-000000009"]
    run, _ = run_recipe("smoke", tmp_path, **choice)
    spec, base = run.recipe.members["bert-classifier"], run.recipe.bases["bert"]
    assert len(steps) == 1 + (base.adapt_epochs * 6 if stage == "bases" else spec.epochs * 8)
    weights = checkpoint.with_suffix("").relative_to(tmp_path) / "model.safetensors"
    assert (tmp_path / weights).read_bytes() == (smoke_run.store.out / weights).read_bytes()
    assert not checkpoint.exists()
    assert not (tmp_path / "members/bert-classifier/fold-1").exists()


@pytest.mark.parametrize(
    ("recipe", "overrides", "own", "changed"),
    [
        ("smoke", ["seed=1"], False, "seed"),
        ("smoke", ["members.nbsvm.c=1"], False, "c"),
        ("smoke", ["bases.bert.adapt_epochs=1"], False, "base"),
        ("smoke", ["name=other"], False, "recipe"),
        ("smoke", [], True, "corpus"),
    ],
)
def test_other_checkpoints_are_refused(smoke_run, labelled_file, recipe, overrides, own, changed):
    with pytest.raises(HumorError, match=rf"another recipe or corpus \(changed: .*\b{changed}\b"):
        start(recipe, smoke_run.store.out, overrides, labelled_file if own else None)


def test_the_vocabulary_is_pruned_and_one_encoder_is_exported(compact_run, compact_model):
    vocabulary = AutoTokenizer.from_pretrained(compact_run.fitters["minilm"].fit_base()).get_vocab()
    assert "ж" not in vocabulary
    assert "▁zanahoria" in vocabulary
    assert [len(member.folds) for member in compact_model.predict(STATEMENT).members] == [0, 0, 5, 5, 5, 5]


def test_a_merged_encoder_is_the_mean_of_its_folds(tmp_path, tiny_compact, labelled_file):
    merged = ["folds=2", "encoders.cross_validate=true", "encoders.merge=true", "encoders.epochs=1"]
    merged.append("encoders.polish_epochs=0")
    run, _ = run_recipe("compact", tmp_path, [*tiny_compact, *merged], labelled_file, stage="minilm")
    fitter = run.fitters["minilm"]
    first, second, mean = (
        load_file(folder / "model.safetensors")["classifier.weight"]
        for folder in (*fitter.fold_folders, fitter.folders.final)
    )
    assert not torch.allclose(first, second)
    assert torch.allclose(mean, (first + second) / 2)


def test_a_changed_default_is_noticed(tmp_path, monkeypatch):
    class Changed(NbSvmSpec):
        ridge: float = 11

    start("smoke", tmp_path)
    monkeypatch.setattr(NbSvmFitter, "spec_type", Changed)
    with pytest.raises(HumorError, match="changed: ridge"):
        start("smoke", tmp_path)


def test_an_own_file_needs_no_votes_mechanisms_or_targets(tmp_path, tiny_best):
    full = made_up_table(100)
    write_table(
        Table(["Texto", "is_humor", "funniness_average"], [[r[1], r[2], r[9]] for r in full.rows]),
        tmp_path / "a.csv",
    )
    _, scores = run_recipe("best", tmp_path / "out", [*tiny_best, "folds=2"], tmp_path / "a.csv")
    assert (scores.train_rows, scores.validation_rows, scores.test_rows) == (60, 20, 20)
    assert not scores.comparable
    assert [row.name for row in scores.members] == ["minilm", "nbsvm", "lightgbm", "xlmr"]
    assert "mechanism_macro_f1" not in scores.blend.test


def test_a_file_without_ratings_trains_and_reports_no_funniness(tmp_path, labelled_file):
    table = read_table(labelled_file)
    kept = table.find(["text", "is_humor"])
    write_table(
        Table(["text", "is_humor"], [[row[i] for i in kept] for row in table.rows]), tmp_path / "a.csv"
    )
    _, scores = run_recipe("smoke", tmp_path / "run", ["folds=2"], tmp_path / "a.csv")
    assert not scores.rated
    assert "f1" in scores.blend.test
    assert not [name for name in (*scores.blend.test, *scores.blend.out_of_fold) if name.startswith("rmse")]
    assert 0 < humor.load(tmp_path / "run/bundle").predict("Hola").joke_probability < 1
