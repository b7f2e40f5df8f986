"""The questions a member can answer, and the columns its answer to each takes up."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Task = Literal["joke", "funniness", "expected_funniness", "mechanism", "targets"]
Array = NDArray[np.floating]

MECHANISMS = (
    "absurd",
    "analogy",
    "embarrassment",
    "exaggeration",
    "insults",
    "irony",
    "misunderstanding",
    "parody",
    "reference",
    "stereotype",
    "unmasking",
    "wordplay",
)
TARGETS = (
    "age",
    "body shaming",
    "ethnicity/origin",
    "family/relationships",
    "health",
    "lgbt",
    "men",
    "professions",
    "religion",
    "self-deprecating",
    "sexual aggressors",
    "social status",
    "substance use",
    "technology",
    "women",
)
WIDTH: dict[Task, int] = {
    "joke": 1,
    "funniness": 1,
    "expected_funniness": 1,
    "mechanism": len(MECHANISMS),
    "targets": len(TARGETS),
}
RANGE: dict[Task, tuple[float, float]] = {"funniness": (1, 5), "expected_funniness": (0, 5)}


def columns(tasks: Sequence[Task]) -> dict[Task, slice]:
    """Where each task lies in the raw output of a member that serves `tasks`."""
    layout, start = {}, 0
    for task in tasks:
        layout[task] = slice(start, start + WIDTH[task])
        start += WIDTH[task]
    return layout
