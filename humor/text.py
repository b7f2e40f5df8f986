"""Text preparation, shared by training and scoring, and the units that explanations speak of."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

import regex

from humor.errors import HumorError

MAX_CHARACTERS = 25_000

# A released preparation never changes, since bundles depend on it. A new one gets a new name.
Preparation = Literal["none", "tweet-1"]
Span = tuple[int, int]
Edit = tuple[int, int, str]

_LINK_KINDS = (
    r"(?:https?://|\b)t\.co/[a-z0-9]+",  # X's short links end with their code
    r"https?://[^\s)»”\"]+",
    r"(?:\bwww\.|pic\.(?:twitter|x)\.com/|\b(?:bit\.ly|youtu\.be|goo\.gl|x\.com|twitter\.com)/)\S+",
)
_LINK = f"(?i:{'|'.join(_LINK_KINDS)})"
_UNIT = regex.compile(rf"{_LINK}|[@#]?[\p{{L}}\p{{N}}_][\p{{L}}\p{{N}}\p{{M}}_]*|\r\n|[\r\n]|(?=\S)\X")
_LINKS = regex.compile(_LINK)
_GRAPHEMES = regex.compile(r"\X")
_INVISIBLE = regex.compile(r"[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b\u200e\u200f\u2060\ufeff]+")
_ODD_SPACE = regex.compile(r"^\s+|\s{2,}|[^\S \n]|\s\Z")
_BREAK = regex.compile(r"[\n\r\x0b\x0c\x85\u2028\u2029]")
_INNER_CAPITAL = regex.compile(r"\p{Lu}(?<!(?:^|[.!?\n])\P{L}*.)")
_SURROGATE = regex.compile(r"[\ud800-\udfff]")


def _drop_invisible(text: str) -> Iterator[Edit]:
    return ((match.start(), match.end(), "") for match in _INVISIBLE.finditer(text))


def _compose_accents(text: str) -> Iterator[Edit]:
    if not unicodedata.is_normalized("NFC", text):
        for match in _GRAPHEMES.finditer(text):
            yield match.start(), match.end(), unicodedata.normalize("NFC", match[0])


def _drop_links(text: str) -> Iterator[Edit]:
    return ((match.start(), match.end(), "") for match in _LINKS.finditer(text))


def _tidy_spaces(text: str) -> Iterator[Edit]:
    for match in _ODD_SPACE.finditer(text):
        start, end = match.span()
        if start == 0 or end == len(text):
            yield start, end, ""
        else:
            yield start, end, "\n" if _BREAK.search(match[0]) else " "


def _stop_shouting(text: str) -> Iterator[Edit]:
    """Subword vocabularies spell capitals out letter by letter, which hides the words."""
    if text.isupper():
        for match in _INNER_CAPITAL.finditer(text):
            yield match.start(), match.end(), match[0].lower()


_STEPS: dict[Preparation, tuple[Callable[[str], Iterable[Edit]], ...]] = {
    "none": (),
    "tweet-1": (_drop_invisible, _compose_accents, _drop_links, _tidy_spaces, _stop_shouting),
}


def _apply(text: str, edits: Iterable[Edit]) -> str:
    pieces, position = [], 0
    for start, end, replacement in edits:
        pieces += [text[position:start], replacement]
        position = end
    return "".join(pieces) + text[position:]


def prepare(text: str, preparation: Preparation) -> str:
    """The text as the members read it."""
    for step in _STEPS[preparation]:
        text = _apply(text, step(text))
    return text


def origins(text: str, preparation: Preparation) -> list[Span]:
    """For each character of the prepared text, the span of typed text that it came from."""
    spans = [(index, index + 1) for index in range(len(text))]
    for step in _STEPS[preparation]:
        edits = list(step(text))
        for start, end, replacement in reversed(edits):
            spans[start:end] = [(spans[start][0], spans[end - 1][1])] * len(replacement)
        text = _apply(text, edits)
    return spans


def units(text: str) -> list[Span]:
    """Words, punctuation marks, emoji and line breaks. A link, mention or hashtag is one word."""
    return [match.span() for match in _UNIT.finditer(text)]


def check(text: object) -> str:
    """Return `text` if it can be scored, and say why if it cannot."""
    if not isinstance(text, str):
        raise HumorError(f"Expected text, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise HumorError(f"The text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    if _SURROGATE.search(text):
        raise HumorError("The text is not valid Unicode; save or send it as UTF-8.")
    if not prepare(text, "tweet-1"):
        raise HumorError("The text is empty, or only a link.")
    return text
