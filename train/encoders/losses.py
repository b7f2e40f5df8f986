"""The loss that an encoder is trained on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch.nn import functional

from humor.tasks import RANGE, Array, Task, columns
from train.data.examples import UNPAIRED, Examples
from train.encoders.spec import EncoderSpec

CORPUS_IN_CONTRAST_HEAD = 0.5  # what a corpus row weighs there


def starting_bias(examples: Examples, tasks: Sequence[Task]) -> Array:
    """The outputs of a model that knows only the base rates."""
    parts = []
    for index, (task, where) in enumerate(columns(tasks).items()):
        mean = np.average(examples.targets[:, where], 0, examples.weights[:, index] + 1e-9)
        if task not in RANGE:
            mean = mean.clip(1e-3, 1 - 1e-3)
            mean = np.log(mean if task == "mechanism" else mean / (1 - mean))
        parts.append(mean)
    return np.concatenate(parts)


def summed_loss(
    raw: torch.Tensor, examples: Examples, tasks: Sequence[Task], task_weights: dict[Task, float]
) -> torch.Tensor:
    """Binary cross-entropy for yes or no, squared error for ratings, cross-entropy for one of many."""
    targets = torch.tensor(examples.targets, dtype=torch.float32, device=raw.device)
    weights = torch.tensor(examples.weights, dtype=torch.float32, device=raw.device)
    total = raw.new_zeros(())
    for index, (task, where) in enumerate(columns(tasks).items()):
        outputs, target = raw[:, where], targets[:, where]
        if task in RANGE:
            losses = (outputs - target) ** 2
        elif task == "mechanism":
            losses = -target * outputs.log_softmax(1)
        else:
            losses = functional.binary_cross_entropy_with_logits(outputs, target, reduction="none")
        total = total + task_weights.get(task, 1.0) * (losses.sum(1) * weights[:, index]).sum()
    return total


def order_loss(log_odds: torch.Tensor, examples: Examples) -> torch.Tensor:
    """The logistic loss of each joke's lead over its twin. What the two share cancels out."""
    twins = np.flatnonzero(examples.joke_row != UNPAIRED)
    return functional.softplus(log_odds[twins] - log_odds[examples.joke_row[twins]]).sum()


def _contrast_head_loss(log_odds: torch.Tensor, examples: Examples, tasks: Sequence[Task]) -> torch.Tensor:
    weights = examples.weights[:, tasks.index("joke")] * np.where(
        examples.is_contrast, 1, CORPUS_IN_CONTRAST_HEAD
    )
    jokes = replace(examples, targets=examples.targets[:, columns(tasks)["joke"]], weights=weights[:, None])
    return summed_loss(log_odds[:, None], jokes, ["joke"], {})


def training_loss(
    raw: torch.Tensor, examples: Examples, spec: EncoderSpec, has_contrast_head: bool
) -> torch.Tensor:
    """With a contrast head, the last output, the other outputs learn nothing from contrast data."""
    if has_contrast_head:
        corpus = replace(examples, weights=examples.weights * ~examples.is_contrast[:, None])
        total = summed_loss(raw, corpus, spec.tasks, spec.loss_weights)
        total = total + _contrast_head_loss(raw[:, -1], examples, spec.tasks)
    else:
        total = summed_loss(raw, examples, spec.tasks, spec.loss_weights)
    if spec.contrast:
        log_odds = raw[:, -1 if has_contrast_head else columns(spec.tasks)["joke"].start]
        total = total + spec.contrast.order_weight * order_loss(log_odds, examples)
    return total
