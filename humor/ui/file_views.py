"""Views of a scored file: its table, histogram and, where it has labels, its errors."""

from typing import Any

import numpy as np

from humor.evaluation.labels import Labels
from humor.evaluation.metrics import BINS, TITLES, calibration_bins
from humor.files.reading import SUFFIXES, UNKNOWN_SUFFIX
from humor.files.scoring import COLUMNS, Scored
from humor.files.table import Limits
from humor.ui.rendering import render

TABLE_ROWS = 2000
TABLE_CHARACTERS = 2000
MISTAKES = 10


def introduction(limits: Limits, minutes: int, language: str) -> str:
    refusals = {"too_large": limits.too_large().message, "unknown_suffix": UNKNOWN_SUFFIX}
    return render("file_intro.html", language, limits=limits, minutes=minutes, suffixes=SUFFIXES, **refusals)


def _table_rows(texts: list[str], scored: Scored) -> list[dict[str, Any]]:
    """The funniest rows first, each with its number, its text and its results."""
    rows = []
    for row in scored.funniest_first()[:TABLE_ROWS]:
        text = texts[row][:TABLE_CHARACTERS].encode(errors="replace").decode()
        rows.append({"number": row + 1, "text": text, **dict(zip(COLUMNS, scored.results[row], strict=True))})
    return rows


def _errors(texts: list[str], scored: Scored, labels: Labels) -> dict[str, Any]:
    known = np.flatnonzero(scored.gold(labels).known("joke"))
    truth, probability = scored.gold(labels).joke[known], scored.predicted.values["joke"][known, 0]
    said = probability >= scored.predicted.threshold
    wrong = sorted(np.flatnonzero(said != truth), key=lambda i: -abs(probability[i] - truth[i]))
    return {
        "confusion": [
            [int(((truth == label) & (said == verdict)).sum()) for verdict in (1, 0)] for label in (1, 0)
        ],
        "calibration": calibration_bins(truth, probability),
        "mistakes": [(texts[scored.positions[known[i]]], truth[i], probability[i]) for i in wrong[:MISTAKES]],
    }


def summary(texts: list[str], scored: Scored, labels: Labels | None, notes: list[str], language: str) -> str:
    probability = scored.predicted.values.get("joke", np.empty(0))
    metrics = scored.measure(labels) if labels else {}
    return render(
        "file.html",
        language,
        rows=len(texts),
        scored=len(scored.positions),
        listed=_table_rows(texts, scored),
        jokes=int((probability >= scored.predicted.threshold).sum()),
        histogram=np.histogram(probability, BINS, (0, 1))[0].tolist(),
        metrics={TITLES[name]: value for name, value in metrics.items()},
        errors=_errors(texts, scored, labels) if labels and "f1" in metrics else None,
        notes=notes,
    )
