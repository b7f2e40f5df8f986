"""Whether the map finds the heads that matter, and how many heads the model can do without."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

import humor
from humor.evaluation.scoreboard import Grid
from humor.members.encoder.ablation import Head
from humor.model import Model
from humor.results import Prediction
from humor.tasks import Array

TOP = 10
RANDOM_SETS = 5
SHARES_OFF = (0.1, 0.25, 0.5, 0.75)


def _heads_at(places: Sequence[int], per_layer: int) -> list[Head]:
    return [divmod(int(place), per_layer) for place in places]


def top_against_random(model: Model, jokes: Sequence[Prediction]) -> tuple[float, float]:
    """What a joke's probability loses without its top heads, and without as many random ones."""
    random, top, chance = np.random.default_rng(0), [], []

    def cost(joke: Prediction, heads: list[Head]) -> float:
        return joke.joke_probability - model.predict(joke.text, without_heads=heads).joke_probability

    for joke in jokes:
        effects = model.heads(joke.text).effects
        top.append(cost(joke, _heads_at(np.argsort(-effects, axis=None)[:TOP].tolist(), effects.shape[1])))
        for _ in range(RANDOM_SETS):
            chance.append(
                cost(joke, _heads_at(random.permutation(effects.size)[:TOP].tolist(), effects.shape[1]))
            )
    return float(np.mean(top)), float(np.mean(chance))


def spare_heads(model: Model, predictions: Sequence[Prediction], importance: Array) -> Grid:
    """Verdicts that stay when the same heads are off for every tweet."""
    texts, verdicts = [each.text for each in predictions], [each.is_joke for each in predictions]
    orders = {
        "the least important": np.argsort(importance, axis=None),
        "random ones": np.random.default_rng(0).permutation(importance.size),
    }
    counts = [round(share * importance.size) for share in SHARES_OFF]

    def kept(places: Sequence[int]) -> str:
        without = model.predict(texts, without_heads=_heads_at(places, importance.shape[1]))
        return f"{np.mean(np.equal([each.is_joke for each in without], verdicts)):.0%}"

    rows = [[name, *(kept(order[:count].tolist()) for count in counts)] for name, order in orders.items()]
    return Grid(["verdicts kept, with so many heads off", *map(str, counts)], rows)


def run(texts: list[str], source: str | None) -> None:
    model = humor.load(source)
    heads = model.heads(texts[0])
    if not heads.habits:
        raise humor.HumorError("This bundle does not say what its heads usually do. Export it again.")
    importance = heads.habits["importance"]
    print(spare_heads(model, model.predict(texts), importance).markdown())
    counts = Counter(label for row in heads.labels for label in row)
    print("Heads by label: " + "; ".join(f"{label}, {count}" for label, count in counts.most_common()) + ".")
    setup = heads.habits["setup"]
    for head in _heads_at(np.argsort(-setup, axis=None)[:3].tolist(), setup.shape[1]):
        rank = (importance > importance[head]).sum() + 1
        print(
            f"Layer {head[0] + 1}, head {head[1] + 1} sends {setup[head]:.0%} of an ending's attention to "
            f"the set-up (the median head, {np.median(setup):.0%}), and is number {rank} by importance."
        )
