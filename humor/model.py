"""The model that users hold: typed text in, results out."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import overload

import numpy as np

from humor.ensemble.blend import MemberOutput, blend
from humor.ensemble.ensemble import Ensemble
from humor.errors import HumorError, Message
from humor.explain.attention import read_attention
from humor.explain.explanation import explain
from humor.results import Attention, Contribution, Explanation, Notice, Prediction
from humor.tasks import MECHANISMS, TARGETS, WIDTH, Array, Task
from humor.text import check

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
    def predict(self, text: str) -> Prediction: ...  # type: ignore[overload-overlap]
    @overload
    def predict(self, text: Iterable[str]) -> list[Prediction]: ...
    def predict(self, text: str | Iterable[str]) -> Prediction | list[Prediction]:
        """Score one text, or each of a list or a pandas Series."""
        if isinstance(text, str | bytes) or not isinstance(text, Iterable):
            return self._predict([check(text)])[0]
        if getattr(text, "ndim", 1) != 1:
            raise HumorError("Expected one column of texts, not a whole table.")
        texts = list(text)
        for position, each in enumerate(texts):
            try:
                check(each)
            except HumorError as error:
                raise HumorError(f"Text at position {position}: {error}") from None
        chunks = (texts[start : start + CHUNK] for start in range(0, len(texts), CHUNK))
        return [prediction for chunk in chunks for prediction in self._predict(chunk)]

    def explain(self, text: str, *, all_folds: bool = False) -> Explanation:
        """Why the text gets its scores. Encoders explain with one fold unless asked for all."""
        return explain(self.ensemble, self.predict(check(text)), all_folds)

    def attention(self, text: str, member: str | None = None, fold: int = 0) -> Attention:
        """One encoder's attention; the first encoder's unless `member` names another."""
        return read_attention(self.ensemble, text[: self.ensemble.reads_to(check(text))], member, fold)

    def _predict(self, texts: list[str]) -> list[Prediction]:
        ends = [self.ensemble.reads_to(text) for text in texts]
        given = self.ensemble.outputs([text[:end] for text, end in zip(texts, ends, strict=True)])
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
            notices=_cut_notice(text, end) if self.ensemble.prepare(text) else (_NOTHING_READ,),
        )
