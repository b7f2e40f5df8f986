"""What a user can say about how a file is to be read."""

from dataclasses import dataclass
from typing import Literal

Split = Literal["lines", "blocks"]


@dataclass(frozen=True)
class ReadOptions:
    column: str | None = None  # it also helps to find the header below a title
    encoding: str | None = None
    header: bool | None = None  # whether a table has one; by default, judged by its first rows
    split: Split | None = None  # plain text has a tweet on each line, or between empty lines
