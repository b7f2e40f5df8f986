"""Typed text: whether it can be scored, and the units that explanations speak of."""

import regex

from humor.errors import HumorError
from humor.preparation import ENTITY, LINK, Span, prepare

MAX_CHARACTERS = 25_000

_WORD = r"[@#]?[\p{L}\p{N}_][\p{L}\p{N}\p{M}_]*"
_UNIT = regex.compile(rf"{LINK}|{ENTITY}|{_WORD}|\r\n|[\r\n]|(?=\S)\X")
_SURROGATE = regex.compile(r"[\ud800-\udfff]")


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
