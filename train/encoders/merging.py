"""Merge the folds of an encoder into one model."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from transformers import AutoModelForTokenClassification, AutoTokenizer


def mean_weights(folds: Sequence[Path]) -> dict[str, torch.Tensor]:
    """Folds that were fine-tuned from the same starting weights stay close enough to be averaged."""
    states = [load_file(fold / "model.safetensors") for fold in folds]
    return {key: torch.stack([state[key] for state in states]).mean(0) for key in states[0]}


def mix_heads(source: Path, joke_column: int, share: float, folder: Path) -> None:
    """Copy a model, with its contrast head folded into its joke output. Both are linear, so that is exact."""
    network = AutoModelForTokenClassification.from_pretrained(source)
    for parameter in network.classifier.parameters():
        parameter.data[joke_column] = parameter.data[joke_column].lerp(parameter.data[-1], share)
        parameter.data = parameter.data[:-1].clone()
    network.config.num_labels -= 1
    network.save_pretrained(folder)
    AutoTokenizer.from_pretrained(source).save_pretrained(folder)
