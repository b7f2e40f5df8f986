"""Templates, in English or Spanish. The English wording is the key to `spanish.json`."""

import json
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

HERE = Path(__file__).parent
STATIC = HERE / "static"
SPANISH: dict[str, str] = json.loads((HERE / "spanish.json").read_bytes())


def rounded_to_add_up(parts: list[float], digits: int) -> list[float]:
    """Round so that the parts shown add up to their sum shown, moving those nearest a half."""
    step = 10**-digits
    rounded = [round(part, digits) for part in parts]
    missing = round((round(sum(parts), digits) - sum(rounded)) / step)
    direction = 1 if missing > 0 else -1
    for index in sorted(range(len(parts)), key=lambda i: direction * (rounded[i] - parts[i]))[: abs(missing)]:
        rounded[index] += direction * step
    return rounded


_templates = Environment(
    loader=FileSystemLoader([HERE / "templates", STATIC]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {
    "percent": lambda value, digits=0: f"{100 * value:.{digits}f}%",
    "fixed": lambda value, digits=2: f"{value:.{digits}f}",
    "signed": lambda value, digits=2: f"{value:+z.{digits}f}".replace("-", "−"),
    "rounded_to_add_up": rounded_to_add_up,
    "visible": lambda text: text.replace("\r\n", "\n").replace("\r", "\n").replace("\n", "↵"),
}


def language_of(accept_language: str) -> str:
    """The first of the browser's languages that the page speaks."""
    codes = (part.strip()[:2].lower() for part in accept_language.split(","))
    return next((code for code in codes if code in ("es", "en")), "en")


def translate(language: str, english: str, **values: object) -> str:
    wording = SPANISH.get(english, english) if language == "es" else english
    return wording.format(**values) if values else wording


def render(template: str, language: str, **values: Any) -> str:
    return _templates.get_template(template).render(
        _=partial(translate, language), language=language, **values
    )
