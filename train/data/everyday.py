"""The everyday exam: model-written, model-labelled texts that stand for what a visitor types."""

from pathlib import Path

import pandas as pd

from humor.evaluation.labels import read_labels
from humor.files.table import Table
from train.data.corpus import Rows

EXAM = Path(__file__).parents[2] / "assets" / "everyday.csv"
HALVES = ("choose", "report")  # the first may choose settings and fit the blend; no member trains on either
TWIN = "flat-twin"


def read_exam(half: str | None = None) -> pd.DataFrame:
    exam = pd.read_csv(EXAM, keep_default_na=False, dtype={"pair": str})
    return exam if half is None else exam[exam["half"] == half].reset_index(drop=True)


def as_rows(exam: pd.DataFrame) -> Rows:
    labels = read_labels(Table(["is_humor"], [[int(joke)] for joke in exam["is_humor"]]))
    return Rows(exam["text"].tolist(), labels)
