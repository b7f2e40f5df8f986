"""Contrast data: model-written texts that have a joke's form and subject, with and without its humor."""

import json
from collections.abc import Callable, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from humor.bundle.checksums import checksum
from humor.tasks import Task
from train.data.examples import Examples
from train.data.model_made import FOLDER
from train.data.soft_labels import joke_only
from train.recipes.schema import ContrastSpec
from train.seeding import generator

EDITS, PAIRS, PLAIN = FOLDER / "edits.jsonl", FOLDER / "pairs.jsonl", FOLDER / "plain.jsonl"
SUBTLE = FOLDER / "subtle.jsonl"

Change = tuple[int, int, str]  # where it starts and ends in the corpus's text, and what stands there instead


def joined(setup: str, ending: str) -> str:
    if not setup or ending.startswith("\n"):
        return setup + ending
    return f"{setup} {ending}"


def with_changes(text: str, changes: Sequence[Change]) -> str:
    for start, end, replacement in reversed(changes):
        text = text[:start] + replacement + text[end:]
    return text


def checksums(spec: ContrastSpec | None = None) -> dict[str, str]:
    """Of every file, or of those that `spec` learns from."""
    paths = [EDITS, PAIRS, PLAIN]
    if spec is None or spec.subtle_weight:
        paths.append(SUBTLE)
    return {path.name: checksum(path) for path in paths}


def _records(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def read_edits(ids: list[str], texts: list[str]) -> list[str | None]:
    """For each corpus row, its text with the humor edited out, if there is such an edit."""
    changes = {record["id"]: record["changes"] for record in _records(EDITS)}
    return [
        with_changes(text, changes[row_id]) if row_id in changes else None
        for row_id, text in zip(ids, texts, strict=True)
    ]


def in_share(count: int, share: float, seed: int, purpose: str) -> NDArray[np.bool_]:
    """A random share of so many rows. A smaller share is part of every larger one."""
    return generator(seed, "contrast", purpose).random(count) < share


def subtle_examples(
    spec: ContrastSpec, tasks: Sequence[Task], prepare: Callable[[str], str], share: float, seed: int
) -> Examples:
    records = _records(SUBTLE)
    chosen = compress(records, in_share(len(records), share, seed, "subtle"))
    return joke_only([prepare(record["text"]) for record in chosen], False, spec.subtle_weight, tasks)


def written_texts() -> dict[str, bool]:
    """The written jokes, every other twin and the plain texts, each with whether it is a joke."""
    pairs = _records(PAIRS)
    jokes = {joined(pair["setup"], pair["punchline"]): True for pair in pairs}
    twins = {joined(pair["setup"], pair["flat"]): False for pair in pairs[::2]}
    return jokes | twins | {record["text"]: False for record in _records(PLAIN)}


def written_examples(
    spec: ContrastSpec, tasks: Sequence[Task], prepare: Callable[[str], str], share: float, seed: int
) -> Examples:
    """That share of the written jokes with their twins and set-ups, and of the plain texts."""
    pairs, plain = _records(PAIRS), _records(PLAIN)
    pairs = list(compress(pairs, in_share(len(pairs), share, seed, "pairs")))
    plain = list(compress(plain, in_share(len(plain), share, seed, "plain")))

    jokes = [prepare(joined(pair["setup"], pair["punchline"])) for pair in pairs]
    twins = [prepare(joined(pair["setup"], pair["flat"])) for pair in pairs]
    examples = joke_only(jokes, True, spec.joke_weight, tasks)
    examples = examples.with_twins(joke_only(twins, False, spec.twin_weight, tasks), np.arange(len(pairs)))

    has_setup = np.array([bool(pair["setup"]) for pair in pairs], bool)
    shown = np.flatnonzero(has_setup & in_share(len(pairs), spec.setups, seed, "set-ups"))
    setups = [prepare(pairs[row]["setup"]) for row in shown]
    examples = examples.with_twins(joke_only(setups, False, spec.setup_weight, tasks), shown)

    weights = np.array([spec.kind_weights.get(record["kind"], spec.plain_weight) for record in plain])
    return examples + joke_only([prepare(record["text"]) for record in plain], False, weights, tasks)
