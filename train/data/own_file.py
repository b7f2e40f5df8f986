"""A user's own labelled file as a corpus."""

from dataclasses import replace

import numpy as np

from humor.console import notify
from humor.errors import HumorError
from humor.evaluation.labels import read_labels
from humor.files.table import Table
from humor.text import check
from train.data.corpus import FEWEST, Corpus, Rows

TEST_SHARE = 0.2
FEWEST_RATINGS = 6  # no recipe can learn from fewer
STAND_IN_RATING = 2.0  # a bundle must answer funniness; this is about the mean of HAHA's jokes


def labelled_rows(table: Table, column: str | None = None) -> Rows:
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


def _rated(rows: Rows, rating: float) -> Rows:
    return replace(rows, labels=replace(rows.labels, rating=np.where(rows.labels.joke == 1, rating, np.nan)))


def split_own(name: str, table: Table, seed: int, column: str | None = None) -> Corpus:
    """A user's rows, with a fifth set aside to report on."""
    rows = labelled_rows(table, column)
    jokes = rows.labels.joke
    if min(jokes.sum(), (1 - jokes).sum()) < FEWEST:
        raise HumorError(f"Training needs at least {FEWEST} jokes and {FEWEST} tweets that are not.")
    if rows.labels.known("funniness").sum() >= FEWEST_RATINGS:
        return Corpus(name, *rows.split(TEST_SHARE, seed))
    notify(
        f"Fewer than {FEWEST_RATINGS} jokes have a rating, so the model will not learn how funny a joke is."
    )
    train, test = rows.split(TEST_SHARE, seed)
    return Corpus(name, _rated(train, STAND_IN_RATING), _rated(test, np.nan), rated=False)
