"""`python -m train.data.drafts DRAFTS`: filter drafts into the exam and the contrast data."""

import json
import re
import zlib
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate, compress
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from typer import Argument, Option

from humor.console import make_app, notify, run_app
from train.data import contrast, everyday, model_made
from train.data.contrast import Change, joined
from train.data.duplicates import nearest, repeats, shares_a_passage
from train.data.haha import load_haha

KEPT_OUT = model_made.FOLDER / "kept-out.json"
LONGEST = 260
# TF-IDF cosines from which a text counts as a copy.
OF_CORPUS, OF_EXAM, OF_KEPT_OUT, OF_EARLIER_DRAFT = 0.55, 0.5, 0.4, 0.8
_PIECE = re.compile(r"\w+\s*|.\s*", re.DOTALL)

app = make_app("Turn drafts into the everyday exam and the contrast data.")


def _records(folder: Path, *widths: int) -> list[list[str]]:
    lines = [line for path in sorted(folder.glob("*.txt")) for line in path.read_text("utf-8").splitlines()]
    records = [line.replace("\\n", "\n").split("|") for line in lines]
    return [record for record in records if len(record) in widths and record[-1].strip()]


def changes_between(original: str, edited: str) -> list[Change]:
    before, after = _PIECE.findall(original), _PIECE.findall(edited)
    offsets = [0, *accumulate(map(len, before))]
    return [
        (offsets[start], offsets[end], "".join(after[new_start:new_end]))
        for action, start, end, new_start, new_end in SequenceMatcher(
            None, before, after, False
        ).get_opcodes()
        if action != "equal"
    ]


def _copies(texts: list[str], corpus: list[str]) -> np.ndarray:
    return (nearest(texts, corpus) >= OF_CORPUS) | shares_a_passage(texts, corpus)


def _near_held_out(texts: list[str], exam: list[str]) -> np.ndarray:
    kept_out = json.loads(KEPT_OUT.read_bytes())
    return (nearest(texts, exam) >= OF_EXAM) | (nearest(texts, kept_out) >= OF_KEPT_OUT)


def _unfit(texts: list[str], corpus: list[str], exam: list[str]) -> np.ndarray:
    too_long = np.array([len(text) > LONGEST for text in texts])
    return too_long | _copies(texts, corpus) | _near_held_out(texts, exam) | repeats(texts, OF_EARLIER_DRAFT)


def _store(path: Path, rows: Sequence[dict[str, Any]], unfit: np.ndarray) -> None:
    kept = list(compress(rows, ~unfit))
    lines = [json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in kept]
    path.write_text("".join(lines), encoding="utf-8", newline="\n")
    notify(f"{path.name}: kept {len(kept):,} of {len(rows):,}.")


def store_exam(drafts: Path, corpus: list[str]) -> None:
    """A pair is kept or dropped whole, and stays in one half."""
    records = _records(drafts, 3, 4)
    firsts, lasts = [record[2] for record in records], [record[-1] for record in records]
    unfit = _copies(firsts, corpus) | _copies(lasts, corpus) | repeats(firsts, OF_EARLIER_DRAFT)
    rows = []
    for number, (kind, style, text, *twin) in enumerate(compress(records, ~unfit), 1):
        half = everyday.HALVES[zlib.crc32(text.encode()) % 2]
        pair = number if twin else ""
        rows.append([text, int(bool(twin)), kind, pair, style, half])
        if twin:
            rows.append([twin[0], 0, everyday.TWIN, pair, style, half])
    table = pd.DataFrame(rows, columns=["text", "is_humor", "kind", "pair", "style", "half"])
    table.to_csv(everyday.EXAM, index=False, lineterminator="\n")
    notify(f"{everyday.EXAM.name}: {len(table):,} texts; {unfit.sum()} records were dropped.")


def store_pairs(drafts: Path, corpus: list[str], exam: list[str]) -> None:
    rows = [
        {"kind": kind, "setup": setup, "punchline": punchline, "flat": flat}
        for kind, _, setup, punchline, flat in _records(drafts, 5)
    ]
    jokes, twins = ([joined(row["setup"], row[end]) for row in rows] for end in ("punchline", "flat"))
    _store(contrast.PAIRS, rows, _unfit(jokes, corpus, exam) | _unfit(twins, corpus, exam))


def store_plain(drafts: Path, path: Path, corpus: list[str], exam: list[str]) -> None:
    rows = [{"kind": kind, "text": text} for kind, text in _records(drafts, 2)]
    _store(path, rows, _unfit([row["text"] for row in rows], corpus, exam))


def store_edits(drafts: Path, originals: list[str], corpus: list[str], exam: list[str]) -> None:
    """A draft's ID is its row's number in the training file."""
    edited = dict(sorted((int(number), text) for number, text in _records(drafts, 2)))
    changes = [changes_between(originals[number - 1], text) for number, text in edited.items()]
    rows = [{"id": f"tweet{n}", "changes": each} for n, each in zip(edited, changes, strict=True)]
    stored = [" ".join(text for _, _, text in each) for each in changes]
    unchanged = np.array([not each for each in changes])
    _store(
        contrast.EDITS,
        rows,
        unchanged | shares_a_passage(stored, corpus) | _near_held_out([*edited.values()], exam),
    )


@app.command()
def main(
    drafts: Annotated[Path, Argument(help="Holds any of exam/, pairs/, plain/, subtle/, casual/, edits/.")],
    data: Annotated[Path, Option(help="The corpus folder.")] = Path("data"),
) -> None:
    """Each folder of drafts replaces the file that is made from it."""
    haha = load_haha(data)
    corpus = haha.train.texts + haha.test.texts
    if (drafts / "exam").is_dir():
        assert haha.train.model_data
        store_exam(drafts / "exam", corpus + haha.train.model_data.tweets)
    exam = everyday.read_exam()["text"].tolist()
    if (drafts / "pairs").is_dir():
        store_pairs(drafts / "pairs", corpus, exam)
    for path in (contrast.PLAIN, contrast.SUBTLE, contrast.CASUAL):
        if (drafts / path.stem).is_dir():
            store_plain(drafts / path.stem, path, corpus, exam)
    if (drafts / "edits").is_dir():
        store_edits(drafts / "edits", haha.train.texts, corpus, exam)


if __name__ == "__main__":
    run_app(app, "python -m train.data.drafts")
