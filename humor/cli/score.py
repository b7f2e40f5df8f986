"""`humor score`"""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from humor.cli.options import Column, Device, Encoding, FileJokeShare, Header, SkipRetweets, Source, Threshold
from humor.cli.tables import read_with_notices, score_with_progress
from humor.console import notify
from humor.files.options import Split


class Format(StrEnum):
    TABLE = "table"
    HAHA2019 = "haha2019"
    HAHA2021 = "haha2021"


def score(
    file: Annotated[
        Path, Argument(help="CSV, TSV, xlsx, JSON, a tweet a line, or an X archive's zip or folder.")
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
    device: Device = None,
    joke_share: FileJokeShare = None,
    threshold: Threshold = None,
    encoding: Encoding = None,
    header: Header = None,
    skip_retweets: SkipRetweets = False,
    split: Annotated[
        Split | None, Option(help="In a txt: a tweet on each line, or between empty lines.")
    ] = None,
    workers: Annotated[
        int | None, Option(min=1, help="Processes. Default: one for each core, for a long file.")
    ] = None,
) -> None:
    """Score every row of a file."""
    from humor.files import layouts
    from humor.files.scored import COLUMNS
    from humor.files.writing import check_destination, count_guarded, write_csv, write_table

    if output:
        check_destination(output, file)
    table, texts = read_with_notices(
        file, column, skip_retweets, encoding=encoding, header=header, split=split
    )
    if layout != Format.TABLE:
        layouts.id_column(table)
    elif (names := layouts.result_columns(table)) != [*COLUMNS]:
        notify(f"The file already has result columns. They are kept; the new ones are {names[0]} and so on.")
    scored = score_with_progress(model, device, texts, joke_share, threshold, workers)
    result = layouts.lay_out(table, scored, layout, output.suffix if output else "", funniest_first)
    if not output:
        write_csv(result, sys.stdout, guarded=False)
        return
    raw = raw or layout != Format.TABLE
    write_table(result, output, raw)
    if not raw and output.suffix.lower() in (".csv", ".tsv") and (guarded := count_guarded(result)):
        notify(
            f"Cells that got a ' in front, so that a spreadsheet does not run them as formulas: {guarded:,}. "
            "--raw, or an .xlsx, keeps them exact."
        )
