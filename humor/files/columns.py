"""Find the column that holds the tweets. A name may be a dotted path into JSON objects."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

import regex

from humor.errors import HumorError
from humor.files.table import Table, cell_text, is_filled, plain_name

_ENGLISH = (
    "text texts full_text fulltext rawcontent tweet tweets tweet_text content message body sentence post"
)
_SPANISH = "texto textos tuit tuits contenido mensaje frase texto_del_tweet texto_del_tuit"
# Exports have both of each pair, and the first has the whole tweet.
_OUTRANKS = {"full_text": "text", "fulltext": "text", "rawcontent": "content"}
_COMMENTS = {"comment", "comentario", "comentarios"}  # beside another text, these are notes on it
TEXT_NAMES = frozenset({*_ENGLISH.split(), *_SPANISH.split(), *_COMMENTS})
_SAMPLE = 200  # rows that a column is judged by
_DEEPEST = 3
_PROSE = regex.compile(r"\p{L}\S*(?:\s+\S+){3}|[¿¡]|\p{L}[.!?…,](?:\s|$)")
_CODE = regex.compile(r"\S*\d\S*|https?://\S+")


class ColumnError(HumorError):
    """It is not clear which column is meant."""

    def __init__(self, problem: str, columns: Sequence[str], option: str = "--column") -> None:
        listed = ", ".join(repr(name[:40]) for name in columns[:40])
        super().__init__(f"{problem} The columns are {listed}. Choose one with {option} NAME.")
        self.columns = list(columns)


def is_prose(cell: object) -> bool:
    return bool(_PROSE.search(cell_text(cell)[:200]))


def wordiest(table: Table) -> int:
    """The index of the column with most words."""

    def words(index: int) -> int:
        return sum(len(regex.findall(r"\b\p{L}+\b", cell_text(row[index]))) for row in table.rows[:_SAMPLE])

    return max(range(len(table.columns)), key=words)


def _follow(cell: Any, keys: Sequence[str]) -> Any:
    for key in keys:
        if isinstance(cell, list):
            cell = dict(zip(map(str, range(len(cell))), cell, strict=True))
        cell = cell.get(key) if isinstance(cell, dict) else None
    return cell


def _paths(name: str, cell: Any, depth: int = 1) -> Iterator[str]:
    if not isinstance(cell, dict):
        yield name
    elif depth < _DEEPEST:
        for key, inner in cell.items():
            yield from _paths(f"{name}.{key}", inner, depth + 1)


def column_names(table: Table) -> list[str]:
    """Each column, or the paths into it if it holds objects."""
    names: dict[str, None] = {}
    for index, name in enumerate(table.columns):
        objects = [row[index] for row in table.rows[:_SAMPLE] if isinstance(row[index], dict)]
        names |= dict.fromkeys(path for cell in objects or [None] for path in _paths(name, cell))
    return [*names]


def column_cells(table: Table, name: str, option: str = "--column", rows: int | None = None) -> list[Any]:
    """Of the column with that name, in any letter case, or at that path."""
    found = [index for index, each in enumerate(table.columns) if each == name] or table.find([name])
    if len(found) > 1:
        raise ColumnError(f"More than one column is named {name!r}.", column_names(table), option)
    if found:
        return [row[found[0]] for row in table.rows[:rows]]
    first, *keys = name.split(".")
    for index in table.find([first]):
        cells = [_follow(row[index], keys) for row in table.rows[:rows]]
        if any(cell is not None for cell in cells):
            return cells
    raise ColumnError(f"No column is named {name!r}.", column_names(table), option)


def _sample(table: Table, name: str) -> list[Any]:
    try:
        return [cell for cell in column_cells(table, name, rows=_SAMPLE) if is_filled(cell)]
    except ColumnError:
        return []


def _holds_codes(table: Table, name: str) -> bool:
    cells = _sample(table, name)
    return bool(cells) and all(_CODE.fullmatch(cell_text(cell).strip()) for cell in cells)


def _holds_prose(table: Table, name: str) -> bool:
    return fmean([isinstance(cell, str) and is_prose(cell) for cell in _sample(table, name)] or [0]) >= 0.5


def text_column(table: Table, column: str | None = None) -> str:
    """The name of the column to score: `column`, or else the one that has a usual name and no mere codes."""
    names = column_names(table)
    if column is not None:
        # A page of X's API is read as the tweets in its "data".
        return column.removeprefix("data.") if not table.find(["data", column]) else column
    usual = [name for name in names if plain_name(name) in TEXT_NAMES]
    usual = usual or [name for name in names if plain_name(name.rpartition(".")[2]) in TEXT_NAMES]
    if not usual:
        raise ColumnError("No column has a usual name for text.", names)
    worded = [name for name in usual if not _holds_codes(table, name)]
    if not worded and any(_holds_prose(table, name) for name in names):
        raise ColumnError(f"The column {usual[0]!r} holds codes, and another holds text.", names)
    candidates = [name for name in worded if plain_name(name) not in _COMMENTS] or worded or usual
    outranked = {_OUTRANKS.get(plain_name(name)) for name in candidates}
    best = [name for name in candidates if plain_name(name) not in outranked]
    if len(best) > 1:
        raise ColumnError("More than one column could be the text.", names)
    return best[0]


def read_texts(table: Table, column: str | None = None) -> list[str]:
    name = text_column(table, column)
    cells = column_cells(table, name)
    if any(isinstance(cell, dict | list) for cell in cells) and not any(
        isinstance(cell, str) for cell in cells
    ):
        raise ColumnError(f"The column {name!r} holds lists or objects, and not text.", column_names(table))
    return [*map(cell_text, cells)]
