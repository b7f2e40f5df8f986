"""Views of one tweet: plain functions from a result to HTML."""

import json
from difflib import SequenceMatcher

from humor.bundle.locate import ASSETS
from humor.bundle.manifest import Manifest
from humor.evaluation import scoreboard
from humor.preparation import Span
from humor.results import Explanation, Prediction
from humor.text import MAX_CHARACTERS, units
from humor.ui.rendering import render

EXAMPLES: dict[str, list[str]] = json.loads((ASSETS / "examples.json").read_bytes())


def refusal(text: str, language: str) -> str:
    """In place of a score, for text that is empty or too long."""
    return render("refusal.html", language, length=len(text), limit=MAX_CHARACTERS)


def verdict(prediction: Prediction, manifest: Manifest, language: str) -> str:
    return render("verdict.html", language, p=prediction, manifest=manifest)


def contributions(prediction: Prediction, manifest: Manifest, language: str) -> str:
    return render("contributions.html", language, p=prediction, manifest=manifest)


def explanation(result: Explanation, language: str) -> str:
    return render("explanation.html", language, e=result, p=result.prediction)


def standalone(result: Explanation, manifest: Manifest, attention: str, language: str) -> str:
    """One HTML file that needs nothing else. `attention` is that view, already rendered."""
    values = {"e": result, "p": result.prediction, "manifest": manifest, "attention": attention}
    return render("standalone.html", language, **values)


def _marked(text: str, spans: list[Span], changed: list[range]) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it changed."""
    pieces, position = [], 0
    for run in filter(None, changed):
        start, end = spans[run[0]][0], spans[run[-1]][1]
        pieces += [(text[position:start], False), (text[start:end], True)]
        position = end
    return [*pieces, (text[position:], False)]


def comparison(before: Prediction, after: Prediction, language: str) -> str:
    texts = [each.text[: each.characters_read] for each in (before, after)]
    spans = [units(text) for text in texts]
    first, second = ([text[a:b] for a, b in found] for text, found in zip(texts, spans, strict=True))
    edits = [
        edit
        for edit in SequenceMatcher(None, first, second, autojunk=False).get_opcodes()
        if edit[0] != "equal"
    ]
    removed = _marked(texts[0], spans[0], [range(*edit[1:3]) for edit in edits])
    added = _marked(texts[1], spans[1], [range(*edit[3:5]) for edit in edits])
    return render("comparison.html", language, before=before, after=after, removed=removed, added=added)


def examples(language: str) -> str:
    return render("examples.html", language, examples=EXAMPLES)


def model_sheet(manifest: Manifest, language: str) -> str:
    return render("model.html", language, manifest=manifest, scores=manifest.scores, board=scoreboard)
