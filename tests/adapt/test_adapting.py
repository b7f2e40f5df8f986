import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import humor
from humor.adapt import fitting
from humor.adapt.last_layers import last_layer
from humor.adapt.report import conclusion
from humor.bundle.scores import Adaptation
from humor.evaluation.metrics import f1
from humor.files.reading import read_table
from humor.members.features import TextBatch
from humor.sklearn import HumorClassifier
from humor.ui.model_views import model_sheet
from tests.conftest import JOKE, STATEMENT, python

FAMILY = r"(?i)\b(?:madre|mam[aá]|padre|pap[aá]|abuel[oa]|hij[oa]s?|suegr[oa]|herman[oa]|cuñad[oa]|t[ií]a)\b"


def test_it_learns_that_only_jokes_on_one_subject_count(model, exam, tmp_path):
    on_subject, is_joke = exam.text.str.contains(FAMILY), exam.is_humor == 1
    rows = pd.concat([group.head(80) for _, group in exam.groupby([on_subject, is_joke])]).sample(
        frac=1, random_state=0
    )
    texts, truth = rows.text.tolist(), (on_subject & is_joke)[rows.index].to_numpy()
    adapted = model.adapt(texts[:200], truth[:200])
    old = np.array([each.joke_probability for each in model.predict(texts[200:])])
    best_threshold_alone = max(f1(truth[200:], old >= cut) for cut in old)
    verdicts = np.array([each.is_joke for each in adapted.predict(texts[200:])])
    assert f1(truth[200:], verdicts) > best_threshold_alone
    assert adapted.manifest.scores.adaptation.helps

    adapted.save(tmp_path / "new")
    for copy in (humor.load(tmp_path / "new"), pickle.loads(pickle.dumps(adapted))):
        assert copy.predict(JOKE) == adapted.predict(JOKE)
    assert adapted.explain("Mi gato come").words
    assert adapted.heads(JOKE).labels
    assert adapted.assuming(0.05).predict(JOKE).joke_probability < adapted.predict(JOKE).joke_probability
    assert "It was adapted to 200 labelled rows" in model_sheet(adapted.manifest, "en")
    with pytest.raises(humor.HumorError, match="not an empty folder"):
        adapted.save(tmp_path / "new")


@pytest.mark.parametrize("name", ["smoke_model", "compact_model"])
def test_the_stored_bundle_gives_what_was_fitted(name, request, labelled_file, monkeypatch):
    model, texts = request.getfixturevalue(name), read_table(labelled_file).texts()[:60]
    monkeypatch.setattr(fitting, "PENALTIES", (0.1,))
    truth, rows = np.array([len(text) % 2 for text in texts], float), np.arange(60)
    ensemble = model.ensemble
    batch, raw = TextBatch([*map(ensemble.prepare, texts)], ensemble.features), ensemble.raw(texts)
    voters = {name: member for name, member in ensemble.members.items() if "joke" in member.entry.tasks}
    layers = [last_layer(member, batch, raw[name]) for name, member in voters.items()]
    designs = [layer.designs for layer in layers]
    fitted = fitting.refit(designs, np.array([layer.term.weight for layer in layers]), truth, rows)
    stored = [each.joke_probability for each in model.adapt(texts, truth).predict(texts)]
    assert stored == pytest.approx(fitted.probability(designs, rows), abs=0.01)
    assert np.abs(np.subtract(stored, [each.joke_probability for each in model.predict(texts)])).mean() > 0.2


def test_ratings_move_the_funniness(model, exam):
    rows = exam.head(60)
    adapted = model.adapt(rows.text, rows.is_humor, np.where(rows.is_humor, 4.5, np.nan))
    scores = adapted.manifest.scores.adaptation
    assert adapted.predict(JOKE).funniness > 4
    assert scores.after["rmse_jokes"] < scores.before["rmse_jokes"] / 3


@pytest.mark.parametrize(
    ("after", "gain", "said"),
    [(0.7, (-0.1, 0.1), "does not help"), (0.75, (-0.02, 0.1), "could be luck"), (0.9, (0.1, 0.3), "helps")],
)
def test_the_report_says_whether_it_helped(after, gain, said):
    assert said in conclusion(
        Adaptation(rows=50, jokes=20, before={"f1": 0.7}, after={"f1": after}, gain=gain)
    )


@pytest.mark.parametrize(
    ("labels", "message"),
    [([0] * 30, "with 0 jokes"), ([0, 1], "30 texts and 2 labels"), ([2] * 30, "is '2'")],
)
def test_unusable_labels_get_their_cause(model, labels, message):
    with pytest.raises(humor.HumorError, match=message):
        model.adapt([STATEMENT] * 30, labels)


def test_the_command_writes_a_bundle_and_reports(compact_model, labelled_file, tmp_path):
    command = [
        "-m",
        "humor",
        "adapt",
        labelled_file,
        "-o",
        tmp_path / "new",
        "--model",
        compact_model.ensemble.folder,
    ]
    result = python(*command)
    assert "cross-validated on 160 rows" in result.stdout
    assert conclusion(humor.load(tmp_path / "new").manifest.scores.adaptation) in result.stdout
    assert "already exists" in python(*command).stderr


def test_it_is_a_scikit_learn_classifier(compact_model, labelled_file):
    table = pd.read_csv(labelled_file).head(80)
    labels = table.is_humor.map({1: "joke", 0: "no"})
    pipeline = make_pipeline(FunctionTransformer(lambda rows: rows[["text"]]), HumorClassifier(compact_model))
    assert cross_val_score(pipeline, table, labels, cv=2, scoring="roc_auc").min() > 0.8
    pipeline.fit(table, labels)
    assert (pipeline.predict(table) == labels).mean() > 0.8
    assert pipeline.predict_proba(table).sum(axis=1) == pytest.approx(1)
