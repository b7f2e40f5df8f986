"""A new kind of member is a scoring class, a fitting class, and a line in each of two tables."""

import json

import numpy as np
import pytest

import humor
from humor.members import kinds as scoring
from tests.conftest import run_recipe
from train.members import kinds as fitting
from train.members.fitter import Fitter
from train.recipes.schema import MemberSpec


def has_mark(texts, mark):
    return np.array([mark in text for text in texts], int)


class Mark:
    """Judges a text by whether it has one character."""

    def __init__(self, folder, entry, device):
        self.entry, self.stored = entry, json.loads((folder / "mark.json").read_text())

    def raw(self, batch):
        return np.array(self.stored["log_odds"])[:, has_mark(batch.texts, self.stored["mark"]), None]


class MarkSpec(MemberSpec):
    mark: str


class MarkFitter(Fitter):
    spec_type = MarkSpec

    def fit_fold(self, fold):
        rows, marked = self.data.training_rows(fold), has_mark(self.data.texts, self.spec.mark)
        jokes = self.data.corpus.train.labels.joke[rows]
        groups = [jokes[marked[rows] == value] for value in (0, 1)]
        log_odds = np.log([(group.sum() + 1) / ((1 - group).sum() + 1) for group in groups])

        def write(folder):
            np.save(folder / "log-odds.npy", log_odds)
            return log_odds[marked[self.data.held_out_rows(fold)], None]

        self.save_fold(fold, write)

    def export(self, folder):
        log_odds = [np.load(fold / "log-odds.npy").tolist() for fold in self.fold_folders]
        (folder / "mark.json").write_text(json.dumps({"mark": self.spec.mark, "log_odds": log_odds}))


def test_a_toy_kind_is_trained_exported_loaded_and_explained(tmp_path, monkeypatch):
    monkeypatch.setitem(scoring.KINDS, "mark", Mark)
    monkeypatch.setitem(fitting.KINDS, "mark", MarkFitter)
    recipe = [
        "folds=2",
        "encoders.epochs=1",
        'members.asks={ kind = "mark", tasks = ["joke"], mark = "?" }',
        "blend.published_weights.joke={ bert-classifier = 0.25, nbsvm = 0.25, asks = 0.5 }",
        "blend.use_published_weights=true",
    ]
    _, scores = run_recipe("smoke", tmp_path, recipe)
    (row,) = (row for row in scores.members if row.name == "asks")
    assert row.out_of_fold["precision"] > 0.8

    explanation = humor.load(tmp_path / "bundle").explain("y el tren?")
    (member,) = (member for member in explanation.prediction.members if member.name == "asks")
    assert (member.weight, len(member.folds)) == (0.5, 2)
    *others, mark = (word.effects["joke"].by_member["asks"] for word in explanation.words)
    assert mark > 0.1
    assert others == pytest.approx([0, 0, 0], abs=1e-9)
