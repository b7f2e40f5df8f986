"""The scores of a table's rows, and what follows from them."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from humor.adapt.share import AUTO, estimate_share, histograms_of
from humor.bundle.scores import Metrics
from humor.ensemble.blend import with_derived
from humor.ensemble.prior import shifted
from humor.errors import Message
from humor.evaluation.labels import Labels, read_labels
from humor.evaluation.metrics import BatchPrediction, measure
from humor.evaluation.slices import by_length, by_value, measure_slices
from humor.files.columns import column_cells
from humor.files.table import Row, Table
from humor.model import Model
from humor.results import JokeShare
from humor.tasks import MECHANISMS, TARGETS

COLUMNS = ("joke_probability", "is_joke", "funniness", "expected_funniness", "mechanism", "targets", "notice")


@dataclass(frozen=True)
class Scored:
    """Results without the predictions' details, which would fill memory in a long file."""

    texts: list[str]
    positions: list[int]  # the texts that could be scored
    predicted: BatchPrediction  # for those
    notices: dict[int, str]  # by position
    refusals: dict[int, Message]  # for the others: why not
    estimate: JokeShare | None = None

    def assuming(self, model: Model, joke_share: float | str | None, threshold: float | str | None) -> Self:
        """As `Model.assuming`, without scoring again. The share may be "auto"."""
        values, estimate = dict(self.predicted.values), None
        if not self.positions:
            return self
        if joke_share == AUTO:
            estimate = estimate_share(histograms_of(model.manifest), values["joke"][:, 0])
        assumed = model.assuming(estimate.share if estimate else joke_share, threshold).assumptions
        if assumed.odds_ratio != 1:
            joke, task = shifted(values["joke"], assumed.odds_ratio), model.manifest.funniness_task
            rating = values[task] * (1 if task == "funniness" else joke / np.maximum(values["joke"], 1e-12))
            values |= with_derived({"joke": joke, task: rating})
        predicted = replace(self.predicted, values=values, threshold=assumed.threshold)
        return replace(self, predicted=predicted, estimate=estimate)

    def _result(self, row: int) -> Row:
        values = {task: each[row] for task, each in self.predicted.values.items()}
        targets = sorted(zip(-values.get("targets", np.empty(0)), TARGETS, strict=False))
        return [
            round(float(values["joke"][0]), 6),
            int(values["joke"][0] >= self.predicted.threshold),
            round(float(values["funniness"][0]), 6),
            round(float(values["expected_funniness"][0]), 6),
            MECHANISMS[values["mechanism"].argmax()] if "mechanism" in values else "",
            ";".join(name for negated, name in targets if -negated >= self.predicted.target_threshold),
            self.notices.get(self.positions[row], ""),
        ]

    @cached_property
    def results(self) -> list[Row]:
        """One for each text, in the order of COLUMNS."""
        results = {position: self._result(row) for row, position in enumerate(self.positions)}
        for position, reason in self.refusals.items():
            results[position] = [*[None] * (len(COLUMNS) - 1), Message("Not scored. {reason}", reason=reason)]
        return [results[position] for position in range(len(self.texts))]

    def remarks(self) -> list[str]:
        """Why rows were not scored, and the share of jokes if it was estimated."""
        reasons = {reason.template: reason for reason in reversed(self.refusals.values())}
        counts = Counter(reason.template for reason in self.refusals.values())
        template = "{count:,} of {rows:,} rows were not scored. {reason}"
        found = [
            Message(template, count=n, rows=len(self.texts), reason=reasons[kind])
            for kind, n in counts.items()
        ]
        if self.estimate:
            template = "Estimated share of jokes: {share:.1%} (95% interval {low:.1%} to {high:.1%})."
            found.append(Message(template, **self.estimate.to_dict()))
        return [*found]

    def gold(self, labels: Labels) -> Labels:
        """Of all the rows' labels, those that go with `predicted`."""
        return labels.take(np.array(self.positions, int))

    def measure(self, labels: Labels) -> Metrics:
        return measure(self.predicted, self.gold(labels))

    def slices(self, table: Table, column: str | None, labels: Labels | None) -> dict[str, Metrics]:
        """By that column's values, or without one by length."""
        if column is None:
            slices = by_length([self.texts[position] for position in self.positions])
        else:
            cells = column_cells(table, column, "--by")
            slices = by_value([cells[position] for position in self.positions])
        return measure_slices(slices, self.predicted, labels and self.gold(labels))

    def funniest_first(self) -> list[int]:
        """Row numbers by expected funniness, with the rows that were not scored last."""
        column = COLUMNS.index("expected_funniness")
        return sorted(range(len(self.results)), key=lambda row: -(self.results[row][column] or -1))


def gold_labels(table: Table, label_column: str | None = None) -> Labels | None:
    """The table's labels, if it has any."""
    labels = read_labels(table, label_column)
    return (
        labels if any(labels.known(t).any() for t in ("joke", "funniness", "mechanism", "targets")) else None
    )
