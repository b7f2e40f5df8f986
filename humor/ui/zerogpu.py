"""On a ZeroGPU Space, do the heavy work on the GPU that each call borrows."""

import os
from dataclasses import replace
from typing import Any, Self

import gradio as gr

from humor.model import Model
from humor.results import Explanation, Heads, Notice

SECONDS = 20  # asked for in advance: a visitor with less quota left is refused
_ON_CPU = Notice("on_cpu", "No GPU time is left for you just now, so this was worked out on the CPU.")


class BorrowedGpu:
    """A whole explanation, or map of the heads, is one call. Verdicts stay on the CPU, at no quota."""

    def __init__(self, model: Model, device: str = "cuda") -> None:
        import spaces

        given = (model.assumptions.joke_share, model.assumptions.given_threshold)
        # ZeroGPU wants a model moved to the GPU at start-up, and puts off the real move until a call.
        twin = Model(model.ensemble.folder, device, trial_run=False).assuming(*given)

        def call(method: str, *arguments: Any, **options: Any) -> Any:
            return getattr(twin, method)(*arguments, **options)

        self._model, self._call = model, spaces.GPU(duration=SECONDS)(call)

    @classmethod
    def if_useful(cls, model: Model) -> Self | None:
        on_zerogpu = os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true")
        return cls(model) if on_zerogpu and not model.ensemble.is_8_bit else None

    def _on_gpu_or_cpu(self, method: str, *arguments: Any, **options: Any) -> Any:
        try:
            return self._call(method, *arguments, **options)
        except gr.Error:  # how ZeroGPU refuses
            result = getattr(self._model, method)(*arguments, **options)
            return replace(result, notices=(*result.notices, _ON_CPU))

    def explain(self, text: str, *, all_folds: bool) -> Explanation:
        return self._on_gpu_or_cpu("explain", text, all_folds=all_folds)

    def heads(self, text: str, member: str, fold: int) -> Heads:
        return self._on_gpu_or_cpu("heads", text, member, fold)
