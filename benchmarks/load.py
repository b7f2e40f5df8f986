"""A crowd of API clients against one server on loopback: errors, waits, memory and fairness."""

import json
import os
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import Any
from urllib.request import Request, urlopen

import numpy as np
import psutil

from benchmarks.process import MEGABYTE, command, serving

EXPLAIN_EVERY = 10
KEYS_A_SECOND, ARRIVAL_SECONDS = 5, 10
FLOOD = 30
TIMEOUT = 120


def call(address: str, endpoint: str, text: object, visitor: int | None = None) -> dict[str, Any]:
    """Gradio's two requests, as curl makes them. On loopback, a header can name the visitor's address."""
    url, headers = f"{address}/gradio_api/call/{endpoint}", {"Content-Type": "application/json"}
    if visitor is not None:
        headers["X-Forwarded-For"] = f"198.51.100.{visitor % 256}"
    with urlopen(Request(url, json.dumps({"data": [text]}).encode(), headers), timeout=TIMEOUT) as response:
        event = json.load(response)["event_id"]
    with urlopen(f"{url}/{event}", timeout=TIMEOUT) as response:
        kind, data = response.read().decode().strip().split("\n")[-2:]
    if kind != "event: complete":
        raise ValueError(data)
    return dict(json.loads(data.removeprefix("data: "))[0])


def _seconds(address: str, endpoint: str, text: str, visitor: int) -> float:
    start = time.perf_counter()
    call(address, endpoint, text, visitor)
    return time.perf_counter() - start


def _waits(seconds: Sequence[float]) -> str:
    return "median {:.2f} s, 95th percentile {:.2f} s".format(*np.percentile(seconds, [50, 95]))


def _crowd(address: str, server: psutil.Popen, texts: list[str], clients: int, requests: int) -> bool:
    """Clients that never pause. Returns whether every answer was right."""

    def visit(number: int) -> tuple[str, str, float, float]:
        endpoint = "predict" if number % EXPLAIN_EVERY else "explain"
        text, start = f"{texts[number % len(texts)]} {number}", time.perf_counter()
        try:
            answer = call(address, endpoint, text, number % clients)
            outcome = "right" if answer.get("prediction", answer)["text"] == text else "crossed"
        except (OSError, ValueError):
            outcome = "error"
        return endpoint, outcome, time.perf_counter() - start, server.memory_info().rss / MEGABYTE

    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        endpoints, outcomes, seconds, memory = map(
            np.array, zip(*pool.map(visit, range(requests)), strict=True)
        )
    elapsed, errors, crossed = (
        time.perf_counter() - start,
        (outcomes == "error").sum(),
        (outcomes == "crossed").sum(),
    )
    print(f"{clients} clients, {requests:,} requests in {elapsed:.0f} s: {errors} errors, {crossed} crossed")
    for endpoint in ("predict", "explain"):
        print(f"/{endpoint}: {_waits(seconds[endpoints == endpoint].tolist())}")
    print(
        "Server memory in each fifth of the run, MB:",
        *(f"{part.max():.0f}" for part in np.array_split(memory, 5)),
    )
    return not (errors or crossed)


def _typists(address: str, texts: list[str], visitors: int) -> None:
    """Each asks for a verdict after every word, and for the explanation at the end."""

    def type_tweet(visitor: int) -> tuple[list[float], float]:
        time.sleep(ARRIVAL_SECONDS * visitor / visitors)
        words, verdicts = texts[visitor % len(texts)].split(), []
        for count, word in enumerate(words, 1):
            time.sleep((len(word) + 1) / KEYS_A_SECOND)
            verdicts.append(_seconds(address, "predict", "Pues " + " ".join(words[:count]), visitor))
        return verdicts, _seconds(address, "explain", "Pues " + " ".join(words), visitor)

    with ThreadPoolExecutor(visitors) as pool:
        verdicts, explanations = zip(*pool.map(type_tweet, range(visitors)), strict=True)
    print(f"{visitors} visitors typing {KEYS_A_SECOND} keys a second, verdicts: {_waits(sum(verdicts, []))}")
    print(f"Their explanations: {_waits(explanations)}")


def _flood(address: str, texts: list[str]) -> None:
    text, stop = next((each for each in texts if len(each.split()) == 20), texts[0]), Event()

    def newcomer() -> float:
        return float(np.median([_seconds(address, "explain", text, visitor) for visitor in range(101, 106)]))

    def keep_one_waiting() -> None:
        while not stop.is_set():
            call(address, "explain", text, 100)

    alone = newcomer()
    with ThreadPoolExecutor(FLOOD) as pool:
        flooding = [pool.submit(keep_one_waiting) for _ in range(FLOOD)]
        time.sleep(1)
        beside = newcomer()
        stop.set()
    for each in flooding:
        each.result()
    print(
        f"A newcomer's explanation: {alone:.2f} s alone, and {beside:.2f} s while one client keeps {FLOOD} "
        f"waiting, or {beside / alone:.1f} times as long"
    )


def run(texts: list[str], source: str | None, clients: int, requests: int) -> None:
    uncached = os.environ | {"HUMOR_CACHE": "0"}
    with serving(command(source, "serve", "--host", "127.0.0.1"), env=uncached) as (address, server):
        time.sleep(8)  # while it imports its slow libraries
        all_right = _crowd(address, server, texts, clients, requests)
        _typists(address, texts, clients)
        _flood(address, texts)
    sys.exit(not all_right)
