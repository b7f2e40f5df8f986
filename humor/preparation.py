"""Text preparation: what every member reads, in training and in scoring alike."""

import html
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

import regex

# A released preparation never changes, since bundles depend on it. A new one gets a new name.
Preparation = Literal["none", "tweet-1", "tweet-2"]
Span = tuple[int, int]
Edit = tuple[int, int, str]

_LINK_KINDS = (
    r"(?:https?://|\b)t\.co/[a-z0-9]+",  # X's short links end with their code
    r"https?://[^\s)»”\"]+",
    r"(?:\bwww\.|pic\.(?:twitter|x)\.com/|\b(?:bit\.ly|youtu\.be|goo\.gl|x\.com|twitter\.com)/)\S+",
)
LINK = f"(?i:{'|'.join(_LINK_KINDS)})"
ENTITY = r"&(?:amp;)*(?:[a-zA-Z]{2,8}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});"
_ENTITIES = regex.compile(ENTITY)
_RETWEET = regex.compile(r"(?i)\b(?:rt|mt)[\s:]*@\w++(?!\.(?:com|org|net|es)\b)(?:\s*:)?|^\s*RT\s*:")
# An @ inside a word, as in "amig@s" or an address, starts no handle.
_HANDLE = regex.compile(r"(?i)(?:(?<!\b(?:la|una|esta|esa) )\b(?:v[ií]a|by|cc)[ :]*|^\s*\.|(?<!\w))@\w+[:,]?")
_CROSS_POSTING = regex.compile(r"(?i)#(?:fb|in)\s*\Z")
_PLAIN_MARKS = {
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **dict.fromkeys("“”„«»", '"'),
    "‘": "'",
    "’": "'",
    "…": "...",
}
_LINKS = regex.compile(LINK)
_GRAPHEMES = regex.compile(r"\X")
_INVISIBLE = regex.compile(r"[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b\u200e\u200f\u2060\ufeff]+")
_ODD_SPACE = regex.compile(r"^\s+|\s{2,}|[^\S \n]|\s\Z")
_BREAK = regex.compile(r"[\n\r\x0b\x0c\x85\u2028\u2029]")
_INNER_CAPITAL = regex.compile(r"\p{Lu}(?<!(?:^|[.!?\n])\P{L}*.)")


def _drop_invisible(text: str) -> Iterator[Edit]:
    return ((match.start(), match.end(), "") for match in _INVISIBLE.finditer(text))


def _compose_accents(text: str) -> Iterator[Edit]:
    if not unicodedata.is_normalized("NFC", text):
        for match in _GRAPHEMES.finditer(text):
            yield match.start(), match.end(), unicodedata.normalize("NFC", match[0])


def _drop_links(text: str) -> Iterator[Edit]:
    return ((match.start(), match.end(), "") for match in _LINKS.finditer(text))


def _unescape(text: str) -> Iterator[Edit]:
    """Exports write "&gt;" for ">", and some escape that again."""
    for match in _ENTITIES.finditer(text):
        character = html.unescape(regex.sub(r"^&(?:amp;)+(?=.)", "&", match[0]))
        if len(character) == 1:
            yield match.start(), match.end(), character


def _drop_retweet_marks(text: str) -> Iterator[Edit]:
    return ((match.start(), match.end(), "") for match in _RETWEET.finditer(text))


def _drop_handles(text: str) -> Iterator[Edit]:
    return ((match.start(), match.end(), "") for match in _HANDLE.finditer(text))


def _drop_cross_posting_tag(text: str) -> Iterator[Edit]:
    return ((match.start(), match.end(), "") for match in _CROSS_POSTING.finditer(text))


def _plain_marks(text: str) -> Iterator[Edit]:
    """Which dash or quotation mark a text has depends on the keyboard."""
    for index, character in enumerate(text):
        if character in _PLAIN_MARKS:
            yield index, index + 1, _PLAIN_MARKS[character]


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
    "tweet-2": (
        _unescape,
        _drop_invisible,
        _compose_accents,
        _drop_links,
        _drop_retweet_marks,
        _drop_handles,
        _drop_cross_posting_tag,
        _plain_marks,
        _tidy_spaces,
        _stop_shouting,
    ),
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
