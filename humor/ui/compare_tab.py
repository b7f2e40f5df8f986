"""Two versions of a tweet, side by side."""

import gradio as gr

from humor.errors import HumorError
from humor.model import Model
from humor.ui.compare_views import BOXES, comparison, predict_both
from humor.ui.documents import document
from humor.ui.rendering import render
from humor.ui.wiring import PLAIN_HTML, VERDICTS, LocalizedComponents, download_on_click, redraw_on_change


class CompareTab:
    def __init__(self, model: Model, localized: LocalizedComponents) -> None:
        self.model = model
        with gr.Row():
            before = localized(gr.Textbox, {"label": BOXES[0]}, lines=3, elem_id="before")
            after = localized(gr.Textbox, {"label": BOXES[1]}, lines=3, elem_id="after")
        self.inputs = [localized.language, before, after]
        localized.button("Bring back what I typed", "restore")
        self.result = gr.HTML(elem_id="comparison", **PLAIN_HTML)
        with gr.Row(elem_classes="actions"):
            localized.button("Copy link", "copy-link")
            self.download = localized.button("Download comparison", "download")

    def wire(self, delay: int) -> None:
        redraw_on_change("comparison", self.show, self.inputs, [self.result], 2 * delay, VERDICTS)
        download_on_click(self.download, "comparison.html", self.make_document, self.inputs, VERDICTS)

    def _comparison(self, language: str, before: str, after: str) -> str:
        first, second = predict_both(self.model, (before or "", after or ""))
        return comparison(self.model, first, second, language)

    def show(self, language: str, before: str, after: str) -> list[str]:
        try:
            return [self._comparison(language, before, after)]
        except HumorError as error:
            return [render("prompt.html", language, message=error.message)]

    def make_document(self, language: str, before: str, after: str) -> str:
        try:
            return document(self._comparison(language, before, after), self.model, language)
        except HumorError:
            return ""
