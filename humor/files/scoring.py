"""Score every row of a table, and lay the results out as columns or as a HAHA submission."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from humor.bundle.scores import Metrics
from humor.errors import HumorError, Message
from humor.evaluation.labels import Labels, read_labels
from humor.evaluation.metrics import BatchPrediction, as_batch, measure
from humor.files.table import Row, Table, cell_text
from humor.files.workbook import CELL_CHARACTERS
from humor.model import CHUNK, Model
from humor.results import Prediction
from humor.text import check

COLUMNS = ("joke_probability", "is_joke", "funniness", "expected_funniness", "mechanism", "targets", "notice")
# Each submission column, and the result that fills it. 2019's RMSE is over all rows, 2021's over jokes.
SUBMISSIONS = {
    "haha2019": {"is_humor": "is_joke", "funniness_average": "expected_funniness"},
    "haha2021": {
        "is_humor": "is_joke",
        "humor_rating": "funniness",
        "humor_mechanism": "mechanism",
        "humor_target": "targets",
    },
}


@dataclass(frozen=True)
class Scored:
    """Results without the predictions' details, which would fill memory in a long file."""

    results: list[Row]  # one for each text, in the order of COLUMNS
    positions: list[int]  # the texts that could be scored
    predicted: BatchPrediction  # for those

    def gold(self, labels: Labels) -> Labels:
        """Of all the rows' labels, those that go with `predicted`."""
        return labels.take(np.array(self.positions, int))

    def measure(self, labels: Labels) -> Metrics:
        return measure(self.predicted, self.gold(labels))

    def funniest_first(self) -> list[int]:
        """Row numbers by expected funniness, with the rows that were not scored last."""
        column = COLUMNS.index("expected_funniness")
        return sorted(range(len(self.results)), key=lambda row: -(self.results[row][column] or -1))


def _result(prediction: Prediction) -> Row:
    return [
        round(prediction.joke_probability, 6),
        int(prediction.is_joke),
        round(prediction.funniness, 6),
        round(prediction.expected_funniness, 6),
        next(iter(prediction.mechanism), ""),
        ";".join(prediction.likely_targets),
        prediction.notices[0].message if prediction.notices else "",  # there is at most one
    ]


def score_texts(model: Model, texts: list[str], advance: Callable[[int], object] = int) -> Scored:
    """A text that cannot be scored gets the reason as its notice. `advance` hears of rows done."""
    results: list[Row] = []
    positions, parts = [], []
    for start in range(0, len(texts), CHUNK):
        chunk, valid = texts[start : start + CHUNK], []
        for position, text in enumerate(chunk, start):
            results.append([None] * len(COLUMNS))
            try:
                check(text)
                valid.append(position)
            except HumorError as error:
                results[position][-1] = Message("Not scored. {reason}", reason=error.message)
        if predictions := model.predict([texts[position] for position in valid]):
            parts.append(as_batch(predictions, model.manifest.target_threshold).values)
        for position, prediction in zip(valid, predictions, strict=True):
            results[position] = _result(prediction)
        positions += valid
        advance(len(chunk))
    values = {task: np.concatenate([part[task] for part in parts]) for task in (parts[0] if parts else ())}
    return Scored(
        results, positions, BatchPrediction(values, model.manifest.threshold, model.manifest.target_threshold)
    )


def _suffixes() -> Iterator[str]:
    yield ""
    yield from (f"_{number}" for number in count(2))


def result_columns(table: Table) -> list[str]:
    """COLUMNS, numbered if the table already has any of them."""
    candidates = ([name + suffix for name in COLUMNS] for suffix in _suffixes())
    return next(names for names in candidates if not table.find(names))


def _with_results(table: Table, scored: Scored, suffix: str) -> Table:
    """Every input row and column, then the results, for a file with this extension."""
    rows = [[*row, *result] for row, result in zip(table.rows, scored.results, strict=True)]
    if suffix.lower() == ".xlsx":
        for row in rows:
            if any(len(cell_text(cell)) > CELL_CHARACTERS for cell in row):
                cut = f"A cell is cut to Excel's limit of {CELL_CHARACTERS:,} characters; CSV keeps it whole."
                row[-1] = f"{row[-1]} {cut}".strip()
    return replace(table, columns=table.columns + result_columns(table), rows=rows)


def id_column(table: Table) -> int:
    found = table.find(["id"]) or table.find(["id_str", "tweet_id"])
    if not found:
        raise HumorError("A submission needs each tweet's id, and the file has no column named id.")
    return found[0]


def _as_submission(table: Table, scored: Scored, name: str) -> Table:
    ids, picked = id_column(table), [COLUMNS.index(column) for column in SUBMISSIONS[name].values()]
    pairs = zip(table.rows, scored.results, strict=True)
    return Table(
        ["id", *SUBMISSIONS[name]], [[row[ids], *(result[i] for i in picked)] for row, result in pairs]
    )


def lay_out(table: Table, scored: Scored, layout: str, suffix: str, funniest_first: bool = False) -> Table:
    """What to write: a submission if `layout` names one, else the input with its results."""
    result = (
        _as_submission(table, scored, layout)
        if layout in SUBMISSIONS
        else _with_results(table, scored, suffix)
    )
    return (
        replace(result, rows=[result.rows[row] for row in scored.funniest_first()])
        if funniest_first
        else result
    )


def gold_labels(table: Table) -> Labels | None:
    """The table's labels, if it has any."""
    labels = read_labels(table)
    return (
        labels if any(labels.known(t).any() for t in ("joke", "funniness", "mechanism", "targets")) else None
    )
