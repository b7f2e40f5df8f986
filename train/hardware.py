"""The device and the precision that a run trains in."""

import os
import shutil
from pathlib import Path

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs

from humor.console import notify
from humor.errors import HumorError


def has_nvidia_gpu() -> bool:
    return bool(shutil.which("nvidia-smi")) or Path("/dev/nvidiactl").exists()


def cuda_problem() -> str | None:
    """Why torch cannot compute on an NVIDIA GPU here, or None if it can."""
    if torch.version.cuda is None:
        return f"torch {torch.__version__} is built without CUDA"
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return "CUDA_VISIBLE_DEVICES hides every GPU"
    try:
        # A card that is too old for this build counts as available, and fails at its first kernel.
        torch.ones(1, device=f"cuda:{os.environ.get('LOCAL_RANK', 0)}").add(1).item()
    except (AssertionError, RuntimeError) as error:
        return str(error).strip().splitlines()[0].rstrip(".")
    return None


def choose_device(wanted: str) -> str:
    """`wanted` is auto, cpu, cuda or mps."""
    if wanted == "cpu":
        return "cpu"
    if wanted != "cuda" and torch.backends.mps.is_available():
        return "mps"
    if wanted == "mps":
        raise HumorError("Cannot train on mps: torch finds no Apple GPU.")
    problem = cuda_problem()
    if problem is None:
        return "cuda"
    if wanted == "cuda":
        raise HumorError(f"Cannot train on cuda: {problem}.")
    if has_nvidia_gpu():
        warning = f"WARNING: this machine has an NVIDIA GPU, but the run is on the CPU: {problem}."
        notify(f"{'!' * 80}\n{warning}\n{'!' * 80}")
    return "cpu"


def choose_precision(device: str) -> str:
    """What the user gave Accelerate, or else mixed precision wherever the hardware has it."""
    if configured := os.environ.get("ACCELERATE_MIXED_PRECISION"):
        return configured
    if device == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    # On a CPU without bf16 instructions, bf16 is far slower than full precision.
    if device == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16"):
        return "bf16"
    return "no"


def make_accelerator(wanted: str = "auto") -> Accelerator:
    device = choose_device(wanted)
    try:
        return Accelerator(
            cpu=device == "cpu",
            mixed_precision=choose_precision(device),
            step_scheduler_with_optimizer=False,  # or it would step once for each process
            kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
        )
    except ValueError as error:
        raise HumorError(f"Accelerate refuses its settings: {str(error).splitlines()[0]}") from error
