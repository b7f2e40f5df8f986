"""The page: its tabs, and the two API endpoints."""

from collections.abc import Callable
from typing import Any

import gradio as gr

from humor.errors import HumorError
from humor.files.table import Limits
from humor.model import Model
from humor.results import Explanation, Prediction
from humor.text import check
from humor.ui.compare_tab import CompareTab
from humor.ui.file_tab import KEPT_MINUTES, FileTab
from humor.ui.lab_tab import LabTab
from humor.ui.model_views import model_sheet
from humor.ui.rendering import render
from humor.ui.tweet_tab import TweetTab
from humor.ui.wiring import EXPLANATIONS, PLAIN_HTML, QUIET, VERDICTS, LocalizedComponents

_SWEEP_SECONDS = 60


def _endpoint(answer: Callable[[str], Prediction | Explanation]) -> Callable[[str], dict[str, Any]]:
    def endpoint(text: str) -> dict[str, Any]:
        try:
            return answer(check(text)).to_dict()
        except HumorError as error:
            raise gr.Error(str(error), print_exception=False) from None

    return endpoint


def build_page(model: Model, limits: Limits, queue_size: int) -> gr.Blocks:
    small = all(encoder.entry.storage == "int8" for encoder in model.ensemble.encoders.values())
    delay = 120 if small else 400
    sweep = (_SWEEP_SECONDS, 60 * KEPT_MINUTES)
    with gr.Blocks(title="¿Es un chiste?", analytics_enabled=False, delete_cache=sweep) as page:
        localized = LocalizedComponents()
        with gr.Row(elem_id="top"):
            localized.html(lambda code: render("header.html", code) + render("status.html", code))
            gr.HTML(render("languages.html", "en"), elem_id="languages", **PLAIN_HTML)

        def tab(label: str, name: str) -> gr.Tab:
            return localized(gr.Tab, {"label": label}, id=name, elem_id=f"tab-{name}")

        with gr.Tabs():
            with tab("Tweet", "tweet"):
                tweet = TweetTab(model, localized)
            with tab("Attention", "attention"):
                lab = LabTab(model, localized, tweet.text)
            with tab("Compare", "compare"):
                compare = CompareTab(model, localized)
            with tab("File", "file"):
                files = FileTab(model, localized, limits)
            with tab("Model", "model"):
                localized.html(lambda code: model_sheet(model.manifest, code), elem_id="model")

        tweet.wire(delay)
        lab.wire(delay, files.own_texts)
        compare.wire(delay)
        files.wire()
        localized.wire()
        page.load(None, js="() => window.humor.start()", **QUIET)
        gr.api(
            _endpoint(model.predict), api_name="predict", api_description="A tweet's Prediction.", **VERDICTS
        )
        gr.api(
            _endpoint(model.explain),
            api_name="explain",
            api_description="A tweet's Explanation.",
            **EXPLANATIONS,
        )
    return page.queue(max_size=queue_size, api_open=False)
