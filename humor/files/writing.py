"""Write a table as CSV, TSV, xlsx or JSON Lines."""

import csv
import json
import os
import shutil
from itertools import chain
from pathlib import Path
from typing import Any, TextIO
from uuid import uuid4

from humor.errors import HumorError
from humor.files.delimited import guard
from humor.files.table import Formatted, Table, cell_text
from humor.files.workbook import write_workbook

SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson")


def check_destination(path: Path, source: Path | None = None) -> None:
    """Refuse before the work, and not after it."""
    if path.suffix.lower() not in SUFFIXES:
        raise HumorError(f"Cannot write {path.name}. End its name with one of: {', '.join(SUFFIXES)}.")
    if source and path.exists() and source.exists() and path.samefile(source):
        raise HumorError(f"{path} is the input file. Give the output another name.")
    folder = Path(os.path.realpath(path)).parent
    if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise HumorError(f"Cannot write {path}: it must be a file in a folder that exists and is writable.")


def write_csv(table: Table, stream: TextIO, guarded: bool, separator: str = ",") -> None:
    """`guarded` is for a spreadsheet. One that separates by semicolons takes a decimal comma."""

    def for_spreadsheet(cell: Any) -> str:
        if separator == ";" and isinstance(cell, float):
            return f"{cell:f}".replace(".", ",")
        return guard(cell_text(cell))

    writer = csv.writer(stream, delimiter=separator)
    for row in chain([table.columns], table.rows):
        writer.writerow(map(for_spreadsheet if guarded else cell_text, row))


def count_guarded(table: Table) -> int:
    """How many cells get an apostrophe in a CSV or TSV file that is not raw."""
    cells = (cell for row in chain([table.columns], table.rows) for cell in row if isinstance(cell, str))
    return sum(guard(cell) != cell for cell in cells)


def _for_json(cell: Any) -> Any:
    is_number = isinstance(cell, Formatted) and isinstance(cell.value, int | float)
    return cell.value if is_number else str(cell)


def _write_json_lines(table: Table, stream: TextIO) -> None:
    keys: list[str] = []
    for name in table.columns:  # an object cannot hold one key twice
        while name in keys:
            name += "_"
        keys.append(name)
    for row in table.rows:
        stream.write(
            json.dumps(dict(zip(keys, row, strict=True)), ensure_ascii=False, default=_for_json) + "\n"
        )


def write_table(table: Table, path: Path, raw: bool = False) -> None:
    """The file appears whole or not at all. It keeps an older one's permissions, and a link is followed.

    Unless `raw`, CSV and TSV are made for a spreadsheet: formulas guarded, and a byte order mark,
    without which Excel garbles accents.
    """
    suffix = path.suffix.lower()
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{uuid4().hex}.partial")
    try:
        partial.touch(0o600 if target.exists() else 0o666)
        if suffix == ".xlsx":
            write_workbook(table, partial)
        else:
            delimited = suffix in (".csv", ".tsv")
            encoding = "utf-8-sig" if delimited and not raw else "utf-8"
            with partial.open("w", encoding=encoding, errors="backslashreplace", newline="") as stream:
                if delimited:
                    write_csv(table, stream, not raw, "\t" if suffix == ".tsv" else table.separator)
                else:
                    _write_json_lines(table, stream)
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        raise HumorError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        partial.unlink(missing_ok=True)
