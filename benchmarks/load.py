"""A crowd of API clients against one server on loopback: errors, crossed answers, latency, memory."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.request import Request, urlopen

import numpy as np

from benchmarks.process import MEGABYTE, command, serving

EXPLAIN_EVERY = 10
TIMEOUT = 120


def call(address: str, endpoint: str, text: object) -> dict[str, Any]:
    """Gradio's two requests, as curl would make them."""
    url = f"{address}/gradio_api/call/{endpoint}"
    request = Request(url, json.dumps({"data": [text]}).encode(), {"Content-Type": "application/json"})
    with urlopen(request, timeout=TIMEOUT) as response:
        event = json.load(response)["event_id"]
    with urlopen(f"{url}/{event}", timeout=TIMEOUT) as response:
        kind, data = response.read().decode().strip().split("\n")[-2:]
    if kind != "event: complete":
        raise ValueError(data)
    return dict(json.loads(data.removeprefix("data: "))[0])


def run(texts: list[str], source: str | None, clients: int, requests: int) -> None:
    with serving(command(source, "serve", "--host", "127.0.0.1")) as (address, server):

        def visit(number: int) -> tuple[str, str, float, float]:
            endpoint = "predict" if number % EXPLAIN_EVERY else "explain"
            text, start = f"{texts[number % len(texts)]} {number}", time.perf_counter()
            try:
                answer = call(address, endpoint, text)
                outcome = "right" if answer.get("prediction", answer)["text"] == text else "crossed"
            except (OSError, ValueError):
                outcome = "error"
            return endpoint, outcome, time.perf_counter() - start, server.memory_info().rss / MEGABYTE

        time.sleep(5)  # while it imports bertviz
        start = time.perf_counter()
        with ThreadPoolExecutor(clients) as pool:
            endpoints, outcomes, seconds, memory = map(
                np.array, zip(*pool.map(visit, range(requests)), strict=True)
            )
        elapsed = time.perf_counter() - start
    errors, crossed = (outcomes == "error").sum(), (outcomes == "crossed").sum()
    print(f"{clients} clients, {requests:,} requests in {elapsed:.0f} s: {errors} errors, {crossed} crossed")
    for endpoint in ("predict", "explain"):
        middle, slow = np.percentile(seconds[endpoints == endpoint], [50, 95])
        print(f"/{endpoint}: median {middle:.2f} s, 95th percentile {slow:.2f} s")
    print(
        "Server memory in each fifth of the run, MB:",
        *(f"{part.max():.0f}" for part in np.array_split(memory, 5)),
    )
    sys.exit(bool(errors or crossed))
