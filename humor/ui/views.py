"""The views of one tweet. The page, its download and a notebook all draw them from `VIEWS`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from markupsafe import Markup

from humor.bundle.locate import ASSETS
from humor.bundle.manifest import Manifest
from humor.errors import HumorError
from humor.language import is_foreign
from humor.results import Explanation, Prediction
from humor.ui import arcs, takeaways
from humor.ui.bertviz_views import WordAttention
from humor.ui.rendering import render
from humor.ui.roles import Role, roles

EXAMPLES: dict[str, list[str]] = json.loads((ASSETS / "examples.json").read_bytes())

Stage = Literal["prediction", "explanation", "attention"]


@dataclass(frozen=True)
class View:
    name: str  # of its template in templates/views, and of its element on the page
    stage: Stage  # the result that it waits for
    first_screen: bool = False
    in_lab: bool = False  # the page shows it on the Attention tab


BERTVIZ = View("bertviz", "attention", in_lab=True)
VIEWS = [
    View("verdict", "prediction", first_screen=True),
    View("words", "explanation", first_screen=True),
    View("contributions", "prediction", first_screen=True),
    View("reading", "explanation"),
    View("pairs", "explanation"),
    View("layers", "explanation"),
    View("topics", "prediction"),
    View("clues", "explanation"),
    View("heatmap", "attention"),
    BERTVIZ,
]


@dataclass(frozen=True)
class Removal:
    """Words that the visitor took out, and the verdict before that."""

    words: Sequence[str]
    whole: Prediction


@dataclass(frozen=True)
class Results:
    """What is known of one tweet. A template sees these as `p`, `e`, `a`, `removal` and `manifest`."""

    text: str
    prediction: Prediction | None = None
    explanation: Explanation | None = None
    attention: WordAttention | None = None
    removal: Removal | None = None
    manifest: Manifest | None = None  # a notebook's results have none

    def has(self, stage: Stage) -> bool:
        return getattr(self, stage) is not None

    def roles(self, language: str) -> dict[str, Role]:
        if self.manifest:
            return roles(self.manifest, language)
        members = self.prediction.members if self.prediction else ()
        return {member.name: Role(member.name, "") for member in members}


def draw(view: View, results: Results, language: str, live: bool = False) -> Markup:
    """`live` is for the page, where a click can do something."""
    body = render(
        f"views/{view.name}.html",
        language,
        p=results.prediction,
        e=results.explanation,
        a=results.attention,
        removal=results.removal,
        manifest=results.manifest,
        roles=results.roles(language),
        live=live,
        takeaways=takeaways,
        arcs=arcs,
        is_foreign=is_foreign,
    )
    if not body.strip():
        return Markup()
    return Markup(render("view.html", language, name=view.name, text=results.text, body=Markup(body)))


def refusal(text: str, error: HumorError, language: str, removal: Removal | None = None) -> str:
    """In place of the verdict, for text that cannot be scored."""
    return render("refusal.html", language, empty=not text.strip(), message=error.message, removal=removal)


def examples(language: str) -> str:
    return render("examples.html", language, examples=EXAMPLES)
