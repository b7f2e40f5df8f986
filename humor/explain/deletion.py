"""What the ensemble says of a text once some of its words are deleted."""

from itertools import compress

import numpy as np
from numpy.typing import NDArray

from humor.ensemble.ensemble import Ensemble
from humor.preparation import Span, origins
from humor.tasks import Array, Task
from humor.text import units, without

Masks = NDArray[np.bool_]  # variants × words; True keeps the word


def _surviving(ensemble: Ensemble, text: str, spans: list[Span]) -> list[Span]:
    """Only what survives preparation can have an effect: not a link, a handle or a final line break."""
    prepared, read = ensemble.prepare(text), np.zeros(len(text), bool)
    for character, (start, end) in zip(prepared, origins(text, ensemble.preparation), strict=True):
        if not character.isspace():
            read[start:end] = True

    def survives(start: int, end: int) -> bool:
        if text[start:end].isspace():
            return ensemble.prepare(f"{text[:start]} {text[end:]}") != prepared
        return bool(read[start:end].any())

    return [span for span in spans if survives(*span)]


class Deletions:
    """Deleting from the typed text treats every member alike, whatever its tokenizer."""

    def __init__(self, ensemble: Ensemble, text: str, first_fold_only: bool = True) -> None:
        self._ensemble, self.text, self._first_fold_only = ensemble, text, first_fold_only
        self.uses_every_fold = not first_fold_only or all(
            each.entry.folds == 1 for each in ensemble.encoders.values()
        )
        self.units = units(text)
        self.words = _surviving(ensemble, text, self.units)
        manifest = ensemble.manifest
        tasks: tuple[Task, Task] = ("joke", manifest.funniness_task)
        self.columns = [(t, m.name) for m in manifest.members for t in m.tasks if t in tasks]
        self._prepared: dict[str, str] = {}
        self._known: dict[str, Array] = {}

    def variant(self, keep: NDArray[np.bool_]) -> str:
        return without(self.text, [*compress(self.words, ~keep)])

    def contributions(self, masks: Masks) -> Array:
        """Variants × `columns`: each member's weight × value."""
        return self.of_texts([self.variant(keep) for keep in masks])

    def of_texts(self, typed: list[str]) -> Array:
        """Likewise. Variants that are alike once they are prepared are scored once."""
        for text in typed:
            if text not in self._prepared:
                self._prepared[text] = self._ensemble.prepare(text)
        texts = [self._prepared[text] for text in typed]
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            outputs = self._ensemble.calibrated(self._ensemble.raw_of_prepared(new, self._first_fold_only))
            given = {(o.task, o.member): o for o in outputs}
            values = np.hstack([given[column].weight * given[column].value for column in self.columns])
            self._known.update(zip(new, values, strict=True))
        return np.array([self._known[text] for text in texts])

    def total(self, values: Array, task: Task) -> Array:
        """Sum a task's columns."""
        return values[..., [column[0] == task for column in self.columns]].sum(axis=-1)

    def joke_probability(self, masks: Masks) -> Array:
        return self.total(self.contributions(masks), "joke")
