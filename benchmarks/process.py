"""Run the `humor` command as a user would, and watch its time and memory."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psutil

MEGABYTE = 2**20


def command(source: str | None, name: str, *arguments: str) -> list[str]:
    return [sys.executable, "-m", "humor", name, *(["--model", source] if source else []), *arguments]


def seconds_and_megabytes(arguments: Sequence[str]) -> tuple[float, float]:
    """Wall time and peak resident memory."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(arguments, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return time.perf_counter() - start, peak / MEGABYTE


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])


@contextmanager
def serving(arguments: Sequence[str], **options: Any) -> Iterator[tuple[str, psutil.Popen]]:
    """Start the app, and give its address once it has printed it."""
    process = psutil.Popen(arguments, stdout=subprocess.PIPE, text=True, **options)
    try:
        line = next((line for line in process.stdout if line.startswith("Running on")), None)
        if line is None:
            raise subprocess.CalledProcessError(process.wait(), arguments)
        yield line.split()[-1].rstrip("/"), process
    finally:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
        process.wait()
