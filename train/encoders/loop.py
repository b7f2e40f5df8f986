"""The optimisation loop behind every encoder stage: any device, any process count, resumable."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from numpy.typing import NDArray
from torch.optim.lr_scheduler import LambdaLR, LRScheduler, OneCycleLR
from tqdm import tqdm

from train.encoders.checkpoints import load_checkpoint, save_checkpoint

CHECKPOINT_SECONDS = 240
WARM_UP = 0.1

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


@dataclass
class Job:
    title: str
    model: torch.nn.Module
    groups: list[dict[str, Any]]  # the optimiser's parameter groups, each with its peak rate
    schedule: str
    epochs: list[list[RowBatch]]
    # The summed loss of some rows. The generator is the step's own, so a resumed run repeats it.
    loss: Callable[[torch.nn.Module, RowBatch, np.random.Generator], torch.Tensor]
    checkpoint: Path
    seed: int
    clip_gradients: bool = True
    # Higher is better. When given, the best epoch's weights are the ones kept.
    validate: Callable[[], float] | None = None


@dataclass(frozen=True)
class Trainer:
    accelerator: Accelerator

    def optimise(self, job: Job) -> list[float]:
        """Train `job.model` in place, from its checkpoint if any. Returns each epoch's validation."""
        accelerator = self.accelerator
        plan = [batch for epoch in job.epochs for batch in epoch]
        epoch_ends = set(np.cumsum([len(epoch) for epoch in job.epochs]))
        job.model.to(accelerator.device)
        weights = {name: p for name, p in job.model.named_parameters() if p.requires_grad}
        betas = (0.9, 0.99) if job.schedule == "one-cycle" else (0.9, 0.999)
        adamw = torch.optim.AdamW(job.groups, betas=betas, weight_decay=0.01, fused=True)
        schedule = make_schedule(adamw, job.schedule, len(plan))
        model, optimizer, schedule = accelerator.prepare(job.model, adamw, schedule)
        progress = load_checkpoint(job.checkpoint, accelerator)
        rank, world = accelerator.process_index, accelerator.num_processes

        saved = time.monotonic()
        steps = range(progress.step, len(plan))
        for step in tqdm(steps, job.title, len(plan), initial=steps.start, disable=rank > 0):
            random = np.random.default_rng([job.seed, step, rank])
            torch.manual_seed(int(random.integers(2**31)))
            model.train()
            # Processes share each batch, so the recipe's batch size holds for any number of them.
            # One that is left without rows must still take part in the gradient exchange.
            mine = plan[step][rank::world]
            scale = world / len(plan[step]) if len(mine) else 0.0
            accelerator.backward(job.loss(model, mine if len(mine) else plan[step][:1], random) * scale)
            if job.clip_gradients:
                accelerator.clip_grad_norm_(weights.values(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            progress.step = step + 1

            if job.validate and progress.step in epoch_ends:
                score = float(job.validate())
                if score > max(progress.scores, default=-np.inf):
                    progress.best_weights = {name: p.detach().cpu().clone() for name, p in weights.items()}
                progress.scores.append(score)
            if time.monotonic() - saved >= CHECKPOINT_SECONDS:
                accelerator.set_trigger()
            if accelerator.check_trigger():
                save_checkpoint(job.checkpoint, progress, accelerator)
                saved = time.monotonic()

        accelerator.unwrap_model(model, keep_fp32_wrapper=False)
        accelerator.free_memory()
        if progress.best_weights:
            job.model.load_state_dict(progress.best_weights, strict=False)
        return list(progress.scores)
