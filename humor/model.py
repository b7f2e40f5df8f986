"""The model that users hold: typed text in, results out."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import overload

import numpy as np

from humor.ensemble.blend import MemberOutput, blend
from humor.ensemble.choice import Choice, choose
from humor.ensemble.ensemble import Ensemble
from humor.errors import HumorError, Message
from humor.evaluation.labels import check_labels
from humor.explain.attention import read_attention
from humor.explain.explanation import explain
from humor.explain.heads import map_heads, outputs_without_heads
from humor.explain.similar import LabelledTexts
from humor.members.encoder.ablation import Head
from humor.results import Attention, Contribution, Explanation, Heads, Notice, Prediction, Similar
from humor.tasks import MECHANISMS, TARGETS, WIDTH, Array, Task
from humor.text import check, check_each, is_one_text

CHUNK = 2000  # texts scored together: enough to fill batches of one length, with bounded memory
_NOTHING_READ = Notice(
    "nothing_read", "Handles and retweet marks are not read, and the text has nothing else."
)


def _ranked(names: Sequence[str], blended: Array | None, row: int) -> dict[str, float]:
    if blended is None:
        return {}
    return dict(sorted(zip(names, blended[row].tolist(), strict=True), key=lambda pair: -pair[1]))


def _contribution(output: MemberOutput, row: int) -> Contribution:
    value = float(output.value[row, 0])
    folds = tuple(output.folds[:, row, 0].tolist()) if len(output.folds) > 1 else ()
    return Contribution(output.member, output.task, output.weight, value, output.weight * value, folds)


def _cut_notice(text: str, end: int) -> tuple[Notice, ...]:
    if end == len(text):
        return ()
    last = " ".join(text[max(0, end - 30) : end].split())
    template = "Only the first {read:,} of {length:,} characters were read: cut after “…{last}”."
    message = Message(template, read=end, length=len(text), last=last)
    return (Notice("truncated", message),)


class Model:
    """A loaded bundle. It is safe to share between threads."""

    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self.ensemble = Ensemble(folder, device)
        self.manifest = self.ensemble.manifest

    def __repr__(self) -> str:
        members = ", ".join(member.name for member in self.manifest.members)
        return f"<humor model {self.manifest.recipe.get('name')}: {members}>"

    @overload
    def predict(  # type: ignore[overload-overlap]
        self, text: str, *, without_heads: Iterable[Head] = ..., member: str | None = ..., fold: int = ...
    ) -> Prediction: ...
    @overload
    def predict(
        self,
        text: Iterable[str],
        *,
        without_heads: Iterable[Head] = ...,
        member: str | None = ...,
        fold: int = ...,
    ) -> list[Prediction]: ...
    def predict(
        self,
        text: str | Iterable[str],
        *,
        without_heads: Iterable[Head] = (),
        member: str | None = None,
        fold: int = 0,
    ) -> Prediction | list[Prediction]:
        """Score one text, or each of a list or a pandas Series.

        `without_heads` are (layer, head) pairs to switch off, in that `member` and `fold` alone.
        """
        texts, choice = check_each(text), choose(self.ensemble, member, fold, without_heads)
        chunks = (texts[start : start + CHUNK] for start in range(0, len(texts), CHUNK))
        predictions = [prediction for chunk in chunks for prediction in self._predict(chunk, choice)]
        return predictions[0] if is_one_text(text) else predictions

    def explain(self, text: str, *, all_folds: bool = False) -> Explanation:
        """Why the text gets its scores. Encoders explain with one fold unless asked for all."""
        return explain(self.ensemble, self.predict(check(text)), all_folds)

    def attention(
        self, text: str, member: str | None = None, fold: int = 0, *, without_heads: Iterable[Head] = ()
    ) -> Attention:
        """One encoder's attention; the first encoder's unless `member` names another."""
        choice = choose(self.ensemble, member, fold, without_heads)
        return read_attention(choice, self._read_part(check(text)), self.ensemble.preparation)

    def heads(self, text: str, member: str | None = None, fold: int = 0) -> Heads:
        """What the text's scores lose without each attention head."""
        read = self._read_part(check(text))
        heads = map_heads(self.ensemble, read, choose(self.ensemble, member, fold))
        return replace(heads, notices=self._notices(text, len(read)))

    def embed(self, texts: str | Iterable[str], member: str | None = None, fold: int = 0) -> Array:
        """Rows × width: the mean of each text's token vectors in the encoder's last layer."""
        prepared = [self.ensemble.prepare(self._read_part(text)) for text in check_each(texts)]
        return choose(self.ensemble, member, fold).encoder.embed(prepared, int(fold))

    @cached_property
    def examples(self) -> LabelledTexts | None:
        """The labelled texts that the bundle offers, if any."""
        return LabelledTexts.load(choose(self.ensemble, None, 0).encoder.folder)

    def index(self, texts: Iterable[str], labels: Iterable[object]) -> LabelledTexts:
        """Your own labelled texts, for `similar` to search."""
        checked = check_each(texts)
        return LabelledTexts(checked, check_labels(labels, len(checked)).tolist(), self.embed(checked))

    def similar(self, text: str, k: int = 5, *, among: LabelledTexts | None = None) -> list[Similar]:
        """The nearest of the bundle's labelled texts, or of an `index`. Empty if there are none."""
        if not isinstance(k, Integral) or k < 0:
            raise HumorError(f"k must be a whole number, 0 or more, not {k!r}.")
        vector, among = self.embed(check(text))[0], among or self.examples
        return among.nearest(vector, k) if among else []

    def _read_part(self, text: str) -> str:
        return text[: self.ensemble.reads_to(text)]

    def _notices(self, text: str, end: int) -> tuple[Notice, ...]:
        return _cut_notice(text, end) if self.ensemble.prepare(text) else (_NOTHING_READ,)

    def _predict(self, texts: list[str], choice: Choice) -> list[Prediction]:
        read = [self._read_part(text) for text in texts]
        ends = [len(part) for part in read]
        given = (
            outputs_without_heads(self.ensemble, read, choice)
            if choice.without
            else self.ensemble.outputs(read)
        )
        blended = blend(given)
        scalar = [output for output in given if WIDTH[output.task] == 1]
        return [self._prediction(texts[row], ends[row], row, blended, scalar) for row in range(len(texts))]

    def _prediction(
        self, text: str, end: int, row: int, blended: dict[Task, Array], given: list[MemberOutput]
    ) -> Prediction:
        manifest = self.manifest
        probability, funniness = float(blended["joke"][row, 0]), float(blended["funniness"][row, 0])
        targets = _ranked(TARGETS, blended.get("targets"), row)
        percentiles = manifest.funniness_percentiles
        return Prediction(
            text=text,
            joke_probability=probability,
            is_joke=probability >= manifest.threshold,
            threshold=manifest.threshold,
            funniness=funniness,
            expected_funniness=float(blended["expected_funniness"][row, 0]),
            funniness_rank=float(np.interp(funniness, percentiles, np.linspace(0, 1, len(percentiles)))),
            members=tuple(_contribution(output, row) for output in given),
            mechanism=_ranked(MECHANISMS, blended.get("mechanism"), row),
            targets=targets,
            likely_targets=tuple(name for name, p in targets.items() if p >= manifest.target_threshold),
            characters_read=end,
            notices=self._notices(text, end),
        )
