"""`humor evaluate`"""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import humor
from humor.cli.options import (
    Column,
    Device,
    Encoding,
    FileJokeShare,
    Header,
    Json,
    LabelColumn,
    SkipRetweets,
    Source,
    Threshold,
)
from humor.cli.tables import label_hint, read_with_notices, score_with_progress

LENGTH = "length"


def evaluate(
    gold_file: Annotated[Path, Argument(help="A file with the HAHA label columns.")],
    as_json: Json = False,
    column: Column = None,
    model: Source = None,
    device: Device = None,
    label_column: LabelColumn = None,
    by: Annotated[
        list[str] | None, Option(help="Also score each slice of this column, and by length. Repeatable.")
    ] = None,
    joke_share: FileJokeShare = None,
    threshold: Threshold = None,
    encoding: Encoding = None,
    header: Header = None,
    skip_retweets: SkipRetweets = False,
) -> None:
    """Print every metric that the file has labels for."""
    from humor.cli.plain_text import describe_metrics, describe_slices
    from humor.evaluation.metrics import intervals
    from humor.files.columns import column_cells
    from humor.files.scored import gold_labels

    table, texts = read_with_notices(gold_file, column, skip_retweets, encoding=encoding, header=header)
    labels = gold_labels(table, label_column)
    if labels is None:
        raise humor.HumorError(
            f"{gold_file} has no labels. They go in is_humor, funniness_average or humor_rating, "
            f"humor_mechanism and humor_target. {label_hint(table)}"
        )
    sliced = [name for name in by or () if name != LENGTH or table.find([LENGTH])]
    for name in sliced:
        column_cells(table, name, "--by")  # a wrong name is refused before the work
    scored = score_with_progress(model, device, texts, joke_share, threshold)
    metrics, ranges = scored.measure(labels), intervals(scored.predicted, scored.gold(labels))
    if not metrics:
        raise humor.HumorError(f"No row of {gold_file} has both a text and a label that this model answers.")
    slices = {name: scored.slices(table, name, labels) for name in sliced}
    by_length = scored.slices(table, None, labels) if by else {}
    if as_json:
        extras: dict[str, Any] = {"slices": slices, "by_length": by_length} if by else {}
        extras |= {"joke_share": scored.estimate.to_dict()} if scored.estimate else {}
        print(json.dumps({"rows": len(scored.positions), **metrics, "intervals": ranges, **extras}))
        return
    print(describe_metrics(len(scored.positions), metrics, ranges))
    for name, each in [*slices.items(), ("length, in words", by_length)] if by else ():
        print(f"\n{describe_slices(name, each)}")
