"""Comprehensiveness and sufficiency (DeYoung et al. 2020) of each ranking of words, and its steadiness."""

import time
from collections.abc import Callable

import numpy as np
from tqdm import tqdm

import humor
from benchmarks.heads import top_against_random
from benchmarks.rankings import OURS, RANKINGS, Case
from humor.evaluation.scoreboard import Grid
from humor.explain.deletion import Deletions
from humor.model import Model
from humor.results import Prediction
from humor.tasks import Array

SHARES = (0.1, 0.2, 0.3, 0.5)
FEWEST_WORDS, LONG_WORDS = 6, 40
RANDOM_ORDERS = 5
TOP = 5
HEADER = [
    "method",
    "comprehensiveness ↑",
    "sufficiency ↓",
    "a joke's three top words ↑",
    "steadiness, of 5 ↑",
    "ms a tweet",
]


def _case(model: Model, prediction: Prediction) -> Case:
    read = prediction.text[: prediction.characters_read]
    return Case(model, Deletions(model.ensemble, read), 1 if prediction.is_joke else -1)


def _costs(case: Case, importance: Array) -> list[float]:
    """What the verdict's probability loses: without the top words, with only them, without three."""
    rank = np.argsort(np.argsort(-importance, kind="stable"))
    top = np.array([rank < max(1, round(share * len(rank))) for share in SHARES])
    whole, *rest = case.deletions.joke_probability(np.vstack([rank >= 0, ~top, top, rank >= 3]))
    lost = case.sign * (whole - np.array(rest))
    return [lost[: len(SHARES)].mean(), lost[len(SHARES) : -1].mean(), lost[-1] if case.sign > 0 else np.nan]


def _timed_costs(ranking: Callable[[Case], Array], case: Case) -> list[float]:
    start = time.perf_counter()
    importance = ranking(case)
    milliseconds = 1000 * (time.perf_counter() - start)
    return [*_costs(case, importance), milliseconds]


def steadiness(ranking: Callable[[Case], Array], case: Case) -> float:
    """How many of the top words stay there, with another seed and without the idlest word."""
    importance = ranking(case)
    kept = np.arange(len(importance)) != np.abs(importance).argmin()
    shorter = Deletions(case.model.ensemble, case.deletions.variant(kept))
    if len(shorter.words) != kept.sum():  # its neighbours merged, so the words cannot be matched
        return np.nan
    again = ranking(Case(case.model, shorter, case.sign, case.seed + 1))
    top, top_again = (set(np.argsort(-each)[:TOP]) for each in (importance[kept], again))
    return len(top & top_again)


def _draw(model: Model, texts: list[str], fewest_words: int, rows: int) -> list[Prediction]:
    long_enough = [text for text in texts if len(text.split()) >= fewest_words]
    chosen = np.random.default_rng(0).permutation(len(long_enough))[:rows]
    return model.predict([long_enough[row] for row in chosen])


def _lengthened(texts: list[str]) -> list[str]:
    """Few tweets have enough words, so neighbours are joined until they do."""
    joined = [""]
    for text in texts:
        if len(joined[-1].split()) >= LONG_WORDS:
            joined.append("")
        joined[-1] = f"{joined[-1]} {text}".strip()
    return joined


def run(texts: list[str], source: str | None, rows: int, long_rows: int) -> None:
    model, random = humor.load(source), np.random.default_rng(0)
    chosen = _draw(model, texts, FEWEST_WORDS, rows)
    long = _draw(model, _lengthened(texts), LONG_WORDS, long_rows)
    costs, table = {}, []
    for name, ranking in tqdm(RANKINGS.items(), disable=None):
        *costs[name], milliseconds = np.nanmean(
            [_timed_costs(ranking, _case(model, each)) for each in chosen], axis=0
        )
        kept = [steadiness(ranking, _case(model, each)) for each in long]
        steady = f"{np.nanmean(kept):.1f}" if kept else "–"
        table.append([name, *(f"{cost:z.3f}" for cost in costs[name]), steady, f"{milliseconds:.0f}"])

    cases = [_case(model, each) for each in chosen] * RANDOM_ORDERS
    chance = np.nanmean([_costs(case, random.random(len(case.deletions.words))) for case in cases], axis=0)
    table.append(["random order", *(f"{cost:z.3f}" for cost in chance), "–", "–"])
    print(Grid(HEADER, table).markdown())
    jokes = sum(prediction.is_joke for prediction in chosen)
    print(f"{len(chosen)} tweets, {jokes} called jokes, and {len(long)} long ones for steadiness.")
    ratio = costs[OURS][2] / chance[2]
    print(f"A joke's three top words cost it {ratio:.1f} times as much as three random ones.")
    top, random_heads = top_against_random(model, [each for each in chosen if each.is_joke])
    print(
        f"Without its ten top heads a joke loses {top:.3f}, and without ten random ones {random_heads:.3f}."
    )
