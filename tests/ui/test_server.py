"""The page's server, run in this process so that its work can be held up at will."""

import json
import socket
import time
from pathlib import Path
from threading import Event
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import pytest
from gradio.route_utils import delete_files_created_by_app
from gradio_client import Client
from gradio_client.exceptions import AppError
from playwright.sync_api import expect

from benchmarks.load import call
from humor.explain.explanation import Explainer
from humor.ui import fairness
from humor.ui.answers import CACHE_SECONDS, Answers
from humor.ui.server import sweep_partial_uploads
from humor.ui.views import EXAMPLES
from tests.conftest import JOKE, ROOT, STATEMENT
from tests.ui.steps import settle, shows, type_tweet, upload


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


def join(site, text, visitor=1, endpoint="explain"):
    headers = {"Content-Type": "application/json", "X-Forwarded-For": f"198.51.100.{visitor}"}
    return urlopen(
        Request(f"{site.address}/gradio_api/call/{endpoint}", json.dumps({"data": [text]}).encode(), headers)
    )


def test_a_flood_holds_up_no_verdict_and_a_newcomer_goes_next(site, hold):
    started = []
    entered, release = hold(site.model, "explain", lambda text: started.append(text) or True)
    join(site, "primero")
    assert entered.wait(60)
    assert call(site.address, "predict", STATEMENT)["text"] == STATEMENT
    with pytest.raises(HTTPError, match="503") as refused:
        for number in range(site.queue + 1):
            join(site, f"otro {number}")
    assert b"Queue is full. Try again" in refused.value.read()
    join(site, "nuevo", visitor=2)
    release.set()
    while len(started) < 2 + site.queue // 2:
        time.sleep(0.05)
    assert started[:3] == ["primero", "nuevo", "otro 0"]


def test_past_the_rate_the_refusal_says_when_to_try_again(site, visit, monkeypatch):
    page = visit(site)
    shows(page, EXAMPLES["Jokes"][0])
    monkeypatch.setitem(fairness.PER_MINUTE, "verdicts", 2)
    monkeypatch.setattr(site.page._queue, "_allowances", fairness.Allowances())
    with pytest.raises(HTTPError, match="429") as refused:
        for _ in range(3):
            join(site, "hola", 3, "predict")
    assert 0 < int(refused.value.headers["Retry-After"]) <= 30
    assert call(site.address, "predict", "hola", visitor=4)["text"] == "hola"
    client = Client(site.address, verbose=False, analytics_enabled=False)
    with pytest.raises(AppError, match=r"2 a minute. Try again in \d+ s"):
        for _ in range(3):
            client.predict("hola", api_name="/predict")
    for text in ("uno", "dos"):
        type_tweet(page, text)
    page.fill("#tweet textarea", "tres")
    expect(page.get_by_text("The server is busy")).to_be_visible()
    monkeypatch.undo()
    type_tweet(page, STATEMENT)


def test_words_come_first_and_work_for_a_changed_text_is_dropped(site, hold, visit, monkeypatch):
    page, finished, whole = visit(site), [], Explainer.whole
    shows(page, EXAMPLES["Jokes"][0])
    settle(page)
    first, second = f"{STATEMENT} Uno.", f"{STATEMENT} Dos."
    monkeypatch.setattr(
        Explainer, "whole", lambda self: finished.append(self._prediction.text) or whole(self)
    )
    entered, release = hold(Explainer, "sketch")
    page.fill("#tweet textarea", first)
    while not entered.is_set():
        page.wait_for_timeout(50)
    with page.expect_response(lambda response: "/run/" in response.url):
        page.fill("#tweet textarea", second)
    shows(page, second, ["verdict"])
    last_step = Event()
    held = Explainer.whole
    monkeypatch.setattr(Explainer, "whole", lambda self: last_step.wait(60) and held(self))
    release.set()
    shows(page, second, ["words"])
    expect(page.locator("#words")).not_to_have_attribute("data-stale", "")
    expect(page.locator("#reading")).to_have_attribute("data-stale", "")
    last_step.set()
    shows(page, second, ["reading"])
    assert finished == [second]


def test_the_cache_is_bounded_and_forgets(model, monkeypatch):
    answers = Answers(model, cache_size=2)
    first = answers.predict("uno")
    assert answers.predict("uno") is first
    for text in ("dos", "tres"):
        answers.predict(text)
    assert answers.predict("uno") is not first
    assert Answers(model, 0).predict("uno") == first
    assert len(answers._cache.expire(time.monotonic() + CACHE_SECONDS)) == 2


def test_an_upload_that_is_dropped_halfway_is_swept(site):
    address, uploads = urlsplit(site.address), Path(site.uploads)
    with socket.create_connection((address.hostname, address.port)) as connection:
        connection.sendall(
            b"POST /gradio_api/upload HTTP/1.1\r\nHost: x\r\nContent-Length: 99999\r\n"
            b"Content-Type: multipart/form-data; boundary=b\r\n\r\n--b\r\n"
            b'Content-Disposition: form-data; name="files"; filename="a.txt"\r\n\r\nun secreto'
        )
        while not [path for path in uploads.iterdir() if path.is_file()]:
            time.sleep(0.05)
    sweep_partial_uploads(uploads, 60)
    assert [path for path in uploads.iterdir() if path.is_file()]
    sweep_partial_uploads(uploads, -1)
    assert not [path for path in uploads.iterdir() if path.is_file()]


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
    entered, release = hold(site.model, "_predict", lambda texts, _: len(texts) > 1)
    upload(page, labelled_file)
    while not entered.is_set():
        page.wait_for_timeout(50)
    assert call(site.address, "predict", STATEMENT)["text"] == STATEMENT
    release.set()
    expect(page.locator("#scored-file")).to_be_enabled()
    expect(page.locator("#scored-table")).to_be_visible()

    def kept():
        return {path.name for path in Path(site.uploads).rglob("own*")}

    assert kept() == {"own.csv", "own-scored.csv"}
    assert site.page.delete_cache == (60, 1800)
    time.sleep(1.1)
    delete_files_created_by_app(site.page, age=1)
    assert kept() == set()
