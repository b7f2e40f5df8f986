"""Targets to learn from: the corpus's labels and votes, a language model's labels, a teacher's outputs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit, softmax

from humor.evaluation.labels import Labels
from humor.tasks import RANGE, WIDTH, Array, Task, columns
from train.data.examples import Examples


def joke_share(labels: Labels) -> Array:
    """Halfway between the label and the share of joke votes, where there are votes."""
    total = labels.votes.sum(axis=1)
    share = labels.votes[:, 1:].sum(axis=1) / np.maximum(total, 1)
    return np.where(total > 0, (labels.joke + share) / 2, labels.joke)


def rating_weights(labels: Labels) -> Array:
    """A mean of few votes is mostly noise. Four votes, the usual number, weigh 1."""
    votes = labels.votes[:, 1:].sum(axis=1)
    votes = np.where(votes > 0, votes, 4)
    return 2 * votes / (votes + 4)


def from_labels(texts: list[str], labels: Labels, tasks: Sequence[Task], use_votes: bool) -> Examples:
    targets = {task: np.nan_to_num(labels.of(task)) for task in tasks}
    weights = {task: labels.known(task).astype(float) for task in tasks}
    if use_votes and "joke" in tasks:
        targets["joke"] = joke_share(labels)[:, None]
    if use_votes and "funniness" in tasks:
        weights["funniness"] *= rating_weights(labels)
    return Examples.unpaired(texts, np.hstack([*targets.values()]), np.column_stack([*weights.values()]))


def from_model(texts: list[str], labels: Labels, tasks: Sequence[Task]) -> Examples:
    """A language model's labels. Its rating of a sure joke weighs twice the voters' noisy mean."""
    joke = np.nan_to_num(labels.joke)
    # Such a label has no rating where a joke is unlikely, so it says nothing of expected funniness.
    weight = {"funniness": 2 * joke, "expected_funniness": 0 * joke}
    examples = from_labels(texts, labels, tasks, use_votes=False)
    scale = np.column_stack([weight.get(task, np.ones(len(texts))) for task in tasks])
    return Examples.unpaired(texts, examples.targets, examples.weights * scale)


def averaged(first: Examples, second: Examples, tasks: Sequence[Task]) -> Examples:
    """Two sets of targets for the same texts, each counting by its weight."""
    share = second.weights / np.maximum(first.weights + second.weights, 1e-9)
    share = np.repeat(share, [WIDTH[task] for task in tasks], axis=1)
    targets = first.targets + share * (second.targets - first.targets)
    return Examples.unpaired(first.texts, targets, np.maximum(first.weights, second.weights))


def from_teacher(texts: list[str], raw: Array, tasks: Sequence[Task]) -> Examples:
    """A teacher's outputs as soft labels. A task that only jokes have counts as far as a text is one."""
    targets = {}
    for task, where in columns(tasks).items():
        if task in RANGE:
            targets[task] = raw[:, where]
        else:
            targets[task] = softmax(raw[:, where], 1) if task == "mechanism" else expit(raw[:, where])
    everywhere = np.ones(len(texts))
    joke = targets["joke"][:, 0] if "joke" in targets else everywhere
    weights = [everywhere if task in ("joke", "expected_funniness") else joke for task in tasks]
    return Examples.unpaired(texts, np.hstack([*targets.values()]), np.column_stack(weights))


def joke_only(texts: list[str], is_joke: bool, weight: float | Array, tasks: Sequence[Task]) -> Examples:
    """Contrast texts, which teach the joke task and no other."""
    targets = np.zeros((len(texts), sum(WIDTH[task] for task in tasks)))
    weights = np.zeros((len(texts), len(tasks)))
    targets[:, columns(tasks)["joke"]] = is_joke
    weights[:, tasks.index("joke")] = weight
    return replace(Examples.unpaired(texts, targets, weights), is_contrast=np.ones(len(texts), bool))
