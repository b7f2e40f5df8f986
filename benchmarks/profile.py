"""Where scoring spends its time, and how near the encoder comes to the processor's 8-bit peak."""

import json
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import onnxruntime

import humor
from humor.evaluation.scoreboard import Grid
from humor.members.encoder import onnx_writer
from humor.members.encoder.threads import threads
from humor.members.features import TextBatch
from humor.model import Model

ROUNDS = 3
PEAK_SIZE = 2048


def _seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def _parts(model: Model, batches: list[list[str]]) -> dict[str, float]:
    """The seconds that each part takes when it runs alone."""
    ensemble = model.ensemble

    def prepare() -> list[TextBatch]:
        read = [[text[: ensemble.reads_to(text)] for text in texts] for texts in batches]
        return [TextBatch([*map(ensemble.prepare, texts)], ensemble.features) for texts in read]

    def features() -> None:
        for batch in prepared:
            for each in ensemble.features.values():
                each.transform(batch.texts)

    def member(name: str) -> None:
        for batch in prepared:
            ensemble.members[name].raw(batch)

    prepared = prepare()
    parts = {"preparing the text": _seconds(prepare), "TF-IDF": _seconds(features)}
    return parts | {name: _seconds(partial(member, name)) for name in ensemble.members}


def _peak() -> float:
    """Operations a second in one large product of bytes, on the same runtime and threads."""
    shape, options = (PEAK_SIZE, PEAK_SIZE), onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads()
    graph = onnx_writer.model(
        [onnx_writer.node("MatMulInteger", ["x", "w"], ["y"], "", {})],
        [onnx_writer.constant("w", np.ones(shape, np.int8))],
        [onnx_writer.value("x", "uint8")],
        [onnx_writer.value("y", "int32")],
    )
    session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    return 2 * PEAK_SIZE**3 / _seconds(lambda: session.run(None, {"x": np.ones(shape, np.uint8)}))


def run(texts: list[str], source: str | None) -> None:
    model = humor.load(source)
    one, file = _parts(model, [[text] for text in texts[:100]]), _parts(model, [texts])
    rows = [[name, *(f"{parts[name] / sum(parts.values()):.0%}" for parts in (one, file))] for name in one]
    print(Grid(["share of the parts' time", "one tweet", "a file"], rows).markdown())

    name, encoder = next(iter(model.ensemble.encoders.items()))
    config = json.loads((encoder.folder / "fold-0" / "config.json").read_bytes())
    width = config["hidden_size"]
    weights = config["num_hidden_layers"] * (4 * width + 2 * config["intermediate_size"]) * width
    tokens = sum(len(encoder.encode(model.ensemble.prepare(text)).ids) for text in texts)
    speed, peak = 2 * weights * tokens * encoder.entry.folds / file[name], _peak()
    print(
        f"On a file {name} does {speed / 1e9:,.0f} billion operations a second in its weights: "
        f"{speed / peak:.0%} of the {peak / 1e9:,.0f} that one large 8-bit product reaches."
    )
