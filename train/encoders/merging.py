"""Merge the folds of an encoder into one model."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file


def mean_weights(folds: Sequence[Path]) -> dict[str, torch.Tensor]:
    """Folds that were fine-tuned from the same starting weights stay close enough to be averaged."""
    states = [load_file(fold / "model.safetensors") for fold in folds]
    return {key: torch.stack([state[key] for state in states]).mean(0) for key in states[0]}
