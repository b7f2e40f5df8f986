"""Two versions of a text: the passages that differ, and what each did to the joke probability."""

from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from humor.ensemble.ensemble import Ensemble
from humor.preparation import Span
from humor.results import Prediction
from humor.text import units

MOST_PASSAGES = 64  # each costs two scorings; any more are taken as one


@dataclass(frozen=True)
class Passage:
    before: Span  # empty if the passage was only added
    after: Span
    effect: float


class _Version:
    def __init__(self, prediction: Prediction) -> None:
        self.text = prediction.text[: prediction.characters_read]
        self._spans = units(self.text)
        self.words = [self.text[start:end] for start, end in self._spans]

    def start(self, word: int) -> int:
        return self._spans[word][0] if word < len(self._spans) else len(self.text)

    def span(self, first: int, stop: int) -> Span:
        return self.start(first), self._spans[stop - 1][1] if stop > first else self.start(first)


def changed_passages(ensemble: Ensemble, before: Prediction, after: Prediction) -> list[Passage]:
    """The changes are made one by one, from the left and from the right, so the mean effects add up."""
    old, new = _Version(before), _Version(after)
    opcodes = SequenceMatcher(None, old.words, new.words, autojunk=False).get_opcodes()
    edits = [((i, old_stop), (j, new_stop)) for tag, i, old_stop, j, new_stop in opcodes if tag != "equal"]
    if not edits:
        return []
    if len(edits) > MOST_PASSAGES:
        first, last = edits[MOST_PASSAGES - 1], edits[-1]
        edits[MOST_PASSAGES - 1 :] = [((first[0][0], last[0][1]), (first[1][0], last[1][1]))]

    def probabilities(texts: list[str]) -> list[float]:
        ends = [ensemble.reads_to(text) for text in texts]
        read = [text[:end] for text, end in zip(texts, ends, strict=True)]
        return ensemble.joke_probability(read).tolist() if read else []

    cuts = [(old.start(removed[1]), new.start(added[1])) for removed, added in edits[:-1]]
    left_changed = probabilities([new.text[:j] + old.text[i:] for i, j in cuts])
    right_changed = probabilities([old.text[:i] + new.text[j:] for i, j in cuts])
    from_left = np.diff([before.joke_probability, *left_changed, after.joke_probability])
    from_right = -np.diff([after.joke_probability, *right_changed, before.joke_probability])
    return [
        Passage(old.span(*removed), new.span(*added), effect)
        for (removed, added), effect in zip(edits, ((from_left + from_right) / 2).tolist(), strict=True)
    ]
