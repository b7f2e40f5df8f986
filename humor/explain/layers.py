"""The joke probability that a linear probe reads from each layer of each encoder."""

from collections.abc import Sequence

import numpy as np
from safetensors.numpy import load_file
from scipy.special import expit

from humor.ensemble.ensemble import Ensemble
from humor.members.encoder.member import Encoder
from humor.results import Layer
from humor.tasks import Array

PROBES = "probes.safetensors"


def probe(encoder: Encoder, prepared: Sequence[str], fold: int) -> Array:
    """Texts × (embeddings and layers)."""
    stored = load_file(encoder.folder / f"fold-{fold}" / PROBES)
    states = encoder.layer_means(prepared, fold)
    return expit(np.einsum("tlw,lw->tl", states, stored["weights"]) + stored["bias"])


def read_layers(ensemble: Ensemble, text: str, all_folds: bool) -> list[Layer]:
    found = []
    for name, encoder in ensemble.encoders.items():
        folds = range(encoder.entry.folds if all_folds else 1)
        readings = np.mean([probe(encoder, [ensemble.prepare(text)], fold)[0] for fold in folds], 0)
        scores = ensemble.manifest.scores.probes.get(name)
        for layer, reading in enumerate(readings.tolist()):
            found.append(Layer(name, layer, reading, scores[layer] if scores else None))
    return found
