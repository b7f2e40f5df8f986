"""`humor adapt`"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import humor
from humor.cli.options import Column, Device, Encoding, Header, Json, LabelColumn, SkipRetweets, Source
from humor.cli.tables import label_hint, read_with_notices
from humor.console import notify


def _can_be_scored(text: str) -> bool:
    from humor.text import check

    try:
        check(text)
    except humor.HumorError:
        return False
    return True


def adapt(
    labelled: Annotated[
        Path, Argument(help="A file with text and is_humor, and perhaps ratings: 50 rows or more.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="A new folder for the adapted bundle.")],
    as_json: Json = False,
    column: Column = None,
    label_column: LabelColumn = None,
    model: Source = None,
    device: Device = None,
    encoding: Encoding = None,
    header: Header = None,
    skip_retweets: SkipRetweets = False,
) -> None:
    """Make a new bundle that follows your own labels."""
    from humor.adapt.report import report
    from humor.bundle.writing import check_free
    from humor.evaluation.labels import read_labels

    check_free(output)
    table, texts = read_with_notices(labelled, column, skip_retweets, encoding=encoding, header=header)
    labels = read_labels(table, label_column)
    if not labels.known("joke").any():
        raise humor.HumorError(f"{labelled} has no labels in is_humor. {label_hint(table)}")
    rows = [row for row, known in enumerate(labels.known("joke")) if known and _can_be_scored(texts[row])]
    if len(rows) < len(texts):
        notify(
            f"Rows left out, for lack of a label or of a text that can be scored: {len(texts) - len(rows):,}."
        )
    adapted = humor.load(model, device=device).adapt(
        [texts[row] for row in rows], labels.joke[rows], labels.rating[rows]
    )
    adapted.save(output)
    scores = adapted.manifest.scores.adaptation
    assert scores
    print(json.dumps(scores.model_dump() | {"helps": scores.helps}) if as_json else report(scores))
    notify(f"The adapted bundle is in {output}. Use it with --model.")
