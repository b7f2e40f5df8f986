"""The page as a Hugging Face Space runs it."""

import sys
from types import SimpleNamespace

import gradio as gr
from playwright.sync_api import expect

from humor.ui.answers import Answers
from humor.ui.zerogpu import BorrowedGpu
from tests.browser import running
from tests.conftest import JOKE
from tests.ui.steps import BOX, press, type_tweet


def test_a_space_asks_no_other_host_and_keeps_its_token_to_itself(model, visit, tmp_path, monkeypatch):
    for name, value in {
        "SYSTEM": "spaces",
        "SPACE_ID": "ana/app",
        "FORWARDED_ALLOW_IPS": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    with running(model, tmp_path) as site:
        page = visit(site, "?__sign=secreto&__theme=dark", permissions=["clipboard-read", "clipboard-write"])
        type_tweet(page, "hola")
        press(page, "Copy link")
        expect(page.locator("#status")).to_contain_text("Link copied")
        assert page.evaluate("navigator.clipboard.readText()") == f"{site.address}/?__theme=dark#t=hola"

        # The browser itself answers for huggingface.co, with a page that frames the app.
        parent = "<script>onmessage = ({data}) => data.hash && (location.hash = data.hash)</script>"
        parent += f"<iframe width=1000 height=700 src='{site.address}'></iframe>"
        page.route(
            "https://huggingface.co/**", lambda route: route.fulfill(content_type="text/html", body=parent)
        )
        page.context.grant_permissions(["local-network-access"])
        page.goto("https://huggingface.co/spaces/ana/app")
        frame = page.frame_locator("iframe")
        frame.locator("body[data-ready]").wait_for()
        frame.locator(BOX).fill("adios")
        expect(page).to_have_url("https://huggingface.co/spaces/ana/app#t=adios")
        page.close()


def test_zerogpu_takes_one_call_an_explanation_until_the_quota_is_spent(smoke_model, model, monkeypatch):
    calls = []

    def with_quota(function):
        def borrowed(method, *arguments, **options):
            if calls:
                raise gr.Error("You have exceeded your GPU quota")
            calls.append(method)
            return function(method, *arguments, **options)

        return borrowed

    monkeypatch.setitem(sys.modules, "spaces", SimpleNamespace(GPU=lambda duration: with_quota))
    monkeypatch.setenv("SPACES_ZERO_GPU", "true")
    assert BorrowedGpu.if_useful(model) is None
    answers = Answers(smoke_model, 0, BorrowedGpu(smoke_model, "cpu"))
    [(on_gpu, _)] = answers.explain_in_steps(JOKE, False)
    on_cpu = answers.explain(JOKE)
    assert calls == ["explain"]
    assert on_gpu == smoke_model.explain(JOKE)
    assert (on_cpu.words, on_cpu.notices[-1].code) == (on_gpu.words, "on_cpu")
