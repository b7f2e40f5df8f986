"""Changes that keep a tweet's meaning, but that the corpus happens to tie to its label."""

import re
from collections.abc import Callable, Sequence

from numpy.random import Generator

_DASHES = ("-", "- ", "—", "— ", "– ")
_EMOJI = "😂🤣😅😊🙂😉😍😎😭😢🙄🤔😴👍👏🙏💪❤🔥✨🎉👀"
_LAUGHS = ("jajaja", "jajaja", "jaja", "jajajaja", "JAJAJA", "Jajaja", "jeje")
_HANDLE_STARTS = ("ana", "Luis", "marta", "el", "Pablo", "sofi", "la", "Dani", "carla", "Nico", "soy")
_HANDLE_ENDS = ("", "_gz", "Ruiz", "88", "_oficial", "Mtz", "vega", "2015", "_ok", "dl", "Sanz_")
_UNACCENTED = str.maketrans("áéíóúüÁÉÍÓÚÜ", "aeiouuAEIOUU")


def _pick(options: Sequence[str], random: Generator) -> str:
    return options[int(random.integers(len(options)))]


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


def restyle(text: str, random: Generator) -> str:
    return [*CHANGES.values()][random.choice(len(CHANGES), p=_SHARES)](text, random)
