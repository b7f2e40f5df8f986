"""Two versions of a tweet, side by side."""

import gradio as gr

from humor.errors import HumorError
from humor.model import Model
from humor.ui import views
from humor.ui.wiring import VERDICTS, LocalizedComponents, language, redraw_on_change


class CompareTab:
    def __init__(self, model: Model, localized: LocalizedComponents) -> None:
        self.model = model
        with gr.Row():
            self.before = localized(gr.Textbox, {"label": "Original"}, lines=4, elem_id="before")
            self.after = localized(gr.Textbox, {"label": "Edited"}, lines=4, elem_id="after")
        self.result = localized(
            gr.HTML, {"value": lambda code: views.refusal("", code)}, elem_id="comparison"
        )

    def wire(self, delay: int) -> None:
        redraw_on_change("comparison", self.show, [self.before, self.after], [self.result], delay, VERDICTS)

    def show(self, before: str, after: str, request: gr.Request) -> str:
        predictions = []
        for text in (before or "", after or ""):
            try:
                predictions.append(self.model.predict(text))
            except HumorError:
                return views.refusal(text, language(request))
        return views.comparison(predictions[0], predictions[1], language(request))
