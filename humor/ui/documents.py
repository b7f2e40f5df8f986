"""Views as HTML that needs nothing else: a file to download, or a notebook's cell."""

from humor.explain.attention import by_word
from humor.model import Model
from humor.results import Explanation, Prediction
from humor.ui.bertviz_views import WordAttention
from humor.ui.rendering import render
from humor.ui.views import VIEWS, Results, draw


def _sheet(results: Results, language: str) -> str:
    drawn = [draw(view, results, language) for view in VIEWS if results.has(view.stage)]
    return render(
        "sheet.html", language, views=drawn, text=results.text, explained=results.has("explanation")
    )


def document(body: str, model: Model, language: str) -> str:
    return render("standalone.html", language, body=body, recipe=model.manifest.recipe.get("name"))


def explanation_document(model: Model, explanation: Explanation, language: str) -> str:
    text = explanation.prediction.text
    attention = WordAttention(by_word(model.attention(text), text))
    results = Results(text, explanation.prediction, explanation, attention, manifest=model.manifest)
    return document(_sheet(results, language), model, language)


def notebook_cell(prediction: Prediction, explanation: Explanation | None = None) -> str:
    return render("notebook.html", "en", body=_sheet(Results(prediction.text, prediction, explanation), "en"))
