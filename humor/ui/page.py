"""The page: its tabs, and the two API endpoints."""

from collections.abc import Callable
from typing import Any

import gradio as gr

from humor.errors import HumorError
from humor.files.table import Limits
from humor.results import Explanation, Prediction
from humor.ui.answers import Answers
from humor.ui.compare_tab import CompareTab
from humor.ui.fairness import FairQueue
from humor.ui.file_tab import KEPT_MINUTES, FileTab
from humor.ui.lab_tab import LabTab
from humor.ui.model_views import model_sheet
from humor.ui.rendering import render
from humor.ui.tweet_tab import TweetTab
from humor.ui.wiring import EXPLANATIONS, PLAIN_HTML, QUIET, VERDICTS, LocalizedComponents

SWEEP_SECONDS = 60


def _endpoint(answer: Callable[[str], Prediction | Explanation]) -> Callable[[str], dict[str, Any]]:
    def endpoint(text: str) -> dict[str, Any]:
        try:
            return answer(text).to_dict()
        except HumorError as error:
            raise gr.Error(str(error), print_exception=False) from None

    return endpoint


def build_page(answers: Answers, limits: Limits, queue_size: int) -> gr.Blocks:
    model = answers.model
    delay = 120 if model.ensemble.is_light else 400
    sweep = (SWEEP_SECONDS, 60 * KEPT_MINUTES)
    with gr.Blocks(title="¿Es un chiste?", analytics_enabled=False, delete_cache=sweep) as page:
        localized = LocalizedComponents()
        with gr.Row(elem_id="top"):
            localized.html(lambda code: render("header.html", code) + render("status.html", code))
            gr.HTML(render("languages.html", "en"), elem_id="languages", **PLAIN_HTML)

        def tab(label: str, name: str) -> gr.Tab:
            return localized(gr.Tab, {"label": label}, id=name, elem_id=f"tab-{name}")

        with gr.Tabs():
            with tab("Tweet", "tweet"):
                tweet = TweetTab(answers, localized)
            with tab("Attention", "attention"):
                lab = LabTab(answers, localized, tweet.text)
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
            _endpoint(answers.predict),
            api_name="predict",
            api_description="A tweet's Prediction.",
            **VERDICTS,
        )
        gr.api(
            _endpoint(answers.explain),
            api_name="explain",
            api_description="A tweet's Explanation.",
            **EXPLANATIONS,
        )
    page.queue(api_open=False)
    page._queue = FairQueue(page, queue_size)
    # On a Space, Gradio would draw a header that asks other hosts for fonts and for the Space's details.
    page.space_id = None
    return page
