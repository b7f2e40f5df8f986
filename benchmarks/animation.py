"""The README's animation: the first joke becomes its flat twin, comes back, and loses its heaviest word."""

import shutil
from io import BytesIO
from os.path import commonprefix
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from benchmarks.process import command, serving
from humor.ui.views import EXAMPLES

WIDTH, HEIGHT = 1100, 720
WORD, PAUSE = 400, 2600  # milliseconds that a frame is shown


def chromium_path() -> str | None:
    """None stands for Playwright's own."""
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


class Film:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.frames: list[Image.Image] = []
        self.durations: list[int] = []

    def shoot(self, milliseconds: int) -> None:
        """A frame of the page, once it has caught up."""
        self.page.wait_for_timeout(100)
        self.page.wait_for_selector("body:not([data-working])")
        self.frames.append(Image.open(BytesIO(self.page.screenshot(animations="disabled"))).convert("RGB"))
        self.durations.append(milliseconds)

    def retype(self, text: str) -> None:
        """Word by word, from where the text in the box differs."""
        box = self.page.locator("#tweet textarea")
        words = text.split(" ")
        shared = len(commonprefix([box.input_value().split(" "), words]))
        for count in range(max(shared, 1), len(words) + 1):
            box.fill(" ".join(words[:count]))
            self.shoot(PAUSE if count == len(words) else WORD)

    def save(self, path: Path) -> None:
        first, *rest = self.frames
        first.save(path, save_all=True, append_images=rest, duration=self.durations, loop=0, optimize=True)


def run(picture: Path) -> None:
    joke, flat_twin = (texts[0] for texts in EXAMPLES.values())
    with (
        serving(command(None, "serve", "--host", "127.0.0.1")) as (address, _),
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=chromium_path())
        page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT}, locale="en-US")
        page.goto(address)
        page.wait_for_selector("#words .tinted")
        film = Film(page)
        film.shoot(PAUSE)
        film.retype(flat_twin)
        film.retype(joke)
        heaviest = page.locator("#words .takeaway b").inner_text().split(", ")[0].strip("“”")
        page.locator("#words").get_by_role("button", name=heaviest, exact=True).click()
        film.shoot(PAUSE)
        film.save(picture)
