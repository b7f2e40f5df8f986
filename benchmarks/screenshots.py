"""The README's pictures of the page, with its first example."""

import shutil
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import sync_playwright

from benchmarks.process import command, serving
from humor.ui.views import EXAMPLES

WIDTH = 1200


def chromium_path() -> str | None:
    """None stands for Playwright's own."""
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def run(folder: Path) -> None:
    with (
        serving(command(None, "serve", "--host", "127.0.0.1")) as (address, _),
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=chromium_path())
        page = browser.new_page(viewport={"width": WIDTH, "height": 2400}, locale="en-US")
        page.goto(f"{address}/#t={quote(EXAMPLES['Jokes'][0])}")
        page.wait_for_selector("section.layers")
        page.wait_for_timeout(1500)  # views fade in
        shares = page.locator("#contributions").bounding_box()
        assert shares
        bottom = shares["y"] + shares["height"]
        page.screenshot(path=folder / "verdict.png", clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom})
        page.locator("#explanation").screenshot(path=folder / "explanation.png")
