"""The view of two versions of a tweet."""

from humor.errors import HumorError, Message
from humor.explain.comparison import changed_passages
from humor.language import is_foreign
from humor.model import Model
from humor.results import Prediction
from humor.ui import takeaways
from humor.ui.rendering import render, rounded_to_add_up, shown_change
from humor.ui.roles import roles

BOXES = (Message("Original"), Message("Edited"))
_CLEAR_LEAD = {"joke_probability": 0.025, "funniness": 0.1}


def predict_both(model: Model, texts: tuple[str, str]) -> list[Prediction]:
    """The error says which box is at fault."""
    if not any(text.strip() for text in texts):
        raise HumorError("Type two versions of a tweet to see which is the better joke.")
    predictions = []
    for box, text in zip(BOXES, texts, strict=True):
        try:
            predictions.append(model.predict(text))
        except HumorError as error:
            raise HumorError(
                Message("In the box “{box}”: {problem}", box=box, problem=error.message)
            ) from None
    return predictions


def deciding_figure(before: Prediction, after: Prediction) -> str | None:
    """The field in which one version clearly leads. Funniness counts only between two jokes."""
    for field, lead in _CLEAR_LEAD.items():
        if field == "funniness" and not (before.is_joke and after.is_joke):
            break
        if abs(getattr(after, field) - getattr(before, field)) >= lead:
            return field
    return None


def comparison(model: Model, before: Prediction, after: Prediction, language: str) -> str:
    passages = changed_passages(model.ensemble, before, after)
    total = shown_change(before.joke_probability, after.joke_probability)
    return render(
        "comparison.html",
        language,
        before=before,
        after=after,
        passages=passages,
        effects=rounded_to_add_up([passage.effect for passage in passages], 2, total),
        deciding=deciding_figure(before, after),
        roles=roles(model.manifest, language),
        takeaways=takeaways,
        is_foreign=is_foreign,
    )
