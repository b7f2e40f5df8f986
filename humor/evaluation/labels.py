"""The gold labels of a table with the HAHA columns."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from humor.errors import HumorError, Message
from humor.files.columns import column_cells
from humor.files.table import Table, cell_text
from humor.tasks import MECHANISMS, TARGETS, Array, Task

VOTES = ("votes_no", "votes_1", "votes_2", "votes_3", "votes_4", "votes_5")
_RATINGS = ("funniness_average", "humor_rating")
_MISSING = {"", "null", "na", "n/a", "#n/a", "nan", "none", "<na>"}
_SAMPLE = 1000
_NOT_LABELS = ("is_joke", "is_retweet", "favorited", "retweeted", "truncated", "possibly_sensitive")
_ANSWERS = {
    **dict.fromkeys(
        ("1", "1.0", "1,0", "true", "verdadero", "yes", "sí", "si", "joke", "chiste", "humor"), 1.0
    ),
    **dict.fromkeys(
        ("0", "0.0", "0,0", "false", "falso", "no", "not a joke", "not_joke", "no chiste", "no humor"), 0.0
    ),
}


@dataclass(frozen=True)
class Labels:
    """One row a tweet. NaN stands wherever a row has no such label."""

    joke: Array
    rating: Array
    votes: Array
    mechanism: Array
    targets: Array

    def __len__(self) -> int:
        return len(self.joke)

    def take(self, rows: NDArray) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __add__(self, other: Self) -> Self:
        names = [field.name for field in fields(self)]
        return type(self)(*(np.concatenate([getattr(self, name), getattr(other, name)]) for name in names))

    def of(self, task: Task) -> Array:
        """The right answers to a task, as rows × the task's columns."""
        if task == "funniness":
            return np.where(self.joke == 0, np.nan, self.rating)[:, None]
        if task == "expected_funniness":
            return np.where(self.joke == 0, 0, self.rating)[:, None]
        return self.joke[:, None] if task == "joke" else getattr(self, task)

    def known(self, task: Task) -> NDArray[np.bool_]:
        return ~np.isnan(self.of(task)[:, 0])


def _cells(table: Table, *names: str) -> pd.Series:
    """The first of these columns that the table has, in lower case, with "" for no value."""
    found = table.find(names)
    if not found:
        return pd.Series([""] * len(table.rows), name=names[0], dtype=object)
    return _plain((row[found[0]] for row in table.rows), table.columns[found[0]])


def _plain(cells: Iterable[object], name: str) -> pd.Series:
    texts = (cell_text(cell).strip().lower() for cell in cells)
    return pd.Series(["" if text in _MISSING else text for text in texts], name=name.strip(), dtype=object)


def _refuse(cells: pd.Series, wrong: NDArray[np.bool_], expected: str) -> None:
    if (wrong := wrong & (cells != "").to_numpy()).any():
        row = int(wrong.argmax())
        template = "Row {row} below the header: {column} is {cell!r}; expected {expected}."
        raise HumorError(
            Message(template, row=row + 1, column=cells.name, cell=cells.iloc[row], expected=expected)
        )


def _numbers(cells: pd.Series, low: float, high: float, expected: str) -> Array:
    values = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").to_numpy(float)
    _refuse(cells, ~((values >= low) & (values <= high)), expected)
    return values


def _indicators(cells: pd.Series, names: tuple[str, ...], annotated: NDArray[np.bool_]) -> Array:
    chosen = [{part.strip() for part in cell.split(";")} - {""} for cell in cells]
    _refuse(cells, np.array([not row <= {*names} for row in chosen], bool), ", ".join(names))
    marks = np.array([[name in row for name in names] for row in chosen], float)
    return np.where(annotated[:, None], marks.reshape(-1, len(names)), np.nan)


def possible_label_columns(table: Table) -> list[str]:
    """Those that hold both answers, and nothing else."""
    found = []
    for index, name in enumerate(table.columns):
        cells = {cell_text(row[index]).strip().lower() for row in table.rows[:_SAMPLE]} - _MISSING
        if {*map(_ANSWERS.get, cells)} == {0, 1} and not name.startswith(_NOT_LABELS):
            found.append(name)
    return found


def read_labels(table: Table, label_column: str | None = None) -> Labels:
    """Whatever labels the table holds; all NaN if it holds none. `label_column` stands for is_humor."""
    answers = _cells(table, "is_humor")
    if label_column is not None:
        answers = _plain(column_cells(table, label_column, "--label-column"), label_column)
    joke = answers.map(_ANSWERS).to_numpy(float)
    _refuse(answers, np.isnan(joke), Message("0 or 1"))
    ratings = _cells(table, *_RATINGS)
    # Spreadsheets often hold 0 for a non-joke's rating.
    ratings = ratings.mask((joke == 0) & ratings.str.fullmatch(r"0+([.,]0*)?"), "")
    mechanism, targets = _cells(table, "humor_mechanism"), _cells(table, "humor_target")
    _refuse(mechanism, mechanism.str.contains(";").to_numpy(), Message("one mechanism"))
    annotated = (mechanism != "").to_numpy()
    has_targets = (targets != "").to_numpy()
    return Labels(
        joke=joke,
        rating=_numbers(ratings, 1, 5, Message("a rating from 1 to 5")),
        votes=np.column_stack([_numbers(_cells(table, v), 0, 1e9, Message("a count")) for v in VOTES]),
        mechanism=_indicators(mechanism, MECHANISMS, annotated),
        # A row with a mechanism was read for targets too, so an empty cell there means none.
        targets=_indicators(targets, TARGETS, has_targets | (annotated & has_targets.any())),
    )


def check_labels(labels: Iterable[object], count: int) -> NDArray[np.bool_]:
    """A caller's labels for so many texts, as whether each is a joke."""
    given = list(labels) if isinstance(labels, Iterable) else [labels]
    if len(given) != count:
        template = "There are {texts:,} texts and {labels:,} labels."
        raise HumorError(Message(template, texts=count, labels=len(given)))
    answers = [_ANSWERS.get(str(label).strip().lower()) for label in given]
    if None in answers:
        position = answers.index(None)
        template = "The label at position {position} is {label!r}; expected 0 or 1."
        raise HumorError(Message(template, position=position, label=str(given[position])))
    return np.array(answers, bool)


def given_labels(labels: Iterable[object], ratings: Iterable[object] | None, count: int) -> Labels:
    """A caller's labels for so many texts, and their ratings from 1 to 5, if any."""
    jokes = check_labels(labels, count).astype(int).tolist()
    rated = [None] * count if ratings is None else list(ratings)
    if len(rated) != count:
        template = "There are {texts:,} texts and {ratings:,} ratings."
        raise HumorError(Message(template, texts=count, ratings=len(rated)))
    return read_labels(
        Table(["is_humor", "humor_rating"], [[*row] for row in zip(jokes, rated, strict=True)])
    )
