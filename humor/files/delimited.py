"""CSV and TSV, and the guard that keeps a spreadsheet from running a tweet as a formula."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from humor.errors import HumorError, Message
from humor.files.headers import HEADER_SEARCH, collect_without_header, find_header, is_data
from humor.files.options import ReadOptions
from humor.files.table import Limits, Row, Table, collect, width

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


class Header(NamedTuple):
    """A file's header under one separator. The greatest is under the right one."""

    likeness: float
    regularity: float  # the share of the first rows that are its equals in length, if it is split at all
    cells: int
    row: int
    names: Row


def _first_rows(text: str, separator: str) -> list[Row]:
    return [*islice(_reader(text[:_SAMPLE], separator), 2 * HEADER_SEARCH)] or [[]]


def locate_header(text: str, separator: str, column: str | None) -> Header:
    rows = _first_rows(text, separator)
    index, likeness = find_header(rows, column)
    cells = len(rows[index])
    regular = sum(len(row) == cells > 1 for row in rows[index:])
    return Header(likeness, regular / max(1, sum(map(bool, rows))), cells, index, rows[index])


def _rows(reader: Any, header: Row, separator: str) -> Iterator[Row]:
    for row in reader:
        if len(row) > len(header) and width(row) > width(header):
            raise HumorError(
                Message(
                    "Line {line} has {cells} cells, where the table has {header}. "
                    "Put a tweet that contains {separator!r} in double quotes.",
                    line=reader.line_num,
                    cells=width(row),
                    header=width(header),
                    separator=separator,
                )
            )
        yield [*map(unguard, row)]


def _separator_of_rows(text: str, separators: str) -> str:
    """With no header to go by: the rarest in prose of those that nearly every row has between two cells."""
    for separator in reversed(separators):
        rows = [row for row in _first_rows(text, separator) if row]
        split = [row for row in rows if len(row) > 1]
        # In a sentence, a word comes before the comma and a space after it.
        in_sentences = all(row[0][-1:].isalpha() and row[-1].startswith(" ") for row in split)
        if len(split) >= 0.8 * len(rows) and not in_sentences:
            return separator
    return _ONE_COLUMN


def _lacks_header(text: str, separator: str, column: str | None) -> bool:
    header = locate_header(text, separator, column)
    return header.likeness <= 1 and is_data(header.names, _first_rows(text, separator)[header.row + 1 :])


def read_delimited(text: str, options: ReadOptions, limits: Limits, separators: str = ",;\t") -> Table:
    if declared := _SEPARATOR_LINE.match(text):
        # Blank lines stand in for it, so that line numbers in messages stay true.
        text, separators = "\n" * declared[0].count("\n") + text[declared.end() :], declared[1]
    headers = {separator: locate_header(text, separator, options.column) for separator in separators}
    separator = max(headers, key=lambda each: headers[each][:3])
    index, header = headers[separator].row, headers[separator].names
    of_rows, headless = _separator_of_rows(text, separators), options.header is False
    if options.header is None:
        headless = _lacks_header(text, separator if headers[separator].likeness else of_rows, options.column)
    if headless:
        separator, header = of_rows, locate_header(text, of_rows, None).names
    elif (
        len(header) == 1
    ):  # a comma is then just a comma: spreadsheets that separate by semicolons leave it bare
        separator = _ONE_COLUMN
    spaced = len(header) > 1 and not header[0].startswith(" ") and all(n.startswith(" ") for n in header[1:])

    def parse(quoting: int) -> Table:
        reader = _reader(text, separator, strict=True, quoting=quoting, skipinitialspace=spaced)
        try:
            if headless:
                table = collect_without_header(_rows(reader, header, separator), limits)
            else:
                names: Row = next(islice(reader, index, None), [])
                table = collect([*map(unguard, names)], _rows(reader, names, separator), limits)
        except csv.Error as error:
            raise _QuoteError(
                Message(
                    "A double quote at or before line {line} is never closed, or has text "
                    "after it. Put that cell in double quotes, and double the quotes inside it.",
                    line=reader.line_num,
                )
            ) from error
        return replace(table, separator=";" if separator == ";" else ",")

    # Much TSV has no quoting at all, and then a quote in a tweet must not swallow the next lines.
    lines = (
        islice(io.StringIO(text, newline=None), 0 if headless else index + 1, None)
        if separator == "\t"
        else ()
    )
    tabs = [line.count("\t") for line in lines if line.strip()]
    if {*tabs} != {len(header) - 1}:
        return parse(csv.QUOTE_MINIMAL)
    with suppress(_QuoteError):
        if len((quoted := parse(csv.QUOTE_MINIMAL)).rows) == len(tabs):
            return quoted
    return parse(csv.QUOTE_NONE)


class _QuoteError(HumorError):
    pass
