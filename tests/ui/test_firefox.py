"""The page in Firefox. Playwright cannot drive Debian's, so Mozilla's Marionette does."""

import shutil

import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette

from benchmarks.process import free_port
from humor.ui.views import VIEWS
from tests.conftest import STATEMENT

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")


@pytest.fixture
def firefox(tmp_path):
    if not FIREFOX:
        pytest.skip("Firefox is not installed")
    browser = Marionette(
        bin=FIREFOX,
        port=free_port(),
        headless=True,
        workspace=str(tmp_path),
        gecko_log=str(tmp_path / "gecko.log"),
    )
    browser.start_session()
    browser.timeout.implicit = 60
    yield browser
    browser.cleanup()


def test_firefox_explains_a_tweet_takes_a_word_out_and_switches_language(site, firefox):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    firefox.navigate(site.address)
    find("#words .tinted")
    find("#tweet textarea").clear()
    find("#tweet textarea").send_keys(STATEMENT)
    for name in (view.name for view in VIEWS if not view.in_lab):
        find(f'#{name} [data-for="{STATEMENT}"]')
    find("[role=tab][data-tab-id=attention]").click()
    for name in ("map", "head", "neurons", "similar", "bertviz"):
        find(f'#{name} [data-for="{STATEMENT}"]')
    find("[role=tab][data-tab-id=tweet]").click()
    assert find("#verdict h2").text == "It is not a joke."
    find("#words [data-word='1']").click()
    assert "cierran" in find("#verdict .removal").text
    find("[data-language=es]").click()
    Wait(firefox, timeout=60).until(lambda _: firefox.title == "¿Es un chiste?")
    assert find("#tweet textarea").get_property("value") == STATEMENT
