"""The one reader behind `humor score`, `humor evaluate`, the page and training."""

import html
import io
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from humor.errors import HumorError, Message
from humor.files.delimited import locate_header, read_delimited
from humor.files.table import Limits, Table, collect, width
from humor.files.workbook import read_workbook

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".jsonl", ".ndjson", ".js")
UNKNOWN_SUFFIX = Message(
    "Cannot read this kind of file. Save it as one of: {kinds}.", kinds=", ".join(SUFFIXES)
)
_ARCHIVE_START = re.compile(r"\s*window\.YTD\.[\w.]+\s*=")


def decode(data: bytes) -> str:
    # Emoji and mixed scripts look like noise to the library, and must not count against UTF-8.
    matches = from_bytes(data, cp_isolation=["utf_8", "cp1252", "utf_16"], threshold=100.0)
    match = min(matches, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if match is None:
        raise HumorError("The file is not text in UTF-8, UTF-16 or Windows-1252.")
    return str(match).removeprefix("\ufeff")


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Numbered lines that are not blank. Only CR and LF end one, unlike in `splitlines`."""
    numbered = enumerate(io.StringIO(text, newline=None), 1)
    return ((number, line.removesuffix("\n")) for number, line in numbered if line.strip())


def read_lines(text: str, limits: Limits) -> Table:
    return collect(["text"], ([line] for _, line in _lines(text)), limits)


def _from_records(records: Iterable[dict[str, Any]], limits: Limits) -> Table:
    kept: list[dict[str, Any]] = []
    names: dict[str, None] = {}
    for record in records:
        kept.append(record)
        names |= dict.fromkeys(record)
        if len(kept) > limits.rows:
            raise limits.too_many_rows()
    return collect([*names], ([record.get(name) for name in names] for record in kept), limits)


def _json_records(text: str) -> Iterator[dict[str, Any]]:
    for number, line in _lines(text):
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            message = Message("Line {line} is not JSON. JSON Lines has one object a line.", line=number)
            raise HumorError(message) from error
        if not isinstance(record, dict | str):
            raise HumorError(Message('Line {line} is not an object like {{"text": "…"}}.', line=number))
        if isinstance(record, str):
            record = {"text": record}
        # An X archive turned into lines still wraps each tweet.
        yield record["tweet"] if [*record] == ["tweet"] and isinstance(record["tweet"], dict) else record


def _archive_records(text: str) -> list[dict[str, Any]]:
    start = _ARCHIVE_START.match(text)
    try:
        entries = json.loads(text[start.end() if start else 0 :].rstrip().removesuffix(";"))
        tweets = [entry.get("tweet", entry) for entry in entries]
        return [tweet | {"full_text": html.unescape(tweet["full_text"])} for tweet in tweets]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise HumorError("The file is not the tweets.js of an X archive; look in its data folder.") from error


def _read(path: Path, column: str | None, limits: Limits) -> Table:
    suffix = path.suffix.lower()
    if path.stat().st_size > limits.bytes:
        raise limits.too_large()
    if suffix not in SUFFIXES:
        raise HumorError(UNKNOWN_SUFFIX)
    if suffix == ".xlsx":
        return read_workbook(path, column, limits)
    text = decode(path.read_bytes())
    if suffix == ".js":
        return _from_records(_archive_records(text), limits)
    if suffix in (".jsonl", ".ndjson"):
        return _from_records(_json_records(text), limits)
    if suffix != ".txt":
        return read_delimited(text, column, limits)
    header = locate_header(text, "\t", column)
    all_tabbed = all("\t" in line for _, line in _lines(text))
    if width(header.names) > 1 and (header.likeness or all_tabbed):
        return read_delimited(text, column, limits, separators="\t")
    return read_lines(text, limits)


def read_table(path: Path, column: str | None = None, limits: Limits | None = None) -> Table:
    """Read a file by its extension. `column` helps to find the header below a title."""
    try:
        return _read(path, column, limits or Limits())
    except OSError as error:
        message = Message("Cannot read {path}: {reason}.", path=path, reason=error.strerror or error)
        raise HumorError(message) from error
