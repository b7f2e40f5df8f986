"""What a language model added to HAHA's training rows. It teaches, and is never scored against."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from humor.bundle.checksums import checksum
from humor.evaluation.labels import VOTES, Labels
from humor.tasks import MECHANISMS, TARGETS, Array

FOLDER = Path(__file__).parent.parent / "model-made"
LABELS, TWEETS = FOLDER / "labels.csv", FOLDER / "tweets.jsonl"
_SUREST = 9  # the joke column is a digit


@dataclass(frozen=True)
class ModelData:
    """In both sets of labels `joke` is a probability, and there are no votes."""

    labels: Labels  # one row for each training row
    tweets: list[str]
    tweet_labels: Labels
    styled_on: NDArray[np.int64]  # for each written tweet, the training row whose style it takes

    def take(self, rows: NDArray[np.int64]) -> Self:
        """The labels of these training rows, and only the tweets styled on them."""
        position = pd.Index(rows).get_indexer(self.styled_on)
        kept = np.flatnonzero(position >= 0)
        tweets = [self.tweets[index] for index in kept]
        return type(self)(self.labels.take(rows), tweets, self.tweet_labels.take(kept), position[kept])


def _labels(frame: pd.DataFrame) -> Labels:
    frame = frame.reindex(columns=["joke", "funniness", "mechanism", "targets"])

    def marks(column: str, names: tuple[str, ...]) -> Array:
        found = (
            frame[column]
            .astype("string")
            .fillna("")
            .str.get_dummies(";")
            .reindex(columns=names, fill_value=0)
        )
        return np.where(frame[["mechanism"]].isna(), np.nan, found)

    return Labels(
        joke=frame["joke"].to_numpy(float) / _SUREST,
        rating=frame["funniness"].to_numpy(float),
        votes=np.full((len(frame), len(VOTES)), np.nan),
        mechanism=marks("mechanism", MECHANISMS),
        targets=marks("targets", TARGETS),
    )


def checksums() -> dict[str, str]:
    return {path.name: checksum(path) for path in (LABELS, TWEETS)}


def digest() -> str:
    return "".join(checksums().values())


def read_model_data(ids: list[str]) -> ModelData:
    """For the training rows with these ids. NaN stands for whatever the model did not label."""
    labels = pd.read_csv(LABELS, index_col="id").reindex(ids)
    tweets = pd.read_json(TWEETS, lines=True)
    tweets = tweets[tweets["styled_on"].isin(ids)]
    styled_on = pd.Index(ids).get_indexer(tweets["styled_on"])
    return ModelData(_labels(labels), tweets["text"].tolist(), _labels(tweets), styled_on)
