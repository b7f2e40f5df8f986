"""A run is exported with only some of its folds."""

import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file

import humor
from humor import HumorError
from humor.evaluation.metrics import f1
from tests.conftest import JOKE, python, run_recipe


@pytest.fixture
def unfinished(tmp_path, smoke_run):
    """Both encoders have folds 1 and 3, and LightGBM has none."""
    out = shutil.copytree(smoke_run.store.out, tmp_path / "out", ignore=shutil.ignore_patterns("bundle"))
    for pattern in ("bert-classifier/fold-0", "bert-regressor/fold-[24]", "lightgbm/fold-*"):
        for folder in out.glob(f"members/{pattern}"):
            shutil.rmtree(folder)
    return out


def test_the_finished_folds_are_exported_and_the_card_says_so(unfinished, smoke_model):
    result = python("-m", "train", "smoke", "--out", unfinished, "--finished-folds")
    assert result.returncode == 0, result.stderr
    assert "of training left" not in result.stderr
    assert "of 2 of the 5 folds" in result.stderr
    model = humor.load(unfinished / "bundle")
    for some, whole in zip(model.predict(JOKE).members, smoke_model.predict(JOKE).members, strict=True):
        assert some.folds == pytest.approx([whole.folds[1], whole.folds[3]], abs=1e-3)
    card = (unfinished / "bundle/README.md").read_text("utf-8")
    assert "only 2 of the recipe's 5 folds** (fold 1, 3)" in card
    assert "64 rows held out" in card
    assert "of the recipe's" not in (smoke_model.ensemble.folder / "README.md").read_text("utf-8")
    some, whole = (
        load_file(each.ensemble.folder / f"bert-classifier/fold-{fold}/probes.safetensors")["weights"]
        for each, fold in ((model, 1), (smoke_model, 3))
    )
    assert some == pytest.approx(whole, abs=1e-3)


def test_one_fold_is_scored_on_its_own_rows_and_the_run_can_still_be_finished(unfinished, smoke_model):
    run, scores = run_recipe("smoke", unfinished, stage="export", fold=3)
    saved = np.load(run.store.fold("nbsvm", 3) / "held-out.npz")
    expected = f1(run.data.corpus.train.labels.joke[saved["rows"]], saved["raw"][:, 0] >= 0)
    assert next(row for row in scores.members if row.name == "nbsvm").out_of_fold["f1"] == expected
    model = humor.load(unfinished / "bundle")
    assert [member.folds for member in model.manifest.members] == [1] * 4
    assert model.explain(JOKE).words
    assert (scores.train_rows, smoke_model.manifest.scores.train_rows) == (128, 160)

    _, scores = run_recipe("smoke", unfinished)
    assert list(
        run.store.member("bert-classifier").glob("exported-*-of-folds-3")
    )  # no fold of it has changed
    assert scores.some_folds is None
    assert humor.load(unfinished / "bundle").predict(JOKE) == smoke_model.predict(JOKE)


def test_a_merged_and_taught_member_is_made_again_from_more_folds(tmp_path, tiny_best, labelled_file):
    overrides = [*tiny_best, "folds=2", "encoders.epochs=1", "members.minilm.taught_folds=1"]
    one, _ = run_recipe("best", tmp_path, overrides, labelled_file, stage="export", fold=1)
    assert not list(tmp_path.glob("members/*/fold-0"))
    first = humor.load(tmp_path / "bundle").manifest.files
    both, _ = run_recipe("best", tmp_path, overrides, labelled_file)
    weights = "minilm/fold-0/model-int8.safetensors"
    assert humor.load(tmp_path / "bundle").manifest.files[weights] != first[weights]
    assert one.fitters["minilm"].folders.final != both.fitters["minilm"].folders.final


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"finished_folds": True}, "No fold of bert-classifier and bert-regressor is finished"),
        ({"finished_folds": True, "fold": 0}, "not both"),
        ({"fold": 5}, "0 to 4"),
    ],
)
def test_a_choice_of_folds_that_cannot_be_met_is_explained(tmp_path, choice, message):
    with pytest.raises(HumorError, match=message):
        run_recipe("smoke", tmp_path, **choice)


def test_an_encoder_without_folds_is_not_trained_in_their_name(tmp_path, tiny_compact, labelled_file):
    with pytest.raises(HumorError, match="minilm has no folds"):
        run_recipe("compact", tmp_path, tiny_compact, labelled_file, finished_folds=True)
