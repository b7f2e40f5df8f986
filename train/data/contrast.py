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
SUBTLE, CASUAL = FOLDER / "subtle.jsonl", FOLDER / "casual.jsonl"
JOKE_KINDS = {"pun", "deadpan", "irony", "riddle", "dialogue", "story", "slang"}

Change = tuple[int, int, str]  # where it starts and ends in the corpus's text, and what stands there instead


def joined(setup: str, ending: str) -> str:
    if not setup or ending.startswith("\n"):
        return setup + ending
    return f"{setup} {ending}"


def with_changes(text: str, changes: Sequence[Change]) -> str:
    for start, end, replacement in reversed(changes):
        text = text[:start] + replacement + text[end:]
    return text


def _extra_files(spec: ContrastSpec) -> dict[Path, float]:
    """The files of unpaired texts that `spec` learns from, with their weights."""
    weights = {SUBTLE: spec.subtle_weight, CASUAL: spec.casual_weight}
    return {path: weight for path, weight in weights.items() if weight}


def checksums(spec: ContrastSpec | None = None) -> dict[str, str]:
    """Of every file, or of those that `spec` learns from."""
    extras = [SUBTLE, CASUAL] if spec is None else _extra_files(spec)
    return {path.name: checksum(path) for path in (EDITS, PAIRS, PLAIN, *extras)}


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


def extra_examples(
    spec: ContrastSpec, tasks: Sequence[Task], prepare: Callable[[str], str], share: float, seed: int
) -> list[Examples]:
    """That share of the subtle and the casual texts."""
    found = []
    for path, weight in _extra_files(spec).items():
        records = _records(path)
        records = list(compress(records, in_share(len(records), share, seed, path.stem)))
        jokes = [prepare(record["text"]) for record in records if record["kind"] in JOKE_KINDS]
        plain = [record for record in records if record["kind"] not in JOKE_KINDS]
        found.append(joke_only(jokes, True, weight * spec.joke_weight, tasks))
        found.append(_plain_examples(plain, weight, spec, tasks, prepare))
    return found


def _plain_examples(
    records: list[dict[str, Any]],
    weight: float,
    spec: ContrastSpec,
    tasks: Sequence[Task],
    prepare: Callable[[str], str],
) -> Examples:
    weights = np.array([spec.kind_weights.get(record["kind"], spec.plain_weight) for record in records])
    return joke_only([prepare(record["text"]) for record in records], False, weight * weights, tasks)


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

    return examples + _plain_examples(plain, 1, spec, tasks, prepare)
