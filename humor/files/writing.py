"""Write a table as CSV, TSV, xlsx or JSON Lines."""

import csv
import json
import os
from itertools import chain
from pathlib import Path
from typing import TextIO
from uuid import uuid4

from humor.errors import HumorError
from humor.files.delimited import guard
from humor.files.table import Table, cell_text
from humor.files.workbook import write_workbook

SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson")


def check_destination(path: Path, source: Path | None = None) -> None:
    """Refuse before the work, and not after it."""
    if path.suffix.lower() not in SUFFIXES:
        raise HumorError(f"Cannot write {path.name}. End its name with one of: {', '.join(SUFFIXES)}.")
    if source and path.exists() and source.exists() and path.samefile(source):
        raise HumorError(f"{path} is the input file. Give the output another name.")
    if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise HumorError(f"Cannot write {path}: it must be a file in a folder that exists and is writable.")


def write_csv(table: Table, stream: TextIO, guarded: bool, separator: str = ",") -> None:
    writer = csv.writer(stream, delimiter=separator)
    for row in chain([table.columns], table.rows):
        cells = map(cell_text, row)
        writer.writerow(map(guard, cells) if guarded else cells)


def _write_json_lines(table: Table, stream: TextIO) -> None:
    keys: list[str] = []
    for name in table.columns:  # an object cannot hold one key twice
        while name in keys:
            name += "_"
        keys.append(name)
    for row in table.rows:
        stream.write(json.dumps(dict(zip(keys, row, strict=True)), ensure_ascii=False, default=str) + "\n")


def write_table(table: Table, path: Path, raw: bool = False) -> None:
    """The file appears whole or not at all.

    Unless `raw`, CSV and TSV are made for a spreadsheet: formulas guarded, and a byte order mark,
    without which Excel garbles accents.
    """
    suffix = path.suffix.lower()
    partial = path.with_name(f".{uuid4().hex}.partial")
    try:
        if suffix == ".xlsx":
            write_workbook(table, partial)
        else:
            delimited = suffix in (".csv", ".tsv")
            encoding = "utf-8-sig" if delimited and not raw else "utf-8"
            with partial.open("w", encoding=encoding, errors="backslashreplace", newline="") as stream:
                if delimited:
                    write_csv(table, stream, not raw, "\t" if suffix == ".tsv" else ",")
                else:
                    _write_json_lines(table, stream)
        partial.replace(path)
    except OSError as error:
        raise HumorError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        partial.unlink(missing_ok=True)
