"""A user's own labelled file as a corpus."""

import numpy as np

from humor.errors import HumorError
from humor.evaluation.labels import read_labels
from humor.files.table import Table
from humor.text import check
from train.data.corpus import FEWEST, Corpus, Rows

TEST_SHARE = 0.2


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


def split_own(name: str, table: Table, seed: int, column: str | None = None) -> Corpus:
    """A user's rows, with a fifth set aside to report on."""
    rows = labelled_rows(table, column)
    jokes = rows.labels.joke
    if min(jokes.sum(), (1 - jokes).sum()) < FEWEST:
        raise HumorError(f"Training needs at least {FEWEST} jokes and {FEWEST} tweets that are not.")
    return Corpus(name, *rows.split(TEST_SHARE, seed))
