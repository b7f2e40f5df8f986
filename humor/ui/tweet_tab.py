"""The first tab: one box, and the verdict and its explanation as the visitor types."""

from collections.abc import Iterator
from typing import Any

import gradio as gr

from humor.errors import HumorError
from humor.explain.attention import by_word
from humor.text import units, without
from humor.ui import views
from humor.ui.answers import Answers
from humor.ui.bertviz_views import WordAttention
from humor.ui.documents import explanation_document
from humor.ui.views import VIEWS, Removal, Results, Stage
from humor.ui.wiring import (
    ATTENTION,
    EXPLANATIONS,
    PLAIN_HTML,
    VERDICTS,
    LocalizedComponents,
    download_on_click,
    offstage,
    redraw_in_steps,
    redraw_on_change,
)


class TweetTab:
    def __init__(self, answers: Answers, localized: LocalizedComponents) -> None:
        self.answers, self.model, self.language = answers, answers.model, localized.language
        self.slots: dict[views.View, gr.HTML] = {}
        with gr.Row(elem_id="first-screen"):
            with gr.Column(scale=5, elem_id="asking"):
                words = {"label": "Tweet", "placeholder": "Type a tweet in Spanish"}
                self.text = localized(gr.Textbox, words, lines=3, max_lines=10, elem_id="tweet")
                localized.button("Bring back what I typed", "restore")
                localized.html(views.examples, elem_id="examples")
            with gr.Column(scale=6, elem_id="answer"):
                self._add_slots(first_screen=True)
        with gr.Row(elem_classes="actions"):
            localized.button("Edit and compare", "compare")
            localized.button("Copy link", "copy-link")
            localized.button("Save picture", "save-card")
            self.download = localized.button("Download explanation", "download")
        with gr.Column(elem_id="depth"):
            self._add_slots(first_screen=False)
        folded = any(encoder.entry.folds > 1 for encoder in self.model.ensemble.encoders.values())
        self.all_folds = localized(gr.Checkbox, {"label": "Explain with all folds (slower)"}, visible=folded)
        self.removed = offstage("removed")  # the numbers of the words that were clicked away

    def _add_slots(self, first_screen: bool) -> None:
        for view in VIEWS:
            if view.first_screen == first_screen and not view.in_lab:
                self.slots[view] = gr.HTML(elem_id=view.name, **PLAIN_HTML)

    def _slots_of(self, stage: Stage) -> dict[views.View, gr.HTML]:
        return {view: slot for view, slot in self.slots.items() if view.stage == stage}

    def wire(self, delay: int) -> None:
        tweet = [self.language, self.text]

        def slots(stage: Stage) -> list[gr.HTML]:
            return list(self._slots_of(stage).values())

        redraw_on_change(
            "prediction", self.show_prediction, [*tweet, self.removed], slots("prediction"), delay, VERDICTS
        )
        redraw_in_steps(
            "explanation",
            self.show_explanation,
            [*tweet, self.all_folds],
            slots("explanation"),
            2 * delay,
            EXPLANATIONS,
        )
        redraw_on_change("attention", self.show_attention, tweet, slots("attention"), 4 * delay, ATTENTION)
        download_on_click(
            self.download,
            "explanation.html",
            self.make_document,
            [*tweet, self.all_folds],
            EXPLANATIONS,
        )

    def _draw(self, stage: Stage, results: Results, language: str) -> list[str]:
        return [str(views.draw(view, results, language, live=True)) for view in self._slots_of(stage)]

    def _blank(self, stage: Stage, verdict: str = "") -> list[str]:
        """For a text that cannot be scored. The verdict's place says why."""
        return [verdict if view.name == "verdict" else "" for view in self._slots_of(stage)]

    def show_prediction(self, language: str, text: str, removed: str) -> list[str]:
        text, removal = text or "", None
        try:
            prediction = self.answers.predict(text)
            read, numbers = text[: prediction.characters_read], set((removed or "").split())
            if spans := [span for index, span in enumerate(units(read)) if str(index) in numbers]:
                removal = Removal([text[start:end] for start, end in spans], prediction)
                prediction = self.answers.predict(without(read, spans))
        except HumorError as error:
            return self._blank("prediction", views.refusal(text, error, language, removal))
        results = Results(text, prediction, removal=removal, manifest=self.model.manifest)
        return self._draw("prediction", results, language)

    def show_explanation(self, language: str, text: str, all_folds: bool) -> Iterator[tuple[list[Any], bool]]:
        """First the tinted words alone, roughly, and then every view."""
        try:
            for explanation, is_whole in self.answers.explain_in_steps(text, bool(all_folds)):
                results = Results(text, explanation.prediction, explanation, manifest=self.model.manifest)
                drawn = [
                    str(views.draw(view, results, language, live=True))
                    if is_whole or view.first_screen
                    else gr.skip()
                    for view in self._slots_of("explanation")
                ]
                yield drawn, is_whole
        except HumorError:
            yield self._blank("explanation"), True

    def show_attention(self, language: str, text: str) -> list[str]:
        try:
            attention = WordAttention(by_word(self.model.attention(text), text))
        except HumorError:
            return self._blank("attention")
        return self._draw("attention", Results(text, attention=attention), language)

    def make_document(self, language: str, text: str, all_folds: bool) -> str:
        try:
            return explanation_document(self.model, self.answers.explain(text, bool(all_folds)), language)
        except HumorError:
            return ""
