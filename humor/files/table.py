"""A table of cells as they were read, its limits, and the search for its header and text column."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from humor.errors import HumorError, Message

Row = list[Any]

_ENGLISH = "text texts full_text tweet tweets tweet_text content message body sentence post"
_SPANISH = "texto textos tuit tuits contenido mensaje frase texto_del_tweet texto_del_tuit"
TEXT_NAMES = frozenset(_ENGLISH.split() + _SPANISH.split())
_PLURALS = {"texts", "tweets", "textos", "tuits"}
_OTHER_NAMES = {"id", "is_humor", "funniness_average", "humor_rating"}
_TITLE_ROWS = 3
HEADER_SEARCH = 50  # rows that may stand above the header, or be looked at below it


@dataclass(frozen=True)
class Limits:
    megabytes: float = 500
    rows: int = 1_000_000

    @property
    def bytes(self) -> int:
        return int(self.megabytes * 2**20)

    def too_many_rows(self) -> HumorError:
        return HumorError(
            Message("The file has more than the limit of {rows:,} rows. Split it.", rows=self.rows)
        )

    def too_large(self) -> HumorError:
        template = "The file is larger than the limit of {megabytes:g} MB. Split it."
        return HumorError(Message(template, megabytes=self.megabytes))


class ColumnError(HumorError):
    """It is not clear which column holds the text."""

    def __init__(self, problem: str, columns: Sequence[str]) -> None:
        listed = ", ".join(repr(name[:40]) for name in columns[:40])
        super().__init__(f"{problem} The columns are {listed}. Choose one with --column NAME.")
        self.columns = list(columns)


def cell_text(cell: Any) -> str:
    if cell is None:
        return ""
    return json.dumps(cell, ensure_ascii=False) if isinstance(cell, dict | list) else str(cell)


def plain_name(cell: Any) -> str:
    return "_".join(cell_text(cell).casefold().split())


def width(row: Row) -> int:
    """The number of cells up to the last that is filled."""
    return next((n for n in range(len(row), 0, -1) if cell_text(row[n - 1]).strip()), 0)


@dataclass(frozen=True)
class Table:
    """Cells keep the type that their file gave them; from CSV they are all strings."""

    columns: list[str]
    rows: list[Row]
    note: str = ""  # what the user should know of how it was read

    def find(self, names: Iterable[str]) -> list[int]:
        wanted = {plain_name(name) for name in names}
        return [index for index, name in enumerate(self.columns) if plain_name(name) in wanted]

    def text_column(self, column: str | None = None) -> int:
        exact = [index for index, name in enumerate(self.columns) if name == column]
        found = exact or self.find(TEXT_NAMES if column is None else [column])
        if len(found) == 1:
            return found[0]
        if found:
            raise ColumnError("More than one column could be the text.", self.columns)
        missing = (
            "No column has a usual name for text." if column is None else f"No column is named {column!r}."
        )
        raise ColumnError(missing, self.columns)

    def texts(self, column: str | None = None) -> list[str]:
        index = self.text_column(column)
        return [cell_text(row[index]) for row in self.rows]


def _header_likeness(row: Row, column: str | None) -> float:
    """How many column names the row has. A plural counts half, since a title may say "Tweets"."""
    names = {*map(plain_name, row)}
    if column is not None and plain_name(column) in names:
        return len(_OTHER_NAMES) + len(TEXT_NAMES)
    return len(names & (TEXT_NAMES | _OTHER_NAMES)) - len(names & _PLURALS) / 2


def find_header(rows: Sequence[Row], column: str | None) -> tuple[int, float]:
    """Which of a file's first rows is the header, and how much it looks like one.

    It is the row with most known column names. Failing any, it is the first as wide as the data.
    """
    widths = [width(row) for row in rows]
    usual = max(Counter(w for w in widths if w).items(), key=lambda pair: pair[::-1], default=(0,))[0]
    filled = [index for index, w in enumerate(widths) if w]
    first_wide = next((index for index in filled if widths[index] >= usual), 0)
    likeness = {index: _header_likeness(rows[index], column) for index in filled}
    # Further down, a lone cell that says "tweet" is data.
    candidates = [
        index
        for place, index in enumerate(filled)
        if likeness[index] >= (0.5 if widths[index] >= usual else 1)
        and (place < _TITLE_ROWS or index <= first_wide or likeness[index] > 1)
    ]
    best = max(candidates, key=lambda index: (likeness[index], widths[index] >= usual), default=first_wide)
    return best, likeness.get(best, 0)


def collect(header: Row, rows: Iterable[Row], limits: Limits) -> Table:
    """The table under a header. Rows with nothing in them are not rows."""
    kept: list[Row] = []
    widest = width(header)
    for row in rows:
        filled = width(row)
        if filled or (len(row) == len(header) == 1 and row[0] is not None):
            kept.append(row)
            widest = max(widest, filled)
        if len(kept) > limits.rows:
            raise limits.too_many_rows()
        if len(kept) * widest > limits.bytes:  # a few far-flung cells can stand for a vast table
            raise HumorError(
                Message("The table has more than the limit of {cells:,} cells.", cells=limits.bytes)
            )
    if not kept:
        raise HumorError("The file has no rows of tweets. A table needs a header, and rows below it.")

    def fit(row: Row) -> Row:
        return row if len(row) == widest else [*row, *[None] * (widest - len(row))][:widest]

    return Table([*map(cell_text, fit(header))], [*map(fit, kept)])
