"""Fine-tune an encoder: the paper's BERT classifier and BERT regressor (steps 2 and 4)."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from humor.evaluation.labels import Labels
from humor.evaluation.metrics import f1
from humor.members.encoder.checkpoint import pad, pool
from humor.tasks import RANGE, Array
from train.data.corpus import Rows
from train.data.examples import Examples
from train.data.restyling import restyle
from train.data.soft_labels import from_labels
from train.encoders.loop import HeldOut, Job, RowBatch, Trainer, batches
from train.encoders.losses import summed_loss
from train.encoders.spec import EncoderSpec
from train.encoders.task_model import TaskModel
from train.seeding import generator


def held_out_results(raw: Array, labels: Labels, spec: EncoderSpec) -> HeldOut:
    """The loss against the gold labels, and the first task's score: F1, or RMSE for a rating."""
    gold = from_labels([""] * len(labels), labels, spec.tasks, use_votes=False)
    loss = summed_loss(torch.from_numpy(raw), gold, spec.tasks, spec.loss_weights).item() / len(labels)
    task = spec.tasks[0]
    known = labels.known(task)
    truth, outputs = labels.of(task)[known, 0], raw[known, 0]
    if task in RANGE:
        rmse = float(np.sqrt(np.mean((truth - outputs) ** 2)))
        return HeldOut(loss, {"RMSE": rmse}, merit=-rmse)
    score = f1(truth, outputs > 0)
    return HeldOut(loss, {"F1": score}, merit=score)


def plan_epochs(
    labelled: Examples,
    extras: list[Examples | None],
    count: int,
    spec: EncoderSpec,
    prepare: Callable[[str], str],
    random: np.random.Generator,
) -> list[Examples]:
    """Each epoch has all the labelled rows and its part of each set of extras, restyled afresh."""
    epochs = [labelled] * count
    for extra in filter(None, extras):
        parts = np.array_split(random.permutation(len(extra.texts)), count)
        epochs = [epoch + extra.take(rows) for epoch, rows in zip(epochs, parts, strict=True)]

    def restyled(text: str) -> str:
        return prepare(restyle(text, random)) if random.random() < spec.restyled else text

    return [replace(epoch, texts=[*map(restyled, epoch.texts)]) for epoch in epochs]


def finetune(
    title: str,
    model: TaskModel,
    epochs: list[Examples],
    checkpoint: Path,
    seed: int,
    trainer: Trainer,
    held_out: Rows | None,
    keep_best_epoch: bool = False,
    rate_scale: float = 1.0,
) -> list[float]:
    """One pass over each of `epochs`, scored after each on `held_out`, whose texts are prepared."""
    spec, random = model.spec, generator(seed, title)
    examples = sum(epochs[1:], epochs[0])
    ids = model.encode(examples.texts)
    plan, start = [], 0
    for epoch in epochs:
        lengths = [len(row) for row in ids[start : start + len(epoch.texts)]]
        plan.append([start + rows for rows in batches(lengths, spec.batch, random, spec.like_lengths)])
        start += len(lengths)

    def loss(module: torch.nn.Module, rows: RowBatch, _: np.random.Generator) -> torch.Tensor:
        inputs = pad([ids[row] for row in rows], trainer.accelerator.device)
        raw = pool(module(**inputs).logits, inputs["attention_mask"])
        return summed_loss(raw, examples.take(rows), spec.tasks, spec.loss_weights)

    def validate() -> HeldOut:
        assert held_out
        return held_out_results(model.outputs(held_out.texts, "held-out rows"), held_out.labels, spec)

    job = Job(
        title=title,
        model=model.model,
        groups=model.rate_groups(rate_scale),
        schedule=spec.schedule,
        epochs=plan,
        loss=loss,
        checkpoint=checkpoint,
        seed=int(random.integers(2**31)),
        clip_gradients=spec.clip_gradients,
        validate=validate if held_out else None,
        keep_best_epoch=keep_best_epoch,
    )
    return trainer.optimise(job)
