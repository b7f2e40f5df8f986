"""The rows to train and to test on: the HAHA corpus, or a user's own labelled file."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.request import urlopen

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import train_test_split

from humor.bundle.checksums import checksum
from humor.errors import HumorError
from humor.evaluation.labels import Labels, read_labels
from humor.evaluation.scoreboard import HAHA
from humor.files.reading import read_table
from humor.files.table import Table
from humor.text import check
from train.model_data import ModelData, read_model_data

ADDRESS = (
    "https://raw.githubusercontent.com/pln-fing-udelar/pln-inco-resources/"
    "6c12eb8505212730df7214e5e8e68dd1708a55e2/humor/haha2021/"
)
# The 2019 training and test tweets, as reissued in 2021 with mechanisms and targets added.
FILES = {
    "haha_2021_train.csv": "991386d14480dec73505a53eb8199f9e14b026297bef6a97a181b3e9f5d94e64",
    "haha_2021_dev_gold.csv": "0d57e0f012e425c280c50a228229ffa74bfb4026970e35ecb1fed2f242839a3a",
}
# The training file holds the corpus of HAHA 2018 and then, from this row on, the tweets added for 2019.
FIRST_LATER_ROW = 18_736
TEST_SHARE = 0.2
FEWEST = 20  # jokes, and non-jokes


@dataclass(frozen=True)
class Rows:
    texts: list[str]
    labels: Labels
    model_data: ModelData | None = None  # only HAHA's training rows have any
    later: NDArray[np.bool_] | None = None  # which of those were collected last

    def take(self, rows: NDArray) -> "Rows":
        model_data = self.model_data and self.model_data.take(rows)
        later = None if self.later is None else self.later[rows]
        return Rows([self.texts[row] for row in rows], self.labels.take(rows), model_data, later)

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


@dataclass(frozen=True)
class Corpus:
    name: str
    train: Rows
    test: Rows
    whole_haha: bool = False

    def sample(self, size: int, seed: int) -> "Corpus":
        return Corpus(self.name, self.train.sample(size, seed), self.test.sample(size, seed))


def _rows(table: Table, column: str | None = None) -> Rows:
    rows = Rows(table.texts(column), read_labels(table))
    if not table.find(["is_humor"]):
        raise HumorError(f"Training needs an is_humor column. The file has: {', '.join(table.columns)}.")
    for number, (text, joke) in enumerate(zip(rows.texts, rows.labels.joke, strict=True), 1):
        try:
            check(text)
            if np.isnan(joke):
                raise HumorError("is_humor is empty; expected 0 or 1.")
        except HumorError as error:
            raise HumorError(f"Row {number} below the header: {error}") from None
    return rows


def _download(folder: Path, names: list[str]) -> None:
    for name in names:
        try:
            with urlopen(ADDRESS + name, timeout=30) as response:
                content = response.read()
            if hashlib.sha256(content).hexdigest() != FILES[name]:
                raise OSError("what arrived does not match its checksum")
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{name}.partial").write_bytes(content)
            (folder / f"{name}.partial").replace(folder / name)
        except OSError as error:
            raise HumorError(
                f"Cannot download the corpus ({error}). Put {' and '.join(names)} in {folder}; "
                f"get them from {' and '.join(ADDRESS + each for each in names)}"
            ) from error


def load_haha(folder: Path) -> Corpus:
    _download(folder, [name for name in FILES if not (folder / name).exists()])
    for name, expected in FILES.items():
        if checksum(folder / name) != expected:
            raise HumorError(
                f"{folder / name} does not match its checksum. Delete it to download it again, or "
                "name the file itself with --data to train on it as your own."
            )
    train, test = (read_table(folder / name) for name in FILES)
    model_data = read_model_data(train.texts("id"))
    later = np.arange(len(train.rows)) >= FIRST_LATER_ROW
    return Corpus(
        HAHA, replace(_rows(train), model_data=model_data, later=later), _rows(test), whole_haha=True
    )


def split_own(name: str, table: Table, seed: int, column: str | None = None) -> Corpus:
    """A user's rows, with a fifth set aside to report on."""
    rows = _rows(table, column)
    jokes = rows.labels.joke
    if min(jokes.sum(), (1 - jokes).sum()) < FEWEST:
        raise HumorError(f"Training needs at least {FEWEST} jokes and {FEWEST} tweets that are not.")
    parts = train_test_split(np.arange(len(jokes)), test_size=TEST_SHARE, stratify=jokes, random_state=seed)
    train, test = (rows.take(np.sort(part)) for part in parts)
    return Corpus(name, train, test)


def load_corpus(data: Path, seed: int, column: str | None = None) -> Corpus:
    if data.is_file() or (data.suffix and not data.is_dir()):
        return split_own(data.name, read_table(data, column), seed, column)
    return load_haha(data)
