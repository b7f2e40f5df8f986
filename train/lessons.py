"""What a member is asked to learn from each text, and the loss that measures an encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import expit, softmax
from torch.nn import functional

from humor.evaluation.labels import Labels
from humor.tasks import RANGE, WIDTH, Array, Task, columns


@dataclass(frozen=True)
class Lessons:
    texts: list[str]
    answers: Array  # rows × the tasks' columns: probabilities and ratings
    weights: Array  # rows × tasks; 0 where a row says nothing of a task

    def take(self, rows: NDArray[np.int64]) -> Self:
        return type(self)([self.texts[row] for row in rows], self.answers[rows], self.weights[rows])

    def of(self, task: Task, tasks: Sequence[Task]) -> tuple[NDArray[np.int64], Array, Array]:
        """The rows that say something of one of `tasks`, with their answers and weights."""
        weights = self.weights[:, tasks.index(task)]
        rows = np.flatnonzero(weights)
        return rows, self.answers[rows, columns(tasks)[task]], weights[rows]

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.texts + other.texts,
            np.concatenate([self.answers, other.answers]),
            np.concatenate([self.weights, other.weights]),
        )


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


def from_labels(texts: list[str], labels: Labels, tasks: Sequence[Task], use_votes: bool) -> Lessons:
    answers = {task: np.nan_to_num(labels.of(task)) for task in tasks}
    weights = {task: labels.known(task).astype(float) for task in tasks}
    if use_votes and "joke" in tasks:
        answers["joke"] = joke_share(labels)[:, None]
    if use_votes and "funniness" in tasks:
        weights["funniness"] *= rating_weights(labels)
    return Lessons(texts, np.hstack([*answers.values()]), np.column_stack([*weights.values()]))


def from_model(texts: list[str], labels: Labels, tasks: Sequence[Task]) -> Lessons:
    """A language model's labels. Its rating of a sure joke weighs twice the voters' noisy mean."""
    joke = np.nan_to_num(labels.joke)
    # Such a label has no rating where a joke is unlikely, so it says nothing of expected funniness.
    weight = {"funniness": 2 * joke, "expected_funniness": 0 * joke}
    lessons = from_labels(texts, labels, tasks, use_votes=False)
    scale = np.column_stack([weight.get(task, np.ones(len(texts))) for task in tasks])
    return Lessons(texts, lessons.answers, lessons.weights * scale)


def averaged(first: Lessons, second: Lessons, tasks: Sequence[Task]) -> Lessons:
    """Two opinions on the same texts, each counting by its weight."""
    share = second.weights / np.maximum(first.weights + second.weights, 1e-9)
    share = np.repeat(share, [WIDTH[task] for task in tasks], axis=1)
    answers = first.answers + share * (second.answers - first.answers)
    return Lessons(first.texts, answers, np.maximum(first.weights, second.weights))


def from_teacher(texts: list[str], raw: Array, tasks: Sequence[Task]) -> Lessons:
    """A teacher's outputs as soft labels. What is asked only of jokes counts as far as it is one."""
    answers = {}
    for task, where in columns(tasks).items():
        if task in RANGE:
            answers[task] = raw[:, where]
        else:
            answers[task] = softmax(raw[:, where], 1) if task == "mechanism" else expit(raw[:, where])
    everywhere = np.ones(len(texts))
    joke = answers["joke"][:, 0] if "joke" in answers else everywhere
    weights = [everywhere if task in ("joke", "expected_funniness") else joke for task in tasks]
    return Lessons(texts, np.hstack([*answers.values()]), np.column_stack(weights))


def starting_bias(lessons: Lessons, tasks: Sequence[Task]) -> Array:
    """The outputs of a model that knows only the base rates."""
    parts = []
    for index, (task, where) in enumerate(columns(tasks).items()):
        mean = np.average(lessons.answers[:, where], 0, lessons.weights[:, index] + 1e-9)
        if task not in RANGE:
            mean = mean.clip(1e-3, 1 - 1e-3)
            mean = np.log(mean if task == "mechanism" else mean / (1 - mean))
        parts.append(mean)
    return np.concatenate(parts)


def summed_loss(
    raw: torch.Tensor, lessons: Lessons, tasks: Sequence[Task], task_weights: dict[Task, float]
) -> torch.Tensor:
    """Binary cross-entropy for yes or no, squared error for ratings, cross-entropy for one of many."""
    answers = torch.tensor(lessons.answers, dtype=torch.float32, device=raw.device)
    weights = torch.tensor(lessons.weights, dtype=torch.float32, device=raw.device)
    total = raw.new_zeros(())
    for index, (task, where) in enumerate(columns(tasks).items()):
        given, wanted = raw[:, where], answers[:, where]
        if task in RANGE:
            losses = (given - wanted) ** 2
        elif task == "mechanism":
            losses = -wanted * given.log_softmax(1)
        else:
            losses = functional.binary_cross_entropy_with_logits(given, wanted, reduction="none")
        total = total + task_weights.get(task, 1.0) * (losses.sum(1) * weights[:, index]).sum()
    return total
