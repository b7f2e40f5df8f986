"""Scores for each slice of the rows: by a column's values, or by length."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from humor.bundle.scores import Metrics
from humor.evaluation.labels import Labels
from humor.evaluation.metrics import BatchPrediction, measure
from humor.files.table import cell_text

LENGTHS = {"1–8": (0, 8), "9–14": (9, 14), "15–20": (15, 20), "21+": (21, np.inf)}  # in words
MOST_SLICES = 30
EMPTY, OTHERS = "(empty)", "(others)"

Slices = dict[str, NDArray[np.int64]]  # the rows of each


def by_length(texts: Sequence[str]) -> Slices:
    words = np.array([len(text.split()) for text in texts])
    return {name: np.flatnonzero((words >= low) & (words <= high)) for name, (low, high) in LENGTHS.items()}


def _quartiles(numbers: pd.Series) -> Slices:
    """A value that fills several quartiles, as 0 likes may, is a slice of its own."""
    cuts = [-np.inf, *numbers.quantile([0.25, 0.5, 0.75]).unique(), np.inf]
    groups = numbers.groupby(pd.cut(numbers, cuts), observed=True)
    slices = {f"{group.min():.12g} – {group.max():.12g}": group.index.to_numpy() for _, group in groups}
    return slices | {EMPTY: np.flatnonzero(numbers.isna())}


def by_value(cells: Sequence[object]) -> Slices:
    """The commonest values first. Many different numbers are cut into quartiles."""
    values = pd.Series([cell_text(cell).strip() or EMPTY for cell in cells], dtype=object)
    counts = Counter(values)
    numbers = pd.to_numeric(
        values.str.replace(r",(?=\d{3}\b)", "", regex=True).str.replace(",", "."), errors="coerce"
    )
    if len(counts) > MOST_SLICES and (np.isfinite(numbers) | (values == EMPTY)).all():
        return _quartiles(numbers)
    commonest = [value for value, _ in counts.most_common(MOST_SLICES)]
    slices = {value: np.flatnonzero(values == value) for value in commonest}
    return (
        {**slices, OTHERS: np.flatnonzero(~values.isin(commonest))} if len(counts) > MOST_SLICES else slices
    )


def measure_slices(slices: Slices, predicted: BatchPrediction, labels: Labels | None) -> dict[str, Metrics]:
    """Each has its `rows` and the share of them `called_jokes`, and whatever metrics there are labels for."""
    found = {}
    for name, rows in slices.items():
        if len(rows):
            part = predicted.take(rows)
            called = float((part.values["joke"] >= part.threshold).mean())
            metrics = measure(part, labels.take(rows)) if labels else {}
            if labels and not called and not (labels.joke[rows] == 1).any():
                metrics.pop("f1", None)  # with no joke to find and none claimed, it is not 0
            found[name] = {"rows": len(rows), "called_jokes": called, **metrics}
    return found
