"""Run pieces of work side by side. ONNX Runtime lets go of the interpreter while it computes."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import current_thread
from typing import TypeVar

Piece = TypeVar("Piece")
Result = TypeVar("Result")

_WORKER = "humor-side-by-side"
MOST_THREADS = 4  # a container sees its host's cores, and past this the Python around the graph holds them up


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threads() -> int:
    given = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(given)) if given.isdecimal() else min(cores(), MOST_THREADS)


def side_by_side(work: Callable[[Piece], Result], pieces: Sequence[Piece], most: int) -> list[Result]:
    """Each call has threads of its own, so that one visitor's work does not queue behind another's."""
    if min(most, len(pieces)) < 2:
        return [*map(work, pieces)]
    with ThreadPoolExecutor(min(most, len(pieces)), _WORKER) as pool:
        return [*pool.map(work, pieces)]


def is_side_by_side() -> bool:
    """Whether this thread is one of those."""
    return current_thread().name.startswith(_WORKER)
