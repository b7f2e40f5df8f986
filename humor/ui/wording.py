"""Sentences and numbers in English or Spanish. The English wording is the key to `spanish.json`."""

import json
from pathlib import Path
from string import Formatter
from typing import Any

from humor.errors import Message

LANGUAGES = ("en", "es")
SPANISH: dict[str, str] = json.loads(Path(__file__).with_name("spanish.json").read_bytes())
_SPANISH_MARKS = str.maketrans({".": ",", ",": ".", "%": "\u00a0%"})


def local_number(language: str, written: str) -> str:
    """A number that was formatted for English, as the language writes it."""
    written = written.replace("-", "−")
    return written.translate(_SPANISH_MARKS) if language == "es" else written


def number(language: str, value: float, form: str) -> str:
    return local_number(language, format(value, form))


class _LocalFormatter(Formatter):
    def __init__(self, language: str) -> None:
        self._language = language

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Message):
            return translate(self._language, value)
        if isinstance(value, int | float):
            return number(self._language, value, format_spec)
        return format(value, format_spec)


def translate(language: str, english: str, /, **values: object) -> str:
    if isinstance(english, Message):
        values, english = english.values, english.template
    wording = SPANISH.get(english, english) if language == "es" else english
    return _LocalFormatter(language).format(wording, **values) if values else wording
