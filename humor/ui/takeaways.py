"""The facts that each view's first line states about one tweet."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from humor.results import Explanation, Layer, Pair, Prediction, Word

UNSURE = 0.07  # on either side of the threshold
SMALLEST_EFFECT = 0.01
SMALLEST_JUMP = 0.05
_NOISE_MARGIN = 1.5  # standard errors
_SHARE_OF_STRONGEST = 0.12  # a weaker word would only clutter the tweet
_FULL_TINT = {"joke": 0.12, "funniness": 0.08, "expected_funniness": 0.3}  # weaker effects stay pale

Side = Literal["up", "down", "unsure"]


def side(prediction: Prediction) -> Side:
    if abs(prediction.joke_probability - prediction.threshold) < UNSURE:
        return "unsure"
    return "up" if prediction.is_joke else "down"


def tints(words: Sequence[Word], task: str) -> list[float]:
    """From -1 to 1 for each word, and 0 for one whose effect is small or within its noise."""
    effects = [word.effects[task] for word in words]
    sure = [effect.total if abs(effect.total) > _NOISE_MARGIN * effect.noise else 0.0 for effect in effects]
    strongest = max(map(abs, sure), default=0)
    least = max(SMALLEST_EFFECT, _SHARE_OF_STRONGEST * strongest)
    return [total / max(strongest, _FULL_TINT[task]) if abs(total) >= least else 0.0 for total in sure]


def heaviest_words(words: Sequence[Word], sign: int, task: str = "joke", count: int = 3) -> list[str]:
    """The tinted words that push hardest one way, each named once."""
    ranked = sorted(zip(tints(words, task), words, strict=True), key=lambda pair: -sign * pair[0])
    names = [word.text for tint, word in ranked if sign * tint > 0]
    return list(dict.fromkeys(names))[:count]


@dataclass(frozen=True)
class Jump:
    index: int  # of the word that makes it
    before: float
    after: float


def biggest_jump(explanation: Explanation) -> Jump | None:
    """A joke's greatest rise, or another text's greatest move either way, unless it is slight."""
    probabilities = [step.joke_probability for step in explanation.reading]
    moves = np.diff(probabilities)
    sizes = moves if explanation.prediction.is_joke else np.abs(moves)
    if not len(sizes) or sizes.max() < SMALLEST_JUMP:
        return None
    index = int(sizes.argmax()) + 1
    return Jump(index, probabilities[index - 1], probabilities[index])


def strong_pairs(explanation: Explanation) -> list[Pair]:
    return [pair for pair in explanation.pairs if abs(pair.interaction) >= SMALLEST_EFFECT]


def deciding_layer(layers: Sequence[Layer]) -> Layer:
    """The first from which every probe is on the last one's side."""
    says_joke = [layer.joke_probability >= 0.5 for layer in layers]
    dissenting = [index for index, says in enumerate(says_joke) if says != says_joke[-1]]
    return layers[dissenting[-1] + 1 if dissenting else 0]
