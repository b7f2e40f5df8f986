"""Read and score a file, with notices and progress on standard error."""

from pathlib import Path
from typing import TYPE_CHECKING

import humor
from humor.console import notify

if TYPE_CHECKING:
    from humor.files.scoring import Scored
    from humor.files.table import Table


def read_with_notice(file: Path, column: str | None) -> "Table":
    from humor.files.reading import read_table

    table = read_table(file, column)
    if table.note:
        notify(table.note)
    return table


def score_with_progress(source: str | None, texts: list[str]) -> "Scored":
    from tqdm import tqdm

    from humor.files.scoring import score_texts

    model = humor.load(source)
    with tqdm(total=len(texts), unit=" tweets", disable=None, leave=False) as bar:
        scored = score_texts(model, texts, bar.update)
    if skipped := len(texts) - len(scored.positions):
        notify(f"{skipped:,} of {len(texts):,} rows were not scored: empty, only a link, or too long.")
    return scored
