"""Plain text: a tweet on each line, or between empty lines."""

import io
import re

from humor.errors import Message
from humor.files.options import Split
from humor.files.table import Limits, Table, collect


def lines(text: str) -> list[str]:
    """Those that are not blank. Only CR and LF end one, unlike in `splitlines`."""
    return [line.removesuffix("\n") for line in io.StringIO(text, newline=None) if line.strip()]


def _blocks(text: str) -> list[str]:
    blocks = re.split(r"\n\s*\n", io.StringIO(text, newline=None).read())
    return [block.strip("\n") for block in blocks if block.strip()]


def read_plain_text(text: str, limits: Limits, split: Split | None, default: Split = "lines") -> Table:
    """Where the two ways of splitting differ, a note says which was taken."""
    by_line, by_block = lines(text), _blocks(text)
    as_blocks = split == "blocks" or (not split and default == "blocks" and len(by_block) > 1)
    table = collect(["text"], ([tweet] for tweet in (by_block if as_blocks else by_line)), limits)
    if split or len(by_block) in (1, len(by_line)):
        return table
    if as_blocks:
        template = "Empty lines separated the tweets: {blocks:,}. Line by line, there would be {lines:,}."
    else:
        template = (
            "Each line was taken for a tweet: {lines:,}. Split at empty lines, there would be {blocks:,}."
        )
    return table.noting(Message(template, lines=len(by_line), blocks=len(by_block)))
