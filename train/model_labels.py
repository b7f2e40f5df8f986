"""A language model's labels for the HAHA training tweets. They teach, and are never scored against."""

from pathlib import Path

import numpy as np
import pandas as pd

from humor.labels import VOTES, Labels
from humor.tasks import MECHANISMS, TARGETS, Array

FOLDER = Path(__file__).parent / "model_data"
_SUREST = 9  # the joke column is a digit


def _labels(frame: pd.DataFrame) -> Labels:
    """Here `joke` is a probability, and there are no votes."""
    frame = frame.reindex(columns=["joke", "funniness", "mechanism", "targets"])

    def marks(column: str, names: tuple[str, ...]) -> Array:
        found = frame[column].fillna("").astype(str).str.get_dummies(";").reindex(columns=names, fill_value=0)
        return np.where(frame[["mechanism"]].isna(), np.nan, found)

    return Labels(
        joke=frame["joke"].to_numpy(float) / _SUREST,
        rating=frame["funniness"].to_numpy(float),
        votes=np.full((len(frame), len(VOTES)), np.nan),
        mechanism=marks("mechanism", MECHANISMS),
        targets=marks("targets", TARGETS),
    )


def read_model_labels(ids: list[str]) -> Labels:
    """The labels of these tweets, with NaN for whatever the model did not label."""
    return _labels(pd.read_csv(FOLDER / "labels.csv", index_col="id").reindex(ids))
