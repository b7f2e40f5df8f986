"""The page's server, run in this process so that its work can be held up at will."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from gradio.route_utils import delete_files_created_by_app
from gradio_client import Client
from gradio_client.exceptions import AppError
from playwright.sync_api import expect

import humor.model
from benchmarks.load import call
from humor.ui.views import EXAMPLES
from tests.conftest import JOKE, ROOT, STATEMENT
from tests.ui.steps import shows, upload


def test_the_api_gives_the_same_json(site, model):
    client = Client(site.address, verbose=False, analytics_enabled=False)
    assert client.view_api(return_format="dict")["named_endpoints"].keys() == {"/predict", "/explain"}
    assert (
        client.predict(JOKE, api_name="/predict")
        == call(site.address, "predict", JOKE)
        == model.predict(JOKE).to_dict()
    )
    assert client.predict(JOKE, api_name="/explain") == model.explain(JOKE).to_dict()
    for bad, message in (("", "empty"), ("a" * 25_001, "25,000"), ([JOKE], "Expected text")):
        with pytest.raises(AppError, match=message):
            client.predict(bad, api_name="/predict")


def test_nothing_is_logged_or_served_from_disk(site, capfd):
    call(site.address, "predict", "un secreto")
    with pytest.raises(ValueError, match="25,000"):
        call(site.address, "predict", "un secreto " * 3000)
    assert "secreto" not in "".join(capfd.readouterr())
    assert json.load(urlopen(f"{site.address}/config"))["analytics_enabled"] is False
    for path in (
        f"gradio_api/file={ROOT / 'app.py'}",
        "gradio_api/file=assets/model/manifest.json",
        "monitoring",
    ):
        with pytest.raises(HTTPError, match="40[34]"):
            urlopen(f"{site.address}/{path}")


@pytest.fixture
def hold(monkeypatch):
    """Make a function wait, for the calls that `when` picks, until the test lets it go."""
    entered, release = Event(), Event()

    def hold(owner, name, when=lambda *_: True):
        original = getattr(owner, name)

        def held(*arguments, **options):
            if when(*arguments):
                entered.set()
                release.wait(120)
            return original(*arguments, **options)

        monkeypatch.setattr(owner, name, held)
        return entered, release

    yield hold
    release.set()


def test_verdicts_pass_a_stuck_explanation_and_a_full_queue_says_so(site, hold, visit):
    page = visit(site)
    shows(page, EXAMPLES["Jokes"][0])
    entered, release = hold(humor.model, "explain")
    join = Request(
        f"{site.address}/gradio_api/call/explain", b'{"data": ["hola"]}', {"Content-Type": "application/json"}
    )
    with ThreadPoolExecutor() as pool:
        stuck = pool.submit(call, site.address, "explain", JOKE)
        assert entered.wait(60)
        assert call(site.address, "predict", STATEMENT)["text"] == STATEMENT
        with pytest.raises(HTTPError, match="503") as refused:
            for _ in range(site.queue + 1):
                urlopen(join)
        assert b"Queue is full" in refused.value.read()
        page.fill("#tweet textarea", "hola")
        expect(page.get_by_text("The server is busy")).to_be_visible()
        release.set()
        assert stuck.result()["prediction"]["text"] == JOKE
    page.fill("#tweet textarea", STATEMENT)
    expect(page.locator("#verdict [data-for]")).to_have_attribute("data-for", STATEMENT)


def test_a_slow_answer_never_replaces_a_newer_one(site, hold, visit):
    page = visit(site)
    entered, release = hold(site.model.ensemble, "reads_to", lambda text: text == "lento")
    page.fill("#tweet textarea", "lento")
    while not entered.is_set():
        page.wait_for_timeout(50)
    page.fill("#tweet textarea", STATEMENT)
    page.wait_for_timeout(1500)
    expect(page.locator("#status")).to_have_text("Reading the tweet…")
    release.set()
    for _ in range(2):
        shows(page, STATEMENT)
        page.wait_for_timeout(1000)


def test_a_long_file_holds_up_no_verdict_and_is_deleted_later(site, hold, visit, labelled_file):
    page = visit(site)
    entered, release = hold(site.model, "_predict", lambda texts: len(texts) > 1)
    upload(page, labelled_file)
    while not entered.is_set():
        page.wait_for_timeout(50)
    assert call(site.address, "predict", STATEMENT)["text"] == STATEMENT
    release.set()
    expect(page.locator("#scored-file")).to_contain_text("own-scored")

    def kept():
        return {path.name for path in Path(site.uploads).rglob("own*")}

    assert kept() == {"own.csv", "own-scored.csv"}
    assert site.page.delete_cache == (60, 1800)
    time.sleep(1.1)
    delete_files_created_by_app(site.page, age=1)
    assert kept() == set()
