"""Find a table's header, or see that it has none."""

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


def _has_digit(cell: object) -> bool:
    return any(character.isdigit() for character in cell_text(cell))


def is_data(first: Row, below: Sequence[Row]) -> bool:
    """Whether a row without any known name is a row like those below it, and so no header."""
    below = [row for row in below if width(row)]
    for index, cell in enumerate(first):
        cells = [row[index] for row in below if index < len(row) and is_filled(row[index])]
        if cells and all(_has_digit(each) and not is_prose(each) for each in cells):
            return _has_digit(cell)  # a column of ids or dates has no digit in its name
    return any(map(is_prose, first))


def collect_without_header(rows: Iterable[Row], limits: Limits) -> Table:
    table = collect([], rows, limits)
    names = [f"column_{number}" for number in range(1, len(table.columns) + 1)]
    names[wordiest(table)] = "text"
    return replace(table, columns=names).noting(
        Message("The file has no header, so its first row is a tweet too.")
    )
