"""A linear probe for each layer of an exported encoder."""

from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression

from humor.explain.layers import PROBES
from humor.members.encoder.member import Encoder
from humor.tasks import Array
from train.data.dataset import Dataset
from train.seeding import generator

ROWS = 4000


def _fit(states: Array, truth: Array, folder: Path) -> None:
    weights, bias = [], []
    for layer in states.swapaxes(0, 1):
        mean, spread = layer.mean(axis=0), layer.std(axis=0) + 1e-6
        model = LogisticRegression(C=0.01, max_iter=300).fit((layer - mean) / spread, truth)
        weights.append(model.coef_[0] / spread)
        bias.append(model.intercept_[0] - weights[-1] @ mean)
    save_file({"weights": np.array(weights, np.float32), "bias": np.array(bias, np.float32)}, folder / PROBES)


def fit_probes(encoder: Encoder, data: Dataset) -> None:
    """A fold's probes learn from the rows it held out. A merged model has none, and takes any."""
    for fold in range(encoder.entry.folds):
        rows = data.held_out_rows(fold) if encoder.entry.folds > 1 else np.arange(len(data.texts))
        rows = generator(data.seed, "probes", fold).permutation(rows)[:ROWS]
        states = encoder.layer_means([data.texts[row] for row in rows], fold)
        _fit(states, data.corpus.train.labels.joke[rows], encoder.folder / f"fold-{fold}")
