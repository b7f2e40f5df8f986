"""Views of a scored file: its table, histogram, slices and, where it has labels, its errors."""

from typing import Any

import numpy as np

from humor.evaluation import scoreboard
from humor.evaluation.labels import Labels
from humor.evaluation.metrics import BINS, TITLES, calibration_bins
from humor.files.columns import column_names
from humor.files.reading import SUFFIXES, UNKNOWN_SUFFIX
from humor.files.scored import COLUMNS, Scored
from humor.files.table import Limits, cell_text
from humor.ui.rendering import render
from humor.ui.scored_file import ScoredFile

TABLE_ROWS = 2000
TABLE_CHARACTERS = 2000
MISTAKES = 10
OWN_COLUMNS, OWN_CHARACTERS = 6, 40


def introduction(limits: Limits, minutes: int, language: str) -> str:
    refusals = {"too_large": limits.too_large().message, "unknown_suffix": UNKNOWN_SUFFIX}
    return render("file_intro.html", language, limits=limits, minutes=minutes, suffixes=SUFFIXES, **refusals)


def progress(done: int, rows: int | None, language: str) -> str:
    return render("file_progress.html", language, done=done, rows=rows)


def headline(result: ScoredFile, notes: list[str], language: str) -> str:
    scored = result.scored
    probability = scored.predicted.values.get("joke", np.empty(0))
    return render(
        "file_headline.html",
        language,
        result=result,
        jokes=int((probability >= scored.predicted.threshold).sum()),
        notes=[*result.table.notes, *scored.remarks(), *notes],
    )


def _shown(cell: object, length: int) -> str:
    """Half of an emoji cannot be sent to a browser."""
    return cell_text(cell)[:length].encode(errors="replace").decode()


def _own_columns(result: ScoredFile) -> list[int]:
    """The first few of the visitor's other columns that hold plain values."""
    table = result.table
    taken = table.find([result.column, "is_humor"])
    plain = [index for index, cell in enumerate(table.rows[0]) if not isinstance(cell, dict | list)]
    return [index for index in plain if index not in taken][:OWN_COLUMNS]


def _table_rows(result: ScoredFile, labels: Labels | None, own: list[int]) -> list[dict[str, Any]]:
    """The funniest rows first."""
    scored = result.scored
    return [
        {
            "number": row + 1,
            "text": _shown(scored.texts[row], TABLE_CHARACTERS),
            "label": None if labels is None or np.isnan(labels.joke[row]) else int(labels.joke[row]),
            "own": [_shown(result.table.rows[row][index], OWN_CHARACTERS) for index in own],
            **dict(zip(COLUMNS, scored.results[row], strict=True)),
        }
        for row in scored.funniest_first()[:TABLE_ROWS]
    ]


def table(result: ScoredFile, labels: Labels | None, language: str) -> str:
    own = _own_columns(result)
    return render(
        "file_table.html",
        language,
        listed=_table_rows(result, labels, own),
        has_mechanism="mechanism" in result.scored.predicted.values,
        own=[_shown(result.table.columns[index], OWN_CHARACTERS) for index in own],
        labelled=labels is not None and labels.known("joke").any(),
    )


def _errors(scored: Scored, labels: Labels) -> dict[str, Any]:
    known = np.flatnonzero(scored.gold(labels).known("joke"))
    truth, probability = scored.gold(labels).joke[known], scored.predicted.values["joke"][known, 0]
    said = probability >= scored.predicted.threshold
    wrong = sorted(np.flatnonzero(said != truth), key=lambda i: -abs(probability[i] - truth[i]))
    return {
        "confusion": [
            [int(((truth == label) & (said == verdict)).sum()) for verdict in (1, 0)] for label in (1, 0)
        ],
        "calibration": calibration_bins(truth, probability),
        "mistakes": [
            (scored.texts[scored.positions[known[i]]], truth[i], probability[i]) for i in wrong[:MISTAKES]
        ],
    }


def _slices(result: ScoredFile, labels: Labels | None, by: str | None) -> dict[str | None, scoreboard.Grid]:
    """By length, under None, and by the chosen column."""
    columns = [by, None] if by in column_names(result.table) else [None]
    grids = {}
    for column in columns:
        slices = result.scored.slices(result.table, column, labels)
        named = {_shown(value, scoreboard.LONGEST_VALUE): metrics for value, metrics in slices.items()}
        grids[column] = scoreboard.by_slice("", named)
    return grids


def summary(
    result: ScoredFile, labels: Labels | None, by: str | None, notes: list[str], language: str
) -> str:
    scored = result.scored
    metrics = scored.measure(labels) if labels else {}
    return render(
        "file.html",
        language,
        histogram=np.histogram(scored.predicted.values.get("joke", np.empty(0)), BINS, (0, 1))[0].tolist(),
        metrics={TITLES[name]: value for name, value in metrics.items()},
        errors=_errors(scored, labels) if labels and "f1" in metrics else None,
        slices=_slices(result, labels, by),
        notes=notes,
    )
