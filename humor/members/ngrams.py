"""A text as n-grams of what it says, in words or characters, or of how it looks."""

import unicodedata

import regex

from humor.bundle.manifest import FeatureEntry

_TOKEN = regex.compile(r"\w+|\n|\S")
_ACCENTS = regex.compile(r"\p{Mn}+")
_START, _END = "⇤", "⇥"
_LENGTHS = (4, 8, 12, 16, 20, 25)  # in words


def _uncased(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.lower()))


def _shape(token: str) -> str:
    if not token[0].isalnum():
        return token
    if token[0].isdigit():
        return "123"
    if token.isupper() and len(token) > 1:
        return "ABC"
    return "Abc" if token[0].isupper() else "abc"


def shapes(text: str) -> list[str]:
    """The marks, emoji and line breaks, with each run of words reduced to its letter case."""
    tokens = [_START]
    for token in _TOKEN.findall(text):
        shape = _shape(token)
        if shape != tokens[-1] or not shape.isalnum():
            tokens.append(shape)
    return [*tokens, _END]


def _runs(tokens: list[str], longest: int) -> list[str]:
    return [" ".join(tokens[i : i + n]) for n in range(1, longest + 1) for i in range(len(tokens) - n + 1)]


def ngrams(text: str, entry: FeatureEntry) -> list[str]:
    if entry.unit == "word":
        return _runs(_TOKEN.findall(_uncased(text)), entry.longest)
    if entry.unit == "shape":
        words = len(text.split())
        lengths = [f"abc × {length}+" for length in _LENGTHS if words >= length]
        return _runs(shapes(text), entry.longest) + lengths
    text = f" {_uncased(text) if entry.uncased else text} "
    return [text[i : i + n] for n in range(1, entry.longest + 1) for i in range(len(text) - n + 1)]
