"""Lay a scored table out for writing: as its own columns and the results, or as a HAHA submission."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from humor.errors import HumorError
from humor.files.scored import COLUMNS, Scored
from humor.files.table import Table, cell_text
from humor.files.workbook import CELL_CHARACTERS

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
