"""Fixtures: the real server on loopback, and a real Chromium that can reach nothing else."""

from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.animation import chromium_path
from humor.ui.server import launch

expect.set_options(timeout=30_000)
QUEUE = 16


@contextmanager
def running(model, uploads):
    settings = {"GRADIO_TEMP_DIR": uploads, "HUMOR_QUEUE": QUEUE, "HUMOR_MAX_ROWS": 500, "HUMOR_MAX_MB": 1}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in settings.items():
            patch.setenv(name, str(value))
        page = launch(model)
        yield SimpleNamespace(
            address=page.local_url.rstrip("/"), page=page, model=model, uploads=uploads, queue=QUEUE
        )
        page.close()


@pytest.fixture(scope="module")
def site(model, tmp_path_factory):
    with running(model, tmp_path_factory.mktemp("uploads")) as found:
        yield found


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path())


@pytest.fixture
def visit(browser):
    """Open the page. The test fails if it asks for anything elsewhere, or a script throws."""
    contexts, faults = [], []

    def visit(site, fragment="", **options):
        context = browser.new_context(**{"locale": "en-US"} | options)
        contexts.append(context)
        context.set_default_timeout(30_000)
        context.route(
            lambda url: not url.startswith((site.address, "file:")),
            lambda route: (faults.append(route.request.url), route.abort()),
        )
        context.on("weberror", lambda error: faults.append(error.error))
        page = context.new_page()
        page.goto(f"{site.address}/{fragment}")
        page.wait_for_selector("body[data-ready]")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
