"""Views of a scored file: its table, histogram and, where it has labels, its errors."""

from typing import Any

import numpy as np

from humor.evaluation.labels import Labels
from humor.evaluation.metrics import BINS, TITLES, calibration_bins
from humor.files.scoring import COLUMNS, Scored
from humor.files.table import Row
from humor.ui.rendering import render, translate

TABLE_ROWS = 2000
TABLE_CHARACTERS = 2000
MISTAKES = 10
HEADERS = ("row", "tweet", "joke probability", "funniness", "expected funniness", "mechanism", "notice")


def table_rows(texts: list[str], scored: Scored, language: str) -> list[Row]:
    """The funniest rows first, under HEADERS."""
    rows = []
    for row in scored.funniest_first()[:TABLE_ROWS]:
        result = dict(zip(COLUMNS, scored.results[row], strict=True))
        numbers = [
            result[name] and round(result[name], 3)
            for name in ("joke_probability", "funniness", "expected_funniness")
        ]
        mechanism = translate(language, result["mechanism"]) if result["is_joke"] else ""
        text = texts[row][:TABLE_CHARACTERS].encode(errors="replace").decode()
        rows.append([row + 1, text, *numbers, mechanism, result["notice"]])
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
        listed=min(len(texts), TABLE_ROWS),
        jokes=int((probability >= scored.predicted.threshold).sum()),
        histogram=np.histogram(probability, BINS, (0, 1))[0].tolist(),
        metrics={TITLES[name]: value for name, value in metrics.items()},
        errors=_errors(texts, scored, labels) if labels and "f1" in metrics else None,
        notes=notes,
    )
