"""Changes that keep a tweet's meaning, but that the corpus happens to tie to its label."""

import re
from collections.abc import Callable, Sequence

import regex
from numpy.random import Generator

_DASHES = ("-", "- ", "—", "— ", "– ")
_EMOJI = "😂🤣😅😊🙂😉😍😎😭😢🙄🤔😴👍👏🙏💪❤🔥✨🎉👀"
_LAUGHS = ("jajaja", "jajaja", "jaja", "jajajaja", "JAJAJA", "Jajaja", "jeje")
_HANDLE_STARTS = ("ana", "Luis", "marta", "el", "Pablo", "sofi", "la", "Dani", "carla", "Nico", "soy")
_HANDLE_ENDS = ("", "_gz", "Ruiz", "88", "_oficial", "Mtz", "vega", "2015", "_ok", "dl", "Sanz_")
_UNACCENTED = str.maketrans("áéíóúüÁÉÍÓÚÜ", "aeiouuAEIOUU")


def _pick(options: Sequence[str], random: Generator) -> str:
    return options[int(random.integers(len(options)))]


def bare(text: str) -> str:
    """Without capitals, accents or punctuation."""
    return regex.sub(r" *\p{P}[\p{P} ]*", " ", text.lower().translate(_UNACCENTED)).strip()


def _line_break(text: str, random: Generator) -> str:
    spaces = [*re.finditer(r"(?<=[.,:;!?]) ", text)] or [*re.finditer(" ", text)]
    if not spaces:
        return text
    space = spaces[random.integers(len(spaces))]
    return f"{text[: space.start()]}\n{text[space.end() :]}"


CHANGES: dict[str, Callable[[str, Generator], str]] = {
    "leading dash": lambda text, r: text if text[:1] in "-—–" else _pick(_DASHES, r) + text,
    "line break": _line_break,
    "emoji": lambda text, r: f"{text} {_pick(_EMOJI, r)}",
    "jajaja": lambda text, r: f"{text} {_pick(_LAUGHS, r)}",
    "mention": lambda text, r: f"@{_pick(_HANDLE_STARTS, r)}{_pick(_HANDLE_ENDS, r)} {text}",
    "no accents": lambda text, _: text.translate(_UNACCENTED),
    "capitals": lambda text, _: text.upper(),
}
# In training, the changes that flip most verdicts come most often.
_SHARES = (0.24, 0.16, 0.16, 0.12, 0.2, 0.06, 0.06)
# What a bundle is measured against: those, and two that training covers in other ways.
SHORTCUTS = CHANGES | {
    "typed bare": lambda text, _: bare(text) or text,
    "retweet prefix": lambda text, _: f"RT @cuenta: {text}",
}


def restyle(text: str, random: Generator) -> str:
    return [*CHANGES.values()][random.choice(len(CHANGES), p=_SHARES)](text, random)


def _casual(text: str) -> str:
    return re.sub(r"[¿¡,]|\.+$", "", text.lower())


def _tidy(text: str) -> str:
    """With a capital, a question's opening mark, and a final stop."""
    text = regex.sub(r"\p{L}", lambda letter: letter[0].upper(), text, count=1)
    if text.endswith("?") and not re.search(r"[¿.\n]", text):
        return f"¿{text}"
    return f"{text}." if text[-1:].isalnum() else text


def _one_line(text: str) -> str:
    return text.replace("\n", " ")


def _turn_by_turn(text: str) -> str:
    return re.sub(r"(?<=[.?!]) +(?=-)", "\n", text)


def _with_a_pause(text: str, random: Generator) -> str:
    """The colon or dots that announce a punchline, in a text that may have none."""
    pauses = [*re.finditer(r"[,.] ", text)]
    if not pauses:
        return _tidy(text)
    return text[: pauses[-1].start()] + _pick((": ", "... "), random) + text[pauses[-1].end() :]


# Each way of typing a text again, with its share. They take marks away as well as add them.
_RETYPINGS: tuple[tuple[float, Callable[[str, Generator], str]], ...] = (
    (0.3, lambda text, _: bare(_one_line(text))),
    (0.25, lambda text, _: bare(text)),
    (0.15, lambda text, _: _casual(text)),
    (0.12, lambda text, _: _tidy(text)),
    (0.07, _with_a_pause),
    (0.05, lambda text, _: _one_line(text)),
    (0.03, lambda text, _: _turn_by_turn(text)),
    (0.03, lambda text, _: text.upper()),
)


def retype(text: str, random: Generator) -> str:
    shares, ways = zip(*_RETYPINGS, strict=True)
    return ways[random.choice(len(ways), p=shares)](text, random)


def vary(text: str, restyled: float, retyped: float, random: Generator) -> str:
    """Restyle and retype the text, each with its own probability."""
    restyling, retyping = random.random(2) < (restyled, retyped)
    if restyling:
        text = restyle(text, random)
    if retyping:
        text = retype(text, random)
    return text
