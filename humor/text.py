"""Typed text: whether it can be scored, and the units that explanations speak of."""

from collections.abc import Iterable, Sequence

import regex

from humor.errors import HumorError, Message
from humor.preparation import ENTITY, LINK, Span, prepare

MAX_CHARACTERS = 25_000

_WORD = r"[@#]?[\p{L}\p{N}_][\p{L}\p{N}\p{M}_]*"
_UNIT = regex.compile(rf"{LINK}|{ENTITY}|{_WORD}|\r\n|[\r\n]|(?=\S)\X")
_SURROGATE = regex.compile(r"[\ud800-\udfff]")


def units(text: str) -> list[Span]:
    """Words, punctuation marks, emoji and line breaks. A link, mention or hashtag is one word."""
    return [match.span() for match in _UNIT.finditer(text)]


def without(text: str, spans: Sequence[Span]) -> str:
    """The text with these units, given from left to right, deleted."""
    for start, end in reversed(spans):
        before, after = text[:start], text[end:]
        # Neither glue two words together nor part a word from its punctuation.
        if text[start:end].isspace() or (before[-1:].isalnum() and after[:1].isalnum()):
            before += " "
        text = before + after
    return text


def check(text: object) -> str:
    """Return `text` if it can be scored, and say why if it cannot."""
    if not isinstance(text, str):
        raise HumorError(Message("Expected text, not {kind}.", kind=type(text).__name__))
    if len(text) > MAX_CHARACTERS:
        raise HumorError(
            Message(
                "The text has {length:,} characters; the limit is {limit:,}.",
                length=len(text),
                limit=MAX_CHARACTERS,
            )
        )
    if _SURROGATE.search(text):
        raise HumorError(
            "The text is not valid Unicode: it has half of an emoji, or bytes that are not UTF-8."
        )
    if not prepare(text, "tweet-1"):
        if regex.search(LINK, text):
            raise HumorError("Links are not read, and without them the text is empty.")
        raise HumorError("The text is empty.")
    return text


def is_one_text(given: object) -> bool:
    return isinstance(given, str | bytes) or not isinstance(given, Iterable)


def check_each(given: str | Iterable[str]) -> list[str]:
    """One text, a list or a pandas Series, as a list of texts that can be scored."""
    if is_one_text(given):
        return [check(given)]
    if getattr(given, "ndim", 1) != 1:
        raise HumorError(Message("Expected one column of texts, not a whole table."))
    texts = list(given)
    for position, text in enumerate(texts):
        try:
            check(text)
        except HumorError as error:
            template = "Text at position {position}: {reason}"
            raise HumorError(Message(template, position=position, reason=error.message)) from None
    return texts
