"""Read and score a file, with notices and progress on standard error."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import humor
from humor.console import notify

if TYPE_CHECKING:
    from humor.files.scored import Scored
    from humor.files.table import Table

ROWS_A_WORKER = 2000  # fewer would not repay its start
# The option that answers a note, by words of the note.
_REMEDIES = {
    "name its encoding": "--encoding NAME",
    "has no header": "--header",
    "Split at empty lines": "--split blocks",
    "can be left out": "--skip-retweets",
}


def read_with_notices(
    file: Path, column: str | None, skip_retweets: bool, **options: Any
) -> tuple["Table", list[str]]:
    """The table and its texts."""
    from humor.files.columns import text_column
    from humor.files.reading import read_table, sort_out_retweets

    table = sort_out_retweets(read_table(file, column, **options), column, skip_retweets)
    for note in table.notes:
        notify(note + "".join(f" See {option}." for words, option in _REMEDIES.items() if words in note))
    notify(f"Reading the column {text_column(table, column)!r}. --column chooses another.")
    return table, table.texts(column)


def label_hint(table: "Table") -> str:
    from humor.evaluation.labels import possible_label_columns

    possible = possible_label_columns(table)
    if possible:
        return f"If {possible[0]!r} says which rows are jokes, add --label-column {possible[0]!r}."
    return "To use another column for is_humor, add --label-column NAME."


def score_with_progress(
    source: str | None,
    device: str | None,
    texts: list[str],
    joke_share: str | None,
    threshold: str | None,
    workers: int | None = None,
) -> "Scored":
    from tqdm import tqdm

    from humor.adapt.share import AUTO
    from humor.files.scoring import Scoring
    from humor.members.encoder.threads import MOST_THREADS, cores

    model = humor.load(
        source, device=device, joke_share=None if joke_share == AUTO else joke_share, threshold=threshold
    )
    scoring = Scoring(model, texts)
    if workers is None:
        worthwhile = min(cores(), len(texts) // ROWS_A_WORKER)
        workers = worthwhile if model.ensemble.is_light and worthwhile > MOST_THREADS else 1
    with tqdm(total=len(texts), unit=" tweets", disable=None, leave=False, miniters=1) as bar:
        for rows in scoring.steps_in_processes(workers) if workers > 1 else scoring.steps():
            bar.update(rows)
    scored = scoring.result().assuming(model, joke_share, threshold)
    for remark in scored.remarks():
        notify(remark)
    if joke_share:
        notify(f"A joke is a probability of {scored.predicted.threshold:g} or more.")
    return scored
