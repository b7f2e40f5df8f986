"""Estimators of the share of jokes, compared on validation rows that are resampled to known shares."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

import humor
from humor.adapt.share import count_bands, likeliest_share
from humor.ensemble.prior import shifted
from humor.evaluation.scoreboard import Grid
from humor.tasks import Array
from train.data.haha import load_haha

SHARES = (0.05, 0.2, 0.5)
ROWS, DRAWS = 2000, 100

# From the unlabelled rows' probabilities, and those of some known jokes and of some known others.
Estimator = Callable[[Array, Array, Array], float]


def _em(rows: Array, jokes: Array, others: Array) -> float:
    """Saerens et al. 2002."""
    share = old = len(jokes) / (len(jokes) + len(others))
    for _ in range(200):
        share = float(shifted(rows, share / (1 - share) * (1 - old) / old).mean())
    return share


def _adjusted_mean(rows: Array, jokes: Array, others: Array) -> float:
    return float(np.clip((rows.mean() - others.mean()) / (jokes.mean() - others.mean()), 0, 1))


ESTIMATORS: dict[str, Estimator] = {
    "the share called jokes": lambda rows, jokes, others: float((rows >= 0.5).mean()),
    "EM on the prior": _em,
    "adjusted count": lambda *sets: _adjusted_mean(*(1.0 * (each >= 0.5) for each in sets)),
    "adjusted mean probability": _adjusted_mean,
    "mixture of histograms (the product's)": lambda *sets: likeliest_share(*map(count_bands, sets)),
}


def _draw(
    jokes: Array, others: Array, share: float, random: np.random.Generator
) -> tuple[Array, Array, Array]:
    """One half of the rows is known, and the unlabelled rows are drawn from the other."""
    (known_jokes, jokes), (known_others, others) = (
        np.array_split(random.permutation(each), 2) for each in (jokes, others)
    )
    count = round(share * ROWS)
    return np.r_[random.choice(jokes, count), random.choice(others, ROWS - count)], known_jokes, known_others


def run(data: Path, source: str | None) -> None:
    model, random = humor.load(source), np.random.default_rng(0)
    recipe = model.manifest.recipe
    rows = load_haha(data).with_validation(recipe.get("validation", 0), recipe["seed"]).validation
    if rows is None:
        raise humor.HumorError("This bundle's recipe keeps no validation rows.")
    probability = np.array([each.joke_probability for each in model.predict(rows.texts)])
    jokes, others = (probability[rows.labels.joke == label] for label in (1, 0))
    draws = {share: [_draw(jokes, others, share, random) for _ in range(DRAWS)] for share in SHARES}

    def cell(estimator: Estimator, share: float) -> str:
        estimates = 100 * np.array([estimator(*draw) for draw in draws[share]])
        return f"{estimates.mean():.1f} ({np.abs(estimates - 100 * share).mean():.1f})"

    table = [[name, *(cell(estimator, share) for share in SHARES)] for name, estimator in ESTIMATORS.items()]
    print(
        Grid(
            ["mean estimate (mean error), in points", *(f"at {share:.0%}" for share in SHARES)], table
        ).markdown()
    )
