"""The page: its four tabs, the ways between them, and the two API endpoints."""

from collections.abc import Callable
from typing import Any

import gradio as gr

from humor.errors import HumorError
from humor.files.table import Limits
from humor.model import Model
from humor.results import Explanation, Prediction
from humor.text import check
from humor.ui import file_views, views
from humor.ui.compare_tab import CompareTab
from humor.ui.file_tab import KEPT_MINUTES, FileTab
from humor.ui.rendering import render
from humor.ui.tweet_tab import TweetTab
from humor.ui.wiring import EXPLANATIONS, QUIET, VERDICTS, LocalizedComponents

_SWEEP_SECONDS = 60


def _endpoint(answer: Callable[[str], Prediction | Explanation]) -> Callable[[str], dict[str, Any]]:
    def endpoint(text: str) -> dict[str, Any]:
        try:
            return answer(check(text)).to_dict()
        except HumorError as error:
            raise gr.Error(str(error), print_exception=False) from None

    return endpoint


def _open_row(event: gr.SelectData) -> tuple[str, gr.Tabs]:
    return event.row_value[file_views.HEADERS.index("tweet")], gr.Tabs(selected="tweet")


def build_page(model: Model, limits: Limits, queue_size: int) -> gr.Blocks:
    localized = LocalizedComponents()
    small = all(encoder.entry.storage == "int8" for encoder in model.ensemble.encoders.values())
    delay = 120 if small else 400
    sweep = (_SWEEP_SECONDS, 60 * KEPT_MINUTES)
    with gr.Blocks(title="¿Es un chiste?", analytics_enabled=False, delete_cache=sweep) as page:
        localized(gr.HTML, {"value": lambda code: render("header.html", code)})
        with gr.Tabs() as tabs:
            with localized(gr.Tab, {"label": "Tweet"}, id="tweet"):
                tweet = TweetTab(model, localized)
            with localized(gr.Tab, {"label": "Compare"}, id="compare"):
                compare = CompareTab(model, localized)
            with localized(gr.Tab, {"label": "File"}, id="file"):
                files = FileTab(model, localized, limits)
            with localized(gr.Tab, {"label": "Model"}, id="model"):
                localized(
                    gr.HTML, {"value": lambda code: views.model_sheet(model.manifest, code)}, elem_id="model"
                )

        tweet.wire(delay)
        compare.wire(delay)
        files.wire()
        tweet.compare.click(
            lambda text: (text, text, gr.Tabs(selected="compare")),
            tweet.text,
            [compare.before, compare.after, tabs],
            queue=False,
            **QUIET,
        )
        files.table.select(_open_row, outputs=[tweet.text, tabs], queue=False, **QUIET)
        reworded = page.load(localized.reword, outputs=localized.parts, queue=False, **QUIET)
        reworded.then(None, js="() => window.humor.start()", **QUIET)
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
