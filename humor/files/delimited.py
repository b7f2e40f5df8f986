"""CSV and TSV, and the guard that keeps a spreadsheet from running a tweet as a formula."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from humor.errors import HumorError
from humor.files.table import HEADER_SEARCH, Limits, Row, Table, collect, find_header, width

_SEPARATOR_LINE = re.compile(r'\s*"?sep=([^\r\n])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
# An apostrophe that is already before such a start gets one more, so the guard can be undone.
_FORMULA = re.compile(r"'*[-=+@\t\r]")
_NUMBER = re.compile(r"-\d+([.,]\d+)?")
_ONE_COLUMN = "\ud800"  # a separator that no decoded text contains
_SAMPLE = 2**20


def guard(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _reader(text: str, separator: str, **options: Any) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, **options)


def locate_header(text: str, separator: str, column: str | None) -> tuple[bool, int, Row]:
    """Under this separator: whether the header names a text column, its row number, its cells."""
    rows = [*islice(_reader(text[:_SAMPLE], separator), 2 * HEADER_SEARCH)] or [[]]
    index, named = find_header(rows, column)
    return named, index, rows[index]


def _rows(reader: Any, header: Row, separator: str) -> Iterator[Row]:
    for row in reader:
        if len(row) > len(header) and width(row) > len(header):
            raise HumorError(
                f"Line {reader.line_num} has {width(row)} cells under a header of {len(header)}. "
                f"Put a tweet that contains {separator!r} in double quotes."
            )
        yield [*map(unguard, row)]


def read_delimited(text: str, column: str | None, limits: Limits, separators: str = ",;\t") -> Table:
    if declared := _SEPARATOR_LINE.match(text):
        # Blank lines stand in for it, so that line numbers in messages stay true.
        text, separators = "\n" * declared[0].count("\n") + text[declared.end() :], declared[1]
    headers = {separator: locate_header(text, separator, column) for separator in separators}
    separator = max(headers, key=lambda s: (headers[s][0], width(headers[s][2]), len(headers[s][2])))
    _, index, header = headers[separator]
    # In one column a comma is just a comma: spreadsheets that separate by semicolons leave it bare.
    separator = _ONE_COLUMN if len(header) == 1 else separator
    spaced = len(header) > 1 and not header[0].startswith(" ") and all(n.startswith(" ") for n in header[1:])

    def parse(quoting: int) -> Table:
        reader = _reader(text, separator, strict=True, quoting=quoting, skipinitialspace=spaced)
        try:
            names = next(islice(reader, index, None), [])
            return collect([*map(unguard, names)], _rows(reader, names, separator), limits)
        except csv.Error as error:
            raise _QuoteError(
                f"A double quote at or before line {reader.line_num} is never closed, or has text "
                "after it. Put that cell in double quotes, and double the quotes inside it."
            ) from error

    try:
        return parse(csv.QUOTE_MINIMAL)
    except _QuoteError:
        if separator != "\t":
            raise
        return parse(csv.QUOTE_NONE)  # much TSV is written with no quoting at all


class _QuoteError(HumorError):
    pass
