"""Labelled rows, and their division into those to train and to test on."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import train_test_split

from humor.evaluation.labels import Labels
from train.data.model_made import ModelData

FEWEST = 20  # jokes, and non-jokes
ENOUGH_TO_VALIDATE = 200


@dataclass(frozen=True)
class Rows:
    texts: list[str]
    labels: Labels
    model_data: ModelData | None = None  # only HAHA's training rows have any
    later: NDArray[np.bool_] | None = None  # which of those were collected last
    edits: list[str | None] | None = None  # and each one's text with the humor edited out, if there is one

    def take(self, rows: NDArray) -> "Rows":
        model_data = self.model_data and self.model_data.take(rows)
        later = None if self.later is None else self.later[rows]
        edits = None if self.edits is None else [self.edits[row] for row in rows]
        return Rows([self.texts[row] for row in rows], self.labels.take(rows), model_data, later, edits)

    def followed_by(self, other: "Rows") -> "Rows":
        """For fitting a blend: model-made data is left out."""
        later = None if self.later is None else np.r_[self.later, np.ones(len(other.texts), bool)]
        return Rows(self.texts + other.texts, self.labels + other.labels, later=later)

    def later_rebalanced(self) -> NDArray[np.int64] | None:
        """The later rows, some repeated so that jokes have the share they have in all rows.

        The earlier rows' non-jokes are easier to tell from jokes, so a blend that is calibrated on
        them is too sure of new tweets. None if there are too few later rows to calibrate on.
        """
        if self.later is None:
            return None
        kinds = [self.labels.joke == label for label in (0, 1)]
        groups = [np.flatnonzero(self.later & kind) for kind in kinds]
        if min(map(len, groups)) < FEWEST:
            return None
        size = max(len(group) / kind.sum() for group, kind in zip(groups, kinds, strict=True))
        return np.concatenate(
            [np.resize(group, round(size * kind.sum())) for group, kind in zip(groups, kinds, strict=True)]
        )

    def sample(self, size: int, seed: int) -> "Rows":
        return self.take(np.sort(np.random.default_rng(seed).permutation(len(self.texts))[:size]))

    def split(self, size: float, seed: int) -> tuple["Rows", "Rows"]:
        """The rest, and a stratified part whose size is a share or a count."""
        jokes = self.labels.joke
        rest, part = train_test_split(
            np.arange(len(jokes)), test_size=size, stratify=jokes, random_state=seed
        )
        return self.take(np.sort(rest)), self.take(np.sort(part))


@dataclass(frozen=True)
class Corpus:
    name: str
    train: Rows
    test: Rows
    validation: Rows | None = None
    whole_haha: bool = False
    rated: bool = True  # if not, every joke has a stand-in rating
    share_of_haha: float = 0  # of its training rows; a sample learns from as much of the contrast data
    checksums: dict[str, str] = field(default_factory=dict)  # of the files that it was read from

    def sample(self, size: int, seed: int) -> "Corpus":
        train, test = self.train.sample(size, seed), self.test.sample(size, seed)
        share = self.share_of_haha * len(train.texts) / len(self.train.texts)
        return replace(self, train=train, test=test, whole_haha=False, share_of_haha=share)

    def with_validation(self, share: float, seed: int) -> "Corpus":
        """Set that share of the training rows aside. A small corpus gives more, up to a quarter."""
        if not share:
            return self
        rows = len(self.train.texts)
        count = max(round(share * rows), min(ENOUGH_TO_VALIDATE, rows // 4))
        train, validation = self.train.split(count, seed)
        return replace(self, train=train, validation=validation)
