"""Lay a tweet out in lines, and join pairs of its words with arcs. Lengths are in the chart's own units."""

from collections.abc import Sequence
from dataclasses import dataclass

from humor.results import Pair, Word
from humor.ui.rendering import ems, shortened

WIDTH = 380
FONT = 14
_MARGIN, _SPACE = 6, 4.5
_LINE, _ABOVE_FIRST_LINE = 50, 58
_CONTEXT, _ALL_WORDS = 2, 30  # of a tweet with more words than that, only so many around each pair's stay


@dataclass(frozen=True)
class Placed:
    text: str
    x: float  # of its middle
    y: float
    width: float
    paired: bool


@dataclass(frozen=True)
class Arc:
    path: str
    x: float  # of its label
    y: float
    interaction: float


@dataclass(frozen=True)
class Arcs:
    words: list[Placed]
    arcs: list[Arc]
    height: float


def _shown(words: Sequence[Word], paired: set[int]) -> dict[int, str]:
    """Each run of words that is left out becomes one ellipsis."""
    shown: dict[int, str] = {}
    skipping = False
    for index, word in enumerate(words):
        near = len(words) <= _ALL_WORDS or any(abs(index - other) <= _CONTEXT for other in paired)
        if near or not skipping:
            shown[index] = shortened(word.text, 20) if near else "…"
        skipping = not near
    return shown


def _place(words: Sequence[Word], paired: set[int]) -> dict[int, Placed]:
    placed: dict[int, Placed] = {}
    x, y = float(_MARGIN), _ABOVE_FIRST_LINE
    for index, text in _shown(words, paired).items():
        width = FONT * ems(text)
        if index and (words[index - 1].end < words[index].start or index - 1 not in placed):
            x += _SPACE
        if x + width > WIDTH - _MARGIN:
            x, y = _MARGIN, y + _LINE
        placed[index] = Placed(text, round(x + width / 2, 1), y, round(width, 1), index in paired)
        x += width
    return placed


def _arc(first: Placed, second: Placed, interaction: float) -> Arc:
    """Over the line for two words in one; otherwise from under the first to above the second."""
    end = second.y - FONT
    if first.y == second.y:
        start = end
        start_pull = end_pull = end - min(44, 10 + (second.x - first.x) / 6)
    else:
        start = first.y + 5
        start_pull, end_pull = start + 22, end - 22
    path = f"M{first.x} {start}C{first.x} {start_pull:.1f} {second.x} {end_pull:.1f} {second.x} {end}"
    middle = (start + end + 3 * (start_pull + end_pull)) / 8
    return Arc(path, round((first.x + second.x) / 2, 1), round(middle, 1), interaction)


def lay_out(words: Sequence[Word], pairs: Sequence[Pair]) -> Arcs:
    placed = _place(words, {index for pair in pairs for index in (pair.first, pair.second)})
    arcs = [_arc(placed[pair.first], placed[pair.second], pair.interaction) for pair in pairs]
    return Arcs(list(placed.values()), arcs, max(word.y for word in placed.values()) + 12)
