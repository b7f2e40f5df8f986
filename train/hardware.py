"""The device and the precision that a run trains in."""

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs


def make_accelerator() -> Accelerator:
    """Mixed precision wherever the hardware has it: on a CPU without bf16 it is far slower."""
    if torch.cuda.is_available():
        precision = "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    elif torch.backends.mps.is_available():
        precision = "no"
    else:
        precision = "bf16" if torch.cpu._is_avx512_bf16_supported() else "no"
    on_cpu = not (torch.cuda.is_available() or torch.backends.mps.is_available())
    return Accelerator(
        cpu=on_cpu,
        mixed_precision=precision,
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
    )
