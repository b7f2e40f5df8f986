"""What each attention head usually does: measured at export, and stored beside the network."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray
from safetensors.numpy import load_file

from humor.ensemble.choice import Choice
from humor.explain.attention import SPECIAL
from humor.explain.words import clause_starts
from humor.results import Attention
from humor.tasks import Array

HABITS_FILE = "heads.safetensors"
LABELS = {
    "previous": "looks at the previous word",
    "next": "looks at the next word",
    "itself": "looks at the word itself",
    "punctuation": "looks at punctuation",
    "special": "rests on special tokens",
    "setup": "looks from the ending to the set-up",
}
NO_HABIT = "has no fixed habit"
# How far a share must be on the way from even attention's to all of it, to count as a habit.
_LEAST_LIFT, _LEAST_RESTING_LIFT = 0.2, 0.5
_MARKS = regex.compile(r"[\p{P}\s]+")


def _targets(words: Attention) -> dict[str, NDArray[np.bool_]]:
    """For each habit, from × to: where it would have each word look."""
    place = np.arange(len(words.tokens))
    special = np.array([span == SPECIAL for span in words.spans])
    mark = np.array([bool(_MARKS.fullmatch(token)) for token in words.tokens])
    word = ~special & ~mark
    last_characters = [token[-1] for token in words.tokens]
    starts = [start for start in clause_starts(last_characters) if word[start:].any()]
    ending = place >= max(starts, default=0)
    distance = place - place[:, None]
    found = {
        "previous": (distance == -1) & ~special,
        "next": (distance == 1) & ~special,
        "itself": distance == 0,
        "punctuation": mark,
        "special": special,
        "setup": ending[:, None] & ~ending & word,
    }
    return {name: word[:, None] & targets for name, targets in found.items()}


def shares(words: Attention) -> dict[str, Array]:
    """Layers × heads, for each habit that this text gives room for. `words` has the special tokens.

    Those take much of most heads' attention, so the other habits are shares of what they leave.
    """
    found, targets_of = {}, _targets(words)
    resting = (words.weights * targets_of["special"]).sum(axis=-1, keepdims=True)
    for name, targets in targets_of.items():
        weights = words.weights if name == "special" else words.weights / np.maximum(1 - resting, 1e-6)
        if looking := targets.any(axis=1).sum():
            found[name] = (weights * targets).sum(axis=(2, 3)) / looking
    return found


@dataclass(frozen=True)
class Habits:
    shares: Mapping[str, Array]  # for each of LABELS, layers × heads
    even: Mapping[str, Array]  # the share of a head that looks at all pieces alike
    importance: Array  # layers × heads: how far the member's own answer moves without the head, on average

    def stored(self) -> dict[str, Array]:
        even = {f"even.{name}": share for name, share in self.even.items()}
        return {**self.shares, **even, "importance": self.importance}

    def label(self, layer: int, head: int) -> str:
        lifts = {
            name: float(share[layer, head] - self.even[name][0, 0]) / (1 - float(self.even[name][0, 0]))
            for name, share in self.shares.items()
        }
        resting = lifts.pop("special")
        strongest = max(lifts, key=lifts.__getitem__)
        if lifts[strongest] >= _LEAST_LIFT:
            return LABELS[strongest]
        return LABELS["special"] if resting >= _LEAST_RESTING_LIFT else NO_HABIT

    @property
    def labels(self) -> tuple[tuple[str, ...], ...]:
        layers, heads = self.importance.shape
        return tuple(tuple(self.label(layer, head) for head in range(heads)) for layer in range(layers))


def read_habits(choice: Choice) -> Habits | None:
    path = choice.encoder.folder / f"fold-{choice.fold}" / HABITS_FILE
    if not path.exists():
        return None
    stored = load_file(path)
    names = [name for name in LABELS if name in stored]
    even = {name: stored[f"even.{name}"] for name in names}
    return Habits({name: stored[name] for name in names}, even, stored["importance"])
