"""The first tab: one box, and the verdict and its explanation as the visitor types."""

import gradio as gr

from humor.errors import HumorError
from humor.model import Model
from humor.ui import attention_views, views
from humor.ui.wiring import (
    ATTENTION,
    EXPLANATIONS,
    QUIET,
    VERDICTS,
    LocalizedComponents,
    language,
    redraw_on_change,
)


class TweetTab:
    def __init__(self, model: Model, localized: LocalizedComponents) -> None:
        self.model = model
        entries = [encoder.entry for encoder in model.ensemble.encoders.values()]
        networks = {
            (f"{e.name}, fold {fold}" if e.folds > 1 else e.name): f"{e.name}/{fold}"
            for e in entries
            for fold in range(e.folds)
        }
        layers = max(len(model.attention("hola", e.name).weights) for e in entries)

        with gr.Row():
            with gr.Column():
                words = {"label": "Tweet", "placeholder": "Type a tweet in Spanish"}
                self.text = localized(
                    gr.Textbox, words, lines=4, max_lines=10, autofocus=True, elem_id="tweet"
                )
                with gr.Row():
                    small = {"size": "sm", "min_width": 100}
                    self.compare = localized(gr.Button, {"value": "Edit and compare"}, **small)
                    self.link = localized(gr.Button, {"value": "Copy link"}, elem_id="copy-link", **small)
                    self.download = localized(
                        gr.Button, {"value": "Download explanation"}, elem_id="download", **small
                    )
            with gr.Column():
                self.verdict = localized(
                    gr.HTML, {"value": lambda code: views.refusal("", code)}, elem_id="verdict"
                )
        localized(gr.HTML, {"value": views.examples}, elem_id="examples")
        self.contributions = gr.HTML(elem_id="contributions")
        folded = any(entry.folds > 1 for entry in entries)
        self.all_folds = localized(gr.Checkbox, {"label": "Explain with all folds (slower)"}, visible=folded)
        self.explanation = gr.HTML(elem_id="explanation")
        self.heatmap = gr.HTML(elem_id="heatmap")
        with gr.Row(elem_id="attention-controls"):
            choices = {"Head view": "head", "Model view": "model"}
            self.view = localized(gr.Radio, {"label": "bertviz", "choices": choices}, value="head")
            self.layer = localized(
                gr.Dropdown, {"label": "Layer"}, choices=[*range(1, layers + 1)], value=1, filterable=False
            )
            self.network = localized(
                gr.Dropdown,
                {"label": "Encoder and fold", "choices": networks},
                value=next(iter(networks.values())),
                visible=len(networks) > 1,
                filterable=False,
            )
            self.special = localized(gr.Checkbox, {"label": "Show special tokens"})
        self.lines = gr.HTML(elem_id="bertviz")

    def wire(self, delay: int) -> None:
        attention_inputs = [self.text, self.network, self.special, self.view, self.layer]
        redraw_on_change(
            "verdict", self.show_verdict, [self.text], [self.verdict, self.contributions], delay, VERDICTS
        )
        redraw_on_change(
            "explanation",
            self.show_explanation,
            [self.text, self.all_folds],
            [self.explanation],
            3 * delay,
            EXPLANATIONS,
        )
        redraw_on_change(
            "attention",
            self.show_attention,
            attention_inputs,
            [self.heatmap, self.lines],
            4 * delay,
            ATTENTION,
        )
        self.link.click(None, js="() => window.humor.copyLink()", **QUIET)
        # The file is made in the browser from this text, so the server keeps no copy of it.
        document = gr.Textbox(visible=False)
        made = self.download.click(
            self.make_file, [self.all_folds, *attention_inputs], document, **EXPLANATIONS, **QUIET
        )
        made.success(None, document, js="(html) => window.humor.save(html)", **QUIET)

    def show_verdict(self, text: str, request: gr.Request) -> tuple[str, str]:
        code, manifest = language(request), self.model.manifest
        try:
            prediction = self.model.predict(text or "")
        except HumorError:
            return views.refusal(text or "", code), ""
        return views.verdict(prediction, manifest, code), views.contributions(prediction, manifest, code)

    def show_explanation(self, text: str, all_folds: bool, request: gr.Request) -> str:
        try:
            return views.explanation(self.model.explain(text or "", all_folds=all_folds), language(request))
        except HumorError:
            return ""  # the verdict's place says why

    def show_attention(
        self, text: str, network: str, special: bool, view: str, layer: int, request: gr.Request
    ) -> tuple[str, str]:
        member, fold = network.split("/")
        try:
            attention = self.model.attention(text or "", member, int(fold))
        except HumorError:
            return "", ""
        code = language(request)
        return (
            attention_views.heatmap(attention, text, special, code),
            attention_views.lines(attention, text, special, view, layer, code),
        )

    def make_file(
        self,
        all_folds: bool,
        text: str,
        network: str,
        special: bool,
        view: str,
        layer: int,
        request: gr.Request,
    ) -> str:
        try:
            explanation = self.model.explain(text or "", all_folds=all_folds)
        except HumorError as error:
            raise gr.Error(str(error), print_exception=False) from None
        attention = "".join(self.show_attention(text, network, special, view, layer, request))
        return views.standalone(explanation, self.model.manifest, attention, language(request))
