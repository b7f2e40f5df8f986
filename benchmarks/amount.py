"""How the score on everyday texts grows with the amount of contrast data, on short runs of one encoder."""

from pathlib import Path

from matplotlib.figure import Figure

from humor.evaluation.scoreboard import Grid
from train.data.loading import load_corpus
from train.encoders.loop import Trainer
from train.hardware import make_accelerator
from train.log import RunLog
from train.pipeline import Pipeline
from train.recipes.loading import load_recipe

AMOUNTS = (0, 0.04, 0.12, 0.35, 1)
SHORT = [
    "sample=2000",
    "bases.minilm.layers=6",
    "members.minilm.epochs=1",
    "members.minilm.polish_epochs=0",
    "members.minilm.contrast.passes=1",
]
SHOWN = {"auc": "area under the ROC curve", "accuracy": "accuracy", "above_twin": "joke above its twin"}


def _measure(amount: float, data: Path, out: Path) -> dict[str, float]:
    recipe = load_recipe("compact", [*SHORT, f"members.minilm.contrast.amount={amount}"])
    pipeline = Pipeline(recipe, load_corpus(recipe, data), out, Trainer(make_accelerator(), RunLog(out)))
    scores = pipeline.run(stage="minilm")
    assert scores
    written = pipeline.data.contrast(recipe.members["minilm"])
    return {"texts": len(written.texts) if written else 0, **scores.everyday["choose"].summary}


def run(data: Path, out: Path, picture: Path) -> None:
    points = [_measure(amount, data, out / f"amount-{round(100 * amount)}") for amount in AMOUNTS]
    rows = [[f"{point['texts']:,}", *(f"{point[name]:.3f}" for name in SHOWN)] for point in points]
    print(Grid(["written texts", *SHOWN.values()], rows).markdown())

    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for (name, title), marker in zip(SHOWN.items(), "os^", strict=True):
        axes.plot(
            [point["texts"] for point in points],
            [point[name] for point in points],
            marker=marker,
            label=title,
        )
    axes.set(xlabel="written texts trained on", title="Everyday exam, choosing half")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(picture, dpi=100)
