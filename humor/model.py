"""The model that users hold: typed text in, results out."""

import os
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace
from functools import cached_property, lru_cache
from numbers import Integral
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self, overload

import numpy as np

from humor.adapt.share import Assumptions, estimate_share, histograms_of
from humor.bundle.checksums import checksum
from humor.bundle.locate import BUILT_IN, locate
from humor.bundle.manifest import CARD, MANIFEST
from humor.bundle.writing import copy_files, new_folder
from humor.ensemble.choice import Choice, choose
from humor.ensemble.ensemble import Ensemble
from humor.ensemble.predictions import notices, predictions
from humor.errors import HumorError
from humor.explain.attention import read_attention
from humor.explain.explanation import Explainer
from humor.explain.heads import map_heads, outputs_without_heads
from humor.explain.similar import LabelledTexts
from humor.members.encoder.ablation import Head
from humor.results import Attention, Explanation, Heads, JokeShare, Prediction, Similar
from humor.tasks import Array
from humor.text import check, check_each, is_one_text

CHUNK = 2000  # texts scored together: enough to fill batches of one length, with bounded memory


class Model:
    """A loaded bundle. It is safe to share between threads."""

    def __init__(self, folder: Path, device: str = "cpu", trial_run: bool = True) -> None:
        self.ensemble = self._as_stored = Ensemble(folder, device, trial_run)
        self.manifest, self.device = self.ensemble.manifest, device
        self.assumptions = Assumptions.of(self.manifest, None, None)
        self._temporary: TemporaryDirectory[str] | None = None  # the folder of an adapted bundle

    @classmethod
    def _in_temporary_folder(cls, fill: Callable[[Path], object], device: str) -> Self:
        temporary = TemporaryDirectory(prefix="humor-")
        fill(Path(temporary.name))
        model = cls(Path(temporary.name), device)
        model._temporary = temporary
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle names the bundle's folder. One that has only a temporary folder travels whole."""
        folder, given = self.ensemble.folder, (self.assumptions.joke_share, self.assumptions.given_threshold)
        if self._temporary:
            files = {name: (folder / name).read_bytes() for name in self._files}
            return _from_files, (files, self.device, *given)
        return _from_folder, (None if folder == BUILT_IN else folder.resolve(), self.device, *given)

    @property
    def _files(self) -> list[str]:
        card = [CARD] if (self.ensemble.folder / CARD).exists() else []
        return [*self.manifest.files, MANIFEST, *card]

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
        found = [prediction for chunk in chunks for prediction in self._predict(chunk, choice)]
        return found[0] if is_one_text(text) else found

    def explain(self, text: str, *, all_folds: bool = False) -> Explanation:
        """Why the text gets its scores. Encoders explain with one fold unless asked for all."""
        return Explainer(self.ensemble, self.predict(check(text)), all_folds).whole()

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
        return replace(heads, notices=notices(self.ensemble, text, len(read)))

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
        from humor.evaluation.labels import check_labels  # which brings in pandas

        checked = check_each(texts)
        return LabelledTexts(checked, check_labels(labels, len(checked)).tolist(), self.embed(checked))

    def similar(self, text: str, k: int = 5, *, among: LabelledTexts | None = None) -> list[Similar]:
        """The nearest of the bundle's labelled texts, or of an `index`. Empty if there are none."""
        if not isinstance(k, Integral) or k < 0:
            raise HumorError(f"k must be a whole number, 0 or more, not {k!r}.")
        if not isinstance(among, LabelledTexts | None):
            raise HumorError("among takes what model.index(texts, labels) returns.")
        vector, among = self.embed(check(text))[0], among or self.examples
        return among.nearest(vector, k) if among else []

    def assuming(self, joke_share: float | str | None = None, threshold: float | str | None = None) -> Self:
        """The bundle as it is stored, with that share of jokes or that threshold, and no earlier ones."""
        model = object.__new__(type(self))
        vars(model).update(vars(self))
        model.assumptions = Assumptions.of(self._as_stored.manifest, joke_share, threshold)
        model.manifest = self._as_stored.manifest.model_copy(
            update={"threshold": model.assumptions.threshold}
        )
        model.ensemble = copy(self._as_stored)
        model.ensemble.manifest, model.ensemble.odds_ratio = model.manifest, model.assumptions.odds_ratio
        return model

    def estimate_joke_share(self, texts: Iterable[str]) -> JokeShare:
        """From the texts alone. It takes some hundreds to say much."""
        probabilities = [each.joke_probability for each in self.assuming().predict(check_each(texts))]
        return estimate_share(histograms_of(self.manifest), np.array(probabilities))

    def adapt(
        self, texts: Iterable[str], labels: Iterable[object], ratings: Iterable[object] | None = None
    ) -> Self:
        """A new model, fitted to these labels. Its `manifest.scores.adaptation` says whether that helped."""
        from humor.adapt.adapting import adapt, check_enough
        from humor.evaluation.labels import given_labels

        checked = check_each(texts)
        given = given_labels(labels, ratings, len(checked))
        check_enough(given)
        read = [self._read_part(text) for text in checked]
        return self._in_temporary_folder(
            lambda folder: adapt(self._as_stored, read, given, folder), self.device
        )

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Copy the bundle to a new or empty folder. A share of jokes or a threshold is not part of it."""
        with new_folder(Path(folder)) as partial:
            copy_files(self.ensemble.folder, self._files, partial)

    def _read_part(self, text: str) -> str:
        return text[: self.ensemble.reads_to(text)]

    def _predict(self, texts: list[str], choice: Choice) -> list[Prediction]:
        read = [self._read_part(text) for text in texts]
        outputs = (
            outputs_without_heads(self.ensemble, read, choice)
            if choice.without
            else self.ensemble.outputs(read)
        )
        return predictions(self.ensemble, texts, [len(part) for part in read], outputs)


@lru_cache(maxsize=2)
def _loaded(folder: Path, device: str, manifest_checksum: str) -> Model:
    """A worker loads a bundle once, however many tasks name it."""
    return Model(folder, device)


def _from_folder(
    folder: Path | None, device: str, joke_share: float | None, threshold: float | None
) -> Model:
    folder = locate(folder or BUILT_IN)
    return _loaded(folder, device, checksum(folder / MANIFEST)).assuming(joke_share, threshold)


def _from_files(
    files: dict[str, bytes], device: str, joke_share: float | None, threshold: float | None
) -> Model:
    def fill(folder: Path) -> None:
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)

    return Model._in_temporary_folder(fill, device).assuming(joke_share, threshold)
