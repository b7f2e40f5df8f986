"""Draw a run's learning curves from its log."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

CURVES = "curves.png"
Record = dict[str, Any]


def still_current(records: list[Record]) -> list[Record]:
    """The steps and epochs, without those that a resumed or restarted job went over again."""
    by_title: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        if record["event"] == "step":
            earlier = by_title[record["title"]]
            by_title[record["title"]] = [each for each in earlier if each["step"] < record["step"]]
        if record["event"] in ("step", "epoch"):
            by_title[record["title"]].append(record)
    return [record for job in by_title.values() for record in job]


def _plot(axes: Axes, records: list[Record], value: Callable[[Record], float], marker: str = "") -> None:
    """One line a job."""
    lines: dict[str, dict[int, float]] = defaultdict(dict)
    for record in records:
        lines[record["title"]][record["step"]] = value(record)
    for title, points in lines.items():
        steps = sorted(points)
        axes.plot(steps, [points[step] for step in steps], marker=marker, label=title.partition(", ")[2])
    axes.set_xlabel("step")
    axes.grid(alpha=0.3)


def draw_curves(records: list[Record], out: Path) -> Path | None:
    """A row of charts for each base or member that took training steps. None if there is none."""
    by_owner: dict[str, list[Record]] = defaultdict(list)
    for record in still_current(records):
        by_owner[record["title"].partition(", ")[0]].append(record)
    if not by_owner:
        return None
    figure = Figure(figsize=(14, 3 * len(by_owner)), layout="constrained")
    rows = figure.subplots(len(by_owner), 4, squeeze=False)
    for (owner, own), (loss, rate, held_out, score) in zip(by_owner.items(), rows, strict=True):
        steps = [record for record in own if record["event"] == "step"]
        epochs = [record for record in own if record["event"] == "epoch"]
        _plot(loss, steps, lambda record: record["loss"])
        _plot(rate, steps, lambda record: record["rate"])
        _plot(held_out, epochs, lambda record: record["held_out_loss"], "o")
        _plot(score, epochs, lambda record: next(iter(record["scores"].values())), "o")
        loss.set_title(f"{owner}: training loss")
        loss.legend(fontsize="small")
        rate.set_title("learning rate")
        held_out.set_title("held-out loss")
        score.set_title(f"held-out {next(iter(epochs[0]['scores'])) if epochs else 'score'}")
    figure.savefig(out / CURVES, dpi=90)
    return out / CURVES
