"""The members whose last layer is linear: what that layer sees, and how a correction is stored in it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from humor.adapt.fitting import Correction, Design
from humor.bundle.manifest import BlendTerm
from humor.members.encoder.member import Encoder
from humor.members.features import TextBatch
from humor.members.nbsvm import NbSvm
from humor.members.protocol import Member
from humor.tasks import Array, columns


class LastLayer:
    """Of any member, which can at least be recalibrated. Its folds share one correction."""

    def __init__(self, member: Member, batch: TextBatch, raw: Array) -> None:
        """`raw` is the member's folds × texts × outputs."""
        self.entry, self.term = member.entry, member.entry.tasks["joke"]
        self.column = columns(self.entry.outputs)["joke"].start
        self.log_odds = self.term.scale * raw[..., self.column].astype(float) + self.term.bias[0]
        self.designs = [Design(self.log_odds.mean(axis=0), np.empty((len(batch.texts), 0)))]

    def store(self, corrections: list[Correction], weight: float, folder: Path) -> BlendTerm:
        """Change the member's files in `folder`, and return its new calibration."""
        (correction,) = corrections
        bias = correction.scale * self.term.bias[0] + correction.bias
        return BlendTerm(weight=weight, scale=correction.scale * self.term.scale, bias=[bias])


class _NgramWeights(LastLayer):
    def __init__(self, member: Member, batch: TextBatch, raw: Array) -> None:
        super().__init__(member, batch, raw)
        matrix = batch.matrix(self.entry.features)
        self._used = np.flatnonzero(matrix.getnnz(axis=0) > 1)
        self.designs = [Design(self.log_odds.mean(axis=0), matrix[:, self._used].astype(float))]

    def store(self, corrections: list[Correction], weight: float, folder: Path) -> BlendTerm:
        (correction,), path = corrections, folder / "weights.safetensors"
        stored = load_file(path)
        stored["weights"][..., self.column] *= correction.scale * self.term.scale
        stored["bias"][..., self.column] *= correction.scale * self.term.scale
        stored["weights"][self._used, :, self.column] += correction.weights[:, None]
        save_file(stored, path)
        return BlendTerm(
            weight=weight, scale=1, bias=[correction.scale * self.term.bias[0] + correction.bias]
        )


@dataclass(frozen=True)
class _Standardised:
    mean: Array
    transform: Array  # width × components


def _standardise(inputs: Array) -> _Standardised:
    """Halfway to whitening: a fine-tuned encoder's few main directions would drown what else it knows."""
    mean = inputs.mean(axis=0)
    _, spreads, directions = np.linalg.svd(inputs - mean, full_matrices=False)
    transform = directions.T / np.sqrt(spreads + 0.01 * spreads[0] + 1e-9)
    length = np.sqrt((((inputs - mean) @ transform) ** 2).sum(axis=1).mean())
    return _Standardised(mean, transform / max(length, 1e-9))


class _Classifier(LastLayer):
    """Each fold has a space of its own, and so a correction of its own."""

    def __init__(self, member: Encoder, batch: TextBatch, raw: Array) -> None:
        super().__init__(member, batch, raw)
        inputs = [member.pooled(batch.texts, fold).astype(float) for fold in range(self.entry.folds)]
        self._scalings = [*map(_standardise, inputs)]
        self.designs = [
            Design(log_odds, (each - scaling.mean) @ scaling.transform)
            for log_odds, each, scaling in zip(self.log_odds, inputs, self._scalings, strict=True)
        ]

    def store(self, corrections: list[Correction], weight: float, folder: Path) -> BlendTerm:
        for fold, (correction, scaling) in enumerate(zip(corrections, self._scalings, strict=True)):
            (path,) = (folder / f"fold-{fold}").glob("model*.safetensors")
            stored: dict[str, Any] = load_file(path)
            layer = "classifier" if "classifier.weight" in stored else "classifier.out_proj"
            weights, bias = stored[f"{layer}.weight"], stored[f"{layer}.bias"]
            added = scaling.transform @ correction.weights
            old_bias = self.term.scale * float(bias[self.column]) + self.term.bias[0]
            weights[self.column] = correction.scale * self.term.scale * weights[self.column] + added
            bias[self.column] = correction.scale * old_bias + correction.bias - added @ scaling.mean
            save_file(stored, path, {"format": "pt"})
        return BlendTerm(weight=weight, scale=1, bias=[0])


def last_layer(member: Member, batch: TextBatch, raw: Array) -> LastLayer:
    if isinstance(member, Encoder):
        return _Classifier(member, batch, raw)
    return (_NgramWeights if isinstance(member, NbSvm) else LastLayer)(member, batch, raw)
