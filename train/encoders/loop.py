"""The optimisation loop behind every encoder stage: on any device, and resumable."""

import gc
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from numpy.typing import NDArray
from torch.optim.lr_scheduler import LambdaLR, LRScheduler, OneCycleLR

from humor.errors import HumorError
from train.encoders.checkpoints import Progress, load_checkpoint, save_checkpoint
from train.log import RunLog

CHECKPOINT_SECONDS = 240
WARM_UP = 0.1
RECORDS_A_JOB = 100
FIRST_RECORD = 10  # steps; enough for a first estimate of the time left

RowBatch = NDArray[np.int64]  # the rows of one step


def batches(
    lengths: Sequence[int], size: int, random: np.random.Generator, like_lengths: bool = True
) -> list[RowBatch]:
    """One shuffled pass over the rows. Like lengths together save most of the padding."""
    order = random.permutation(len(lengths))
    if like_lengths:
        order = order[np.argsort(np.asarray(lengths)[order], kind="stable")]
    chunks = np.array_split(order, -(-len(order) // size))
    return [chunks[index] for index in random.permutation(len(chunks))]


def make_schedule(optimizer: torch.optim.Optimizer, kind: str, steps: int) -> LRScheduler:
    if kind == "one-cycle":
        # PyTorch's defaults are fastai 1's: 30% rising, cosine, momentum from 0.95 to 0.85 and back.
        peaks = [group["lr"] for group in optimizer.param_groups]
        return OneCycleLR(optimizer, peaks, total_steps=steps + 1)
    rising = max(1, round(WARM_UP * steps))
    return LambdaLR(optimizer, lambda step: min((step + 1) / rising, (steps - step) / max(1, steps - rising)))


@dataclass(frozen=True)
class HeldOut:
    """A model's results on rows that it does not train on."""

    loss: float
    scores: dict[str, float]
    merit: float  # what the best epoch is chosen by; higher is better


@dataclass
class Job:
    title: str  # "OWNER, WHAT", such as "minilm, fold 0"
    model: torch.nn.Module
    groups: list[dict[str, Any]]  # the optimiser's parameter groups, each with its peak rate
    schedule: str
    epochs: list[list[RowBatch]]
    loss: Callable[[torch.nn.Module, RowBatch], torch.Tensor]  # the mean over those rows
    checkpoint: Path
    seed: int
    clip_gradients: bool = True
    validate: Callable[[], HeldOut] | None = None  # called after each epoch
    validate_first: bool = False  # and once before the first, which the log calls epoch 0
    keep_best_epoch: bool = False


def _check_finite(loss: float, title: str, when: str) -> None:
    if not math.isfinite(loss):
        raise HumorError(
            f"{title}: the loss is {loss} {when}. Lower the learning rate, or train in full precision "
            "with ACCELERATE_MIXED_PRECISION=no."
        )


@dataclass
class Trainer:
    accelerator: Accelerator
    log: RunLog
    planned_steps: dict[Path, int] = field(default_factory=dict)  # by the folder that they make

    def __post_init__(self) -> None:
        self._new_scaler = self.accelerator.scaler and self.accelerator.scaler.state_dict()

    def _forget_last_job(self) -> None:
        """In fp16 its optimiser refers to itself and so stays on the GPU, and its loss scale stays too."""
        gc.collect()
        if self._new_scaler:
            self.accelerator.scaler.load_state_dict(self._new_scaler)

    def _steps_in_other_jobs(self, job: Job) -> float:
        """This process's share of them, for the estimate of the time left."""
        waiting = [
            steps
            for folder, steps in self.planned_steps.items()
            if not folder.exists() and folder.with_suffix(".checkpoint") != job.checkpoint
        ]
        return sum(waiting) / self.log.process.count

    def optimise(self, job: Job) -> list[float]:
        """Train `job.model` in place, from its checkpoint if any. Returns each epoch's merit."""
        self._forget_last_job()
        accelerator = self.accelerator
        plan = [batch for epoch in job.epochs for batch in epoch]
        epoch_ends = set(np.cumsum([len(epoch) for epoch in job.epochs]))
        job.model.to(accelerator.device)
        betas = (0.9, 0.99) if job.schedule == "one-cycle" else (0.9, 0.999)
        adamw = torch.optim.AdamW(job.groups, betas=betas, weight_decay=0.01, fused=True)
        schedule = make_schedule(adamw, job.schedule, len(plan))
        model, optimizer, schedule = accelerator.prepare(job.model, adamw, schedule)
        try:
            progress = load_checkpoint(job.checkpoint, accelerator)
            if job.validate and job.validate_first and not progress.step:
                before = job.validate()
                self.log.epoch(job.title, 0, 0, before.loss, before.scores)
            first_step, losses = progress.step, []
            started = saved = time.monotonic()
            for step in range(first_step, len(plan)):
                rate = schedule.get_last_lr()[0]
                losses.append(self._backward(job, model, plan[step], step))
                optimizer.step()
                schedule.step()
                optimizer.zero_grad()
                progress.step = step + 1

                if len(losses) >= len(plan) / RECORDS_A_JOB or progress.step - first_step == FIRST_RECORD:
                    pace = (time.monotonic() - started) / (progress.step - first_step)
                    seconds_left = pace * (len(plan) - progress.step + self._steps_in_other_jobs(job))
                    self.log.step(job.title, progress.step, len(plan), fmean(losses), rate, seconds_left)
                    losses.clear()
                if progress.step in epoch_ends:
                    self._validate(job, progress)
                if time.monotonic() - saved >= CHECKPOINT_SECONDS:
                    save_checkpoint(job.checkpoint, progress, accelerator)
                    saved = time.monotonic()
        finally:
            accelerator.unwrap_model(model, keep_fp32_wrapper=False)
            accelerator.free_memory()
        if progress.best_weights:
            job.model.load_state_dict(progress.best_weights, strict=False)
        return progress.scores

    def _backward(self, job: Job, model: torch.nn.Module, rows: RowBatch, step: int) -> float:
        """Compute one batch's gradients, and return its mean loss."""
        # Each step has its own seed for dropout and masks, so that a resumed run repeats them.
        torch.manual_seed(int(np.random.default_rng([job.seed, step]).integers(2**31)))
        model.train()
        loss = job.loss(model, rows)
        _check_finite(loss.item(), job.title, f"at step {step + 1}")
        self.accelerator.backward(loss)
        if job.clip_gradients:
            self.accelerator.clip_grad_norm_(job.model.parameters(), 1.0)
        return loss.item()

    def _validate(self, job: Job, progress: Progress) -> None:
        if job.validate is None:
            return
        held_out, epoch = job.validate(), len(progress.scores) + 1
        _check_finite(held_out.loss, job.title, f"on the held-out rows after epoch {epoch}")
        self.log.epoch(job.title, epoch, progress.step, held_out.loss, held_out.scores)
        if job.keep_best_epoch and held_out.merit > max(progress.scores, default=-np.inf):
            trained = [
                (name, weight) for name, weight in job.model.named_parameters() if weight.requires_grad
            ]
            progress.best_weights = {name: weight.detach().cpu().clone() for name, weight in trained}
        progress.scores.append(held_out.merit)
