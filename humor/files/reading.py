"""The one reader behind the commands, the page and training."""

from dataclasses import replace
from pathlib import Path

from humor.errors import HumorError, Message
from humor.files.delimited import locate_header, read_delimited
from humor.files.encoding import decode
from humor.files.options import ReadOptions, Split
from humor.files.plain_text import lines, read_plain_text
from humor.files.records import RETWEET_COLUMN, from_records, json_records, starts_as_retweet
from humor.files.table import Limits, Table, cell_text, width
from humor.files.workbook import read_workbook
from humor.files.x_archive import read_archive

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".json", ".jsonl", ".ndjson", ".js", ".zip")
UNKNOWN_SUFFIX = Message(
    "Cannot read this kind of file. Save it as one of: {kinds}.", kinds=", ".join(SUFFIXES)
)


def _read_text(text: str, suffix: str, options: ReadOptions, limits: Limits) -> Table:
    if suffix in (".json", ".jsonl", ".ndjson"):
        return from_records(json_records(text, one_a_line=suffix != ".json"), limits)
    if suffix != ".txt":
        return read_delimited(text, options, limits)
    header = locate_header(text, "\t", options.column)
    if (
        not options.split
        and width(header.names) > 1
        and (header.likeness or all("\t" in line for line in lines(text)))
    ):
        return read_delimited(text, options, limits, separators="\t")
    return read_plain_text(text, limits, options.split)


def _read(path: Path, options: ReadOptions, limits: Limits) -> Table:
    suffix = path.suffix.lower()
    if path.is_dir() or suffix == ".zip":
        return read_archive(path, limits)
    if path.stat().st_size > limits.bytes:
        raise limits.too_large()
    if suffix not in SUFFIXES:
        raise HumorError(UNKNOWN_SUFFIX)
    if suffix == ".xlsx":
        return read_workbook(path, options, limits)
    if suffix == ".js":
        return read_archive(path, limits)
    text, notes = decode(path.read_bytes(), options.encoding)
    return _read_text(text, suffix, options, limits).noting(*notes)


def read_table(
    path: Path,
    column: str | None = None,
    limits: Limits | None = None,
    *,
    encoding: str | None = None,
    header: bool | None = None,
    split: Split | None = None,
) -> Table:
    """Read a file by its extension. `ReadOptions` says what the options mean."""
    try:
        return _read(path, ReadOptions(column, encoding, header, split), limits or Limits())
    except OSError as error:
        message = Message("Cannot read {path}: {reason}.", path=path, reason=error.strerror or error)
        raise HumorError(message) from error


def sort_out_retweets(table: Table, column: str | None, leave_out: bool) -> Table:
    """A retweet is a row that is marked as one, or whose text starts as one. A note counts them."""
    marks = table.find([RETWEET_COLUMN])
    own = [
        row
        for row, text in zip(table.rows, table.texts(column), strict=True)
        if not starts_as_retweet(text) and not (marks and cell_text(row[marks[0]]).lower() in ("1", "true"))
    ]
    count = len(table.rows) - len(own)
    if not count:
        return table
    if not leave_out:
        return table.noting(Message("Retweets among the rows: {count:,}. They can be left out.", count=count))
    if not own:
        raise HumorError("Every row is a retweet, so none is left to score.")
    return replace(table, rows=own).noting(Message("Retweets that were left out: {count:,}.", count=count))
