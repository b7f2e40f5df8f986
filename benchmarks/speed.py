"""The whole ensemble beside one multilingual BERT in a transformers pipeline, in one run."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from statistics import median
from typing import Any

import humor
from benchmarks.process import MEGABYTE, command, seconds_and_megabytes, serving
from humor.evaluation.scoreboard import Grid
from humor.explain.explanation import Explainer
from humor.model import Model

PEER = "google-bert/bert-base-multilingual-cased"
ROUNDS = 3


def _milliseconds(work: Callable[[Any], object], inputs: Sequence[Any]) -> list[float]:
    times = []
    for each in inputs:
        start = time.perf_counter()
        work(each)
        times.append(1000 * (time.perf_counter() - start))
    return times


def _first_words(model: Model, text: str) -> object:
    return Explainer(model.ensemble, model.predict(text), all_folds=False).sketch()


def _start_up(source: str | None) -> None:
    seconds, megabytes = seconds_and_megabytes(command(source, "predict", "Hola"))
    print(f"humor predict, start to finish: {seconds:.1f} s, {megabytes:,.0f} MB at most")
    start = time.perf_counter()
    with serving(command(source, "serve", "--host", "127.0.0.1")) as (_, server):
        seconds = time.perf_counter() - start
        time.sleep(5)  # while it imports bertviz
        print(f"humor serve listens in {seconds:.1f} s, at {server.memory_info().rss / MEGABYTE:,.0f} MB")


def run(texts: list[str], source: str | None, singles: int) -> None:
    _start_up(source)
    import transformers

    transformers.logging.set_verbosity_error()  # the peer's head is untrained, which costs no time
    transformers.logging.disable_progress_bar()
    peer, model = transformers.pipeline("text-classification", PEER, device="cpu"), humor.load(source)
    twenty = [text for text in texts if len(text.split()) == 20][: max(1, singles // 20)]
    cases: dict[str, tuple[Callable[[Any], object], Callable[[Any], object], Sequence[Any], int]] = {
        "one tweet": (peer, model.predict, texts[:singles], 1),
        "a file, per tweet": (lambda rows: peer(rows, batch_size=32), model.predict, [texts], len(texts)),
        "explaining 20 words, against one call": (peer, model.explain, twenty, 1),
        "its first tinted words, likewise": (peer, partial(_first_words, model), twenty, 1),
        "the map of the heads, likewise": (peer, model.heads, twenty, 1),
    }
    peer(texts[:3])
    model.explain(texts[0])
    model.heads(texts[0])
    rows = []
    for name, (theirs, ours, inputs, tweets) in cases.items():
        times: tuple[list[float], list[float]] = ([], [])
        for _ in range(ROUNDS):  # in turns, so that a slow spell of the machine falls on both
            times[0].extend(_milliseconds(theirs, inputs))
            times[1].extend(_milliseconds(ours, inputs))
        if inputs:
            a, b = (median(each) / tweets for each in times)
            rows.append(
                [
                    name,
                    f"{a:.1f}",
                    f"{b:.1f}",
                    f"{a / b:.1f} × faster" if a > b else f"{b / a:.1f} peer calls",
                ]
            )
    print(Grid(["median", "peer, ms", "ensemble, ms", "ratio"], rows).markdown())
