"""Spanish humor detection that shows its work.

import humor
humor.load().predict("Hoy salí a correr y mis rodillas llamaron a un abogado.")
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from humor.errors import HumorError
from humor.results import Attention, Explanation, Heads, JokeShare, Prediction, Similar

if TYPE_CHECKING:
    from humor.model import Model

# ONNX Runtime reads this as it is imported. Later is too late: it has written a device id by then.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__version__ = "1.0.0"
__all__ = ["Attention", "Explanation", "Heads", "HumorError", "JokeShare", "Prediction", "Similar", "load"]


def load(
    source: str | os.PathLike[str] | None = None,
    revision: str | None = None,
    *,
    device: str | None = None,
    joke_share: float | str | None = None,
    threshold: float | str | None = None,
) -> Model:
    """Open a bundle: a folder or a Hub id. The default is $HUMOR_MODEL, else the built-in one.

    `device` is where half-precision encoders run: by default $HUMOR_DEVICE, else the CPU, where 8-bit
    encoders always do.
    `joke_share` is the share of your tweets that are jokes: it moves the probabilities, and the threshold
    unless that is given too.
    """
    # Imported here so that `humor --help` starts at once.
    from humor.bundle.locate import locate
    from humor.model import Model

    device = device or os.environ.get("HUMOR_DEVICE") or "cpu"
    return Model(locate(source, revision), device).assuming(joke_share, threshold)
