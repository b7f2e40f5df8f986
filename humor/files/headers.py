"""Find a table's header, or see that it has none."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from humor.errors import Message
from humor.files.columns import TEXT_NAMES, is_prose, wordiest
from humor.files.table import Limits, Row, Table, cell_text, collect, is_filled, plain_name, width

_PLURALS = {"texts", "tweets", "textos", "tuits"}
_OTHER_NAMES = {"id", "is_humor", "funniness_average", "humor_rating"}
_TITLE_ROWS = 3
HEADER_SEARCH = 50  # rows that may stand above the header, or be looked at below it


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


def _shape(cell: object) -> str:
    return re.sub(r"\d+", "0", cell_text(cell).strip())


def _column(rows: Sequence[Row], index: int) -> list[object]:
    return [row[index] for row in rows if index < len(row) and is_filled(row[index])]


def is_data(first: Row, below: Sequence[Row]) -> bool:
    """Whether the row that is most like a header is only a row like those below it."""
    known = [index for index, cell in enumerate(first) if plain_name(cell) in TEXT_NAMES | _OTHER_NAMES]
    if known:  # "post" can also be a value, beside the tweet
        names_text = any(is_prose(cell) for cell in _column(below, known[0]))
        return len(known) == 1 and not names_text and any(map(is_prose, first)) and _has_values(first, below)
    return _has_values(first, below)


def _has_values(first: Row, below: Sequence[Row]) -> bool:
    for index, cell in enumerate(first):
        shapes = {_shape(each) for each in _column(below, index)}
        if shapes and all("0" in shape and not is_prose(shape) for shape in shapes):  # ids, counts or dates
            return _shape(cell) in shapes or _shape(cell).startswith("0")
    return any(map(is_prose, first))


def collect_without_header(rows: Iterable[Row], limits: Limits) -> Table:
    table = collect([], rows, limits)
    names = [f"column_{number}" for number in range(1, len(table.columns) + 1)]
    names[wordiest(table)] = "text"
    return replace(table, columns=names).noting(
        Message("The file has no header, so its first row is a tweet too.")
    )
