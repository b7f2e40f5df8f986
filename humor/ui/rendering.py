"""The templates, and the filters that they write numbers and users' text with."""

from functools import cache, partial
from pathlib import Path
from typing import Any

import regex
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from humor.ui.wording import local_number, number, translate

HERE = Path(__file__).parent
STATIC = HERE / "static"
# A chart cannot measure its text, so each word is fitted to this estimate, in ems.
_EMS = ((r"[iljíftr.,:;!¡'|()-]", 0.33), (r"[mwMW@…↵]", 0.9), (r"\p{Lu}", 0.7), (r"[\x00-\u052f]", 0.59))


def rounded_to_add_up(parts: list[float], digits: int, total: float | None = None) -> list[float]:
    """Round so that the parts shown add up to the total shown, moving those nearest a half."""
    step = 10**-digits
    rounded = [round(part, digits) for part in parts]
    missing = round((round(sum(parts) if total is None else total, digits) - sum(rounded)) / step)
    direction = 1 if missing > 0 else -1
    for index in sorted(range(len(parts)), key=lambda i: direction * (rounded[i] - parts[i]))[: abs(missing)]:
        rounded[index] += direction * step
    return rounded


def shown_change(old: float, new: float, digits: int = 2) -> float:
    """The difference between two figures as they are shown."""
    return round(new, digits) - round(old, digits)


def visible(text: str) -> str:
    return regex.sub(r"\r\n?|\n", "↵", text)


def visible_ngram(text: str) -> str:
    """An n-gram can hold the invisible parts of an emoji without the rest of it."""
    text = visible(text).replace("\u200d", "⊕")
    return regex.sub(r"[\p{Cf}\p{Variation_Selector}]|(?<!\S)\p{M}", "◌", text)


def shortened(text: str, length: int) -> str:
    characters = regex.findall(r"\X", visible(text))
    return "".join(characters if len(characters) <= length else [*characters[: length - 1], "…"])


def ems(text: str) -> float:
    """About how wide the text is."""

    def width(character: str) -> float:
        return next((width for pattern, width in _EMS if regex.match(pattern, character)), 1.25)

    return sum(map(width, regex.findall(r"\X", text)))


@cache
def _environment(language: str) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([HERE / "templates", STATIC]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.globals |= {
        "_": partial(translate, language),
        "language": language,
        "shown_change": shown_change,
    }
    environment.filters |= {
        "percent": lambda value, digits=0: number(language, round(value, digits + 2), f".{digits}%"),
        "fixed": lambda value, digits=2: number(language, value, f",.{digits}f"),
        "signed": lambda value, digits=2: number(language, value, f"+z.{digits}f"),
        "points": lambda value, digits=0: number(language, 100 * value, f"+z.{digits}f"),
        "local_number": partial(local_number, language),
        "along": lambda share: f"{100 * share:.2f}%",  # a place in a chart, and so not localised
        "rounded_to_add_up": rounded_to_add_up,
        "visible": visible,
        "visible_ngram": visible_ngram,
        "shortened": shortened,
        "ems": ems,
    }
    return environment


def render(template: str, language: str, **values: Any) -> str:
    return _environment("es" if language == "es" else "en").get_template(template).render(**values)
