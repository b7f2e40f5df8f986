"""What members learn from besides the corpus's labels: a teacher, and model-made data."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import identity
from scipy.special import expit

from humor import HumorError
from humor.tasks import MECHANISMS, TARGETS, columns
from tests.conftest import run_recipe, start
from train.data import model_made
from train.data.examples import Examples
from train.data.haha import load_haha
from train.encoders.distillation import MOST_TAUGHT_COPIES
from train.encoders.finetuning import held_out_results
from train.members.nbsvm import NbSvmSpec, fit_nbsvm
from train.members.sparse import FoldData
from train.recipes.loading import load_recipe

ROWS = 128  # of `labelled_file`, before validation rows are set aside
WITH_FOLDS = ["encoders.cross_validate=true", "validation=0", "blend.everyday=false"]
MEMBERS = ("minilm", "nbsvm")


def held_out(run, name):
    return np.load(run.store.out / "members" / name / "fold-0" / "held-out.npz")["raw"]


@pytest.fixture(scope="module")
def taught(tiny_best):
    """Choosing the best epoch would be one use of the held-out labels."""
    return [
        *tiny_best,
        "members.xlmr.role=teacher",
        "members.minilm.taught_folds=2",
        "encoders.keep_best_epoch=false",
    ]


@pytest.fixture(scope="module")
def taught_run(tmp_path_factory, taught, labelled_file):
    return run_recipe("best", tmp_path_factory.mktemp("taught"), taught, labelled_file)


def test_a_teacher_is_fitted_only_for_its_students_and_not_exported(
    taught_run, taught, labelled_file, tmp_path
):
    run, scores = taught_run
    assert sorted(path.name for path in run.store.member("xlmr").glob("fold-*")) == ["fold-0", "fold-1"]
    assert not (run.store.out / "bundle/xlmr").exists()
    (teacher,) = (row for row in scores.members if "teacher" in row.name)
    assert teacher.out_of_fold["f1"] > 0.7
    untaught, _ = run_recipe(
        "best", tmp_path, [*taught, "members.minilm.teacher=none"], labelled_file, stage="minilm", fold=0
    )
    assert not np.array_equal(held_out(run, "minilm"), held_out(untaught, "minilm"))


def test_a_student_learns_nothing_of_its_held_out_rows(taught_run, taught, labelled_file, tmp_path):
    run = start("best", tmp_path, taught, labelled_file)
    rows = run.data.held_out_rows(0)  # the folds are now fixed, and the held-out labels can be spoilt
    labels = run.data.corpus.train.labels
    labels.joke[rows], labels.rating[rows], labels.votes[rows] = 1 - labels.joke[rows], 5, 1
    for name in MEMBERS:
        run.run(stage=name, fold=0)
        assert np.array_equal(held_out(run, name), held_out(taught_run[0], name))


def test_a_teachers_copies_are_bounded_however_many_are_asked_for(
    taught_run, taught, labelled_file, tmp_path
):
    out = shutil.copytree(taught_run[0].store.out, tmp_path / "out")
    run, _ = run_recipe(
        "best", out, [*taught, "members.minilm.polish_copies=50"], labelled_file, stage="minilm"
    )
    assert len(list(run.store.member("xlmr").glob("transfer-*"))) == MOST_TAUGHT_COPIES
    fitter = run.fitters["minilm"]
    *_, last = (r for r in run.trainer.log.records() if r["event"] == "step")
    assert fitter.steps()[fitter.folders.final] == pytest.approx(last["steps"], rel=0.1)


def test_best_keeps_each_folds_best_epoch(tmp_path, tiny_best, labelled_file):
    run, _ = run_recipe("best", tmp_path, tiny_best, labelled_file, stage="minilm", fold=0)
    for name in ("xlmr", "minilm"):
        scores = json.loads((run.store.fold(name, 0) / "epochs.json").read_bytes())
        labels = run.data.corpus.train.labels.take(run.data.held_out_rows(0))
        assert run.recipe.members[name].keep_best_epoch
        assert held_out_results(held_out(run, name), labels, run.recipe.members[name]).merit == max(scores)


def test_a_teacher_cannot_teach_itself():
    with pytest.raises(HumorError, match="teacher must be"):
        load_recipe("best", ["members.xlmr.teacher=xlmr"])


@pytest.fixture
def with_model_data(tmp_path, monkeypatch, tiny_compact, labelled_file):
    """Start `compact` on rows that a model gave these digits, each with a tweet of the same digit."""

    def begin(name, digits):
        ids = [f"row{row}" for row in range(ROWS)]
        monkeypatch.setattr(model_made, "LABELS", tmp_path / "labels.csv")
        monkeypatch.setattr(model_made, "TWEETS", tmp_path / "tweets.jsonl")
        topics = {"mechanism": "parody", "targets": "age;health"}
        pd.DataFrame({"id": ids, "joke": digits, "funniness": 4.0, **topics}).to_csv(model_made.LABELS)
        tweets = pd.DataFrame({"styled_on": ids, "text": [f"mi gato {n}" for n in ids], "joke": digits})
        tweets[::-1].to_json(model_made.TWEETS, orient="records", lines=True)

        def with_data(corpus):
            return replace(corpus, train=replace(corpus.train, model_data=model_made.read_model_data(ids)))

        return start(
            "compact", tmp_path / name, [*tiny_compact, *WITH_FOLDS], labelled_file, change_corpus=with_data
        )

    return begin


def test_model_labels_are_averaged_in_and_fill_gaps(with_model_data):
    run = with_model_data("run", np.full(ROWS, 9))
    spec = run.recipe.members["minilm"]
    plain, mixed = (run.data.labelled(spec.model_copy(update={"model_labels": on})) for on in (False, True))
    where, joke = columns(spec.tasks), run.data.corpus.train.labels.joke == 1
    assert mixed.targets[:, 0] == pytest.approx((plain.targets[:, 0] + 1) / 2)
    assert mixed.targets[joke, 1] == pytest.approx((plain.targets[joke, 1] + 2 * 4) / 3)
    unlabelled = mixed.targets[~joke][0]
    assert [*np.compress(unlabelled[where["mechanism"]], MECHANISMS)] == ["parody"]
    assert [*np.compress(unlabelled[where["targets"]], TARGETS)] == ["age", "health"]
    assert not plain.weights[~joke, 1:].any()
    assert mixed.weights.all()


def test_written_tweets_follow_their_rows(with_model_data):
    run = with_model_data("run", np.arange(ROWS) % 10)
    spec = run.recipe.members["nbsvm"]
    corpus = run.data.corpus
    data = replace(run.data, corpus=replace(corpus, train=corpus.train.take(np.array([3, 19, 40]))))
    written = data.model_tweets(spec, np.array([1, 2]))
    assert dict(zip(written.texts, written.targets[:, 0], strict=True)) == {
        "mi gato row19": 1,
        "mi gato row40": 0,
    }
    assert run.data.model_tweets(spec.model_copy(update={"model_tweets": False}), np.array([1])) is None


def test_model_data_teaches_only_the_folds_that_train_on_its_rows(with_model_data):
    first = with_model_data("first", np.full(ROWS, 5))
    in_fold = first.data.fold_of == 0
    spoilt_inside = with_model_data("inside", np.where(in_fold, 0, 5))
    spoilt_outside = with_model_data("outside", np.where(in_fold, 5, 0))
    for name in MEMBERS:
        for run in (first, spoilt_inside, spoilt_outside):
            run.run(stage=name, fold=0)
        assert np.array_equal(held_out(spoilt_inside, name), held_out(first, name))
        assert not np.array_equal(held_out(spoilt_outside, name), held_out(first, name))


def test_checkpoints_of_other_model_data_are_refused(with_model_data):
    with_model_data("run", np.full(ROWS, 9))
    with pytest.raises(HumorError, match="changed: model data"):
        with_model_data("run", np.full(ROWS, 8))


def test_nbsvm_learns_soft_labels(tmp_path):
    chance, matrix = np.array([0.0, 0.2, 0.8, 1.0]), identity(4, format="csr")
    examples = Examples.unpaired([""] * 4, chance[:, None], np.ones((4, 1)))
    spec = NbSvmSpec(kind="nbsvm", features=["words"], tasks=["joke"], c=300)
    given = expit(fit_nbsvm(FoldData(matrix, examples, matrix), spec, tmp_path))
    assert given[:, 0] == pytest.approx(chance, abs=0.1)


def test_the_shipped_model_data_is_well_formed():
    ids = pd.read_csv(model_made.LABELS)["id"].tolist()
    data = model_made.read_model_data(ids)
    assert len(data.tweets) == len({*data.tweets}) == len(model_made.TWEETS.read_bytes().splitlines())
    for labels in (data.labels, data.tweet_labels):
        assert (np.nanmin(labels.joke), np.nanmax(labels.joke)) == (0, 1)
        assert 1 <= np.nanmin(labels.rating) < np.nanmax(labels.rating) <= 5
    assert {*data.labels.mechanism[data.labels.known("mechanism")].sum(axis=1)} == {1}


def test_the_model_data_fits_the_corpus_and_holds_none_of_it(corpus_folder):
    corpus = load_haha(corpus_folder)
    data, labelled = corpus.train.model_data, corpus.train.model_data.labels.known("joke")
    assert np.mean((data.labels.joke > 0.5)[labelled] == corpus.train.labels.joke[labelled]) > 0.9
    assert corpus.test.model_data is None
    assert not {*data.tweets} & {*corpus.train.texts, *corpus.test.texts}
