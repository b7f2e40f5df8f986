"""What holds on every tab: links, kept texts, language, narrow screens and accessibility."""

import re
from urllib.parse import urlencode

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.conftest import JOKE, STATEMENT
from tests.ui.steps import BOX, PHONE, TABS, download, open_tab, press, settle, shows, type_tweet, upload

BEFORE, AFTER = "#before textarea", "#after textarea"
CLIPBOARD = ["clipboard-read", "clipboard-write"]


def copied_link(page, message="Link copied"):
    press(page, "Copy link")
    expect(page.locator("#status")).to_contain_text(message)
    return page.evaluate("navigator.clipboard.readText()")


def test_a_link_carries_its_tweet_in_the_fragment(site, visit):
    text = "100% & más #1 + 😂\n-¿sí?"
    page, asked = visit(site, permissions=CLIPBOARD), []
    page.on("request", lambda request: asked.append(request.url + request.headers.get("referer", "")))
    type_tweet(page, text)
    fragment = f"#{urlencode({'t': text})}"
    assert copied_link(page) == f"{site.address}/{fragment}"
    assert not any("100%25" in url for url in asked)
    shows(visit(site, fragment), text)


def test_a_comparison_has_a_winner_a_download_and_a_link(site, visit, tmp_path):
    page = visit(site, f"#{urlencode({'tab': 'compare', 'a': STATEMENT})}", permissions=CLIPBOARD)
    expect(page.locator("#comparison")).to_contain_text("In the box “Edited”: The text is empty.")
    page.fill(AFTER, JOKE)
    expect(page.locator(".winner")).to_contain_text("The edited version wins")
    saved = download(page, page.get_by_role("button", name="Download comparison"), tmp_path)
    assert "The edited version wins" in saved.read_text("utf-8")

    page.fill(AFTER, "a" * 2500)
    other = visit(site, copied_link(page, "is cut").removeprefix(f"{site.address}/"))
    expect(other.locator("#status")).to_contain_text("only the start of a longer text")
    expect(other.locator(AFTER)).to_be_visible()
    expect(other.locator(AFTER)).to_have_value("a" * 2000)
    expect(other.locator(BEFORE)).to_have_value(STATEMENT)


def test_what_was_typed_is_never_lost(site, visit):
    page, draft = visit(site), "mi borrador " * 300
    page.fill(BOX, "lo mío")
    page.locator("#examples [data-tweet]").last.click()
    expect(page.locator(BOX)).not_to_have_value("lo mío")
    press(page, "Bring back what I typed")
    expect(page.locator(BOX)).to_have_value("lo mío")

    open_tab(page, "compare")
    page.fill(AFTER, draft)
    open_tab(page, "tweet")
    press(page, "Edit and compare")
    expect(page).to_have_url(re.compile("tab=compare&a=lo"))
    page.reload()
    expect(page.locator(".winner")).to_be_visible()
    for box, text in ((BOX, "lo mío"), (BEFORE, "lo mío"), (AFTER, draft)):
        expect(page.locator(box)).to_have_value(text)


def test_gradios_reload_waits_for_a_pause_in_the_typing_and_keeps_the_focus(site, visit):
    page = visit(site, "#tab=compare", locale="es-MX")
    page.fill(AFTER, "Mi borrador")
    expect(page.locator("#comparison")).to_contain_text("En la casilla «Original»: El texto está vacío.")
    page.locator(AFTER).evaluate(
        "box => box.addEventListener('input', () => setTimeout(() => location.reload()), {once: true})"
    )
    with page.expect_event("load"):
        page.keyboard.type(" sigue y sigue", delay=100)
    expect(page.locator(AFTER)).to_be_focused()
    page.keyboard.type(".")
    expect(page.locator(AFTER)).to_have_value("Mi borrador sigue y sigue.")


def test_the_language_switch_keeps_the_text_and_rewords_everything(site, visit, model):
    page = visit(site, locale="es-MX")
    expect(page).to_have_title("¿Es un chiste?")
    type_tweet(page, JOKE)
    funniness = f"{model.predict(JOKE).funniness:.1f}"
    expect(page.locator("#verdict")).to_contain_text(f"{funniness.replace('.', ',')} de 5")
    expect(page.get_by_role("button", name="Copiar enlace")).to_be_visible()
    press(page, "English")
    expect(page).to_have_title("Is it a joke?")
    expect(page.locator("html")).to_have_attribute("lang", "en")
    expect(page.locator("#verdict")).to_contain_text(f"{funniness} out of 5")
    expect(page.locator("#reading")).to_contain_text("Where the joke lands")
    expect(page.locator(BOX)).to_have_value(JOKE)


def test_the_model_tab_shows_the_loaded_bundle_and_its_mistakes(site, visit, model):
    page = visit(site)
    open_tab(page, "model")
    expect(page.locator(".leaderboard-chart").first).to_contain_text(
        f"{model.manifest.scores.blend.test['f1']:.3f}"
    )
    mistake = page.locator("#model [data-tweet]").first
    text = mistake.get_attribute("data-tweet")
    mistake.click()
    expect(page.locator(BOX)).to_be_visible()
    shows(page, text)


def every_tab_filled_and_unfolded(page, labelled_file):
    type_tweet(page, JOKE)
    open_tab(page, "attention")
    page.click("[data-layer='2']")
    shows(page, JOKE, ["head", "neurons", "similar", "bertviz"])
    settle(page)
    open_tab(page, "compare")
    page.fill(BEFORE, JOKE)
    page.fill(AFTER, STATEMENT)
    page.wait_for_selector(".winner")
    upload(page, labelled_file)
    page.wait_for_selector("#scored-table")
    settle(page)
    page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    for tab in TABS:
        open_tab(page, tab)
        yield tab


def test_nothing_scrolls_sideways_or_hides_on_a_phone(site, visit, labelled_file):
    page = visit(site, locale="es-MX", viewport=PHONE)
    too_wide = """all => all
        .filter(each => each.checkVisibility() && each.getBoundingClientRect().right > innerWidth)
        .map(each => each.outerHTML.slice(0, 80))"""
    for tab in every_tab_filled_and_unfolded(page, labelled_file):
        assert page.get_by_role("tab").count() == len(TABS)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], tab
        assert page.locator(f"#tab-{tab} :is(td, th, p, text, iframe)").evaluate_all(too_wide) == []


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_no_serious_fault(site, visit, labelled_file, theme):
    page = visit(site, color_scheme=theme)
    faults = [
        (tab, violation["id"], violation["nodes"][0]["html"][:200])
        for tab in every_tab_filled_and_unfolded(page, labelled_file)
        for violation in Axe().run(page).response["violations"]
        if violation["impact"] in ("serious", "critical")
    ]
    assert faults == []
