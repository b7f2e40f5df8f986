"""`humor evaluate`"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument

import humor
from humor.cli.options import Column, Json, Source
from humor.cli.tables import read_with_notice, score_with_progress


def evaluate(
    gold_file: Annotated[Path, Argument(help="A file with the HAHA label columns.")],
    as_json: Json = False,
    column: Column = None,
    model: Source = None,
) -> None:
    """Print every metric that the file has labels for."""
    from humor.evaluation.metrics import TITLES, intervals
    from humor.files.scoring import gold_labels

    table = read_with_notice(gold_file, column)
    texts, labels = table.texts(column), gold_labels(table)
    if labels is None:
        raise humor.HumorError(
            f"{gold_file} has no labels. They go in is_humor, funniness_average or humor_rating, "
            "humor_mechanism and humor_target."
        )
    scored = score_with_progress(model, texts)
    metrics, ranges = scored.measure(labels), intervals(scored.predicted, scored.gold(labels))
    if not metrics:
        raise humor.HumorError(f"No row of {gold_file} has both a text and a label that this model answers.")
    if as_json:
        print(json.dumps({"rows": len(scored.positions), **metrics, "intervals": ranges}))
        return
    print(f"{f'{len(scored.positions):,} rows':<28}{'':<8}95% interval")
    for name, value in metrics.items():
        print(f"{TITLES[name]:<28}{value:<8.4f}{ranges[name][0]:.3f} – {ranges[name][1]:.3f}")
