"""`humor score`"""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from humor.cli.options import Column, Source
from humor.cli.tables import read_with_notice, score_with_progress
from humor.console import notify


class Format(StrEnum):
    TABLE = "table"
    HAHA2019 = "haha2019"
    HAHA2021 = "haha2021"


def score(
    file: Annotated[
        Path, Argument(help="CSV, TSV, xlsx, JSON Lines, a tweet a line, or an X archive's tweets.js.")
    ],
    output: Annotated[
        Path | None,
        Option("--output", "-o", help=".csv, .tsv, .xlsx or .jsonl. Default: CSV on standard output."),
    ] = None,
    column: Column = None,
    layout: Annotated[Format, Option("--format", help="Every column, or a HAHA submission.")] = Format.TABLE,
    raw: Annotated[
        bool, Option("--raw", help="In a CSV or TSV file: no formula guard and no byte order mark.")
    ] = False,
    funniest_first: Annotated[bool, Option("--funniest-first", help="Sort by expected funniness.")] = False,
    model: Source = None,
) -> None:
    """Score every row of a file."""
    from humor.files import scoring
    from humor.files.writing import check_destination, write_csv, write_table

    if output:
        check_destination(output, file)
    table = read_with_notice(file, column)
    texts = table.texts(column)
    if layout != Format.TABLE:
        scoring.id_column(table)
    elif (names := scoring.result_columns(table)) != [*scoring.COLUMNS]:
        notify(f"The file already has result columns. They are kept; the new ones are {names[0]} and so on.")
    scored = score_with_progress(model, texts)
    result = scoring.lay_out(table, scored, layout, output.suffix if output else "", funniest_first)
    if output:
        write_table(result, output, raw=raw or layout != Format.TABLE)
    else:
        write_csv(result, sys.stdout, guarded=False)
