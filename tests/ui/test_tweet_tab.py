from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.sync_api import expect

from humor.files.table import Table
from humor.files.writing import write_table
from humor.ui.views import EXAMPLES, VIEWS
from tests.browser import running
from tests.conftest import HOSTILE, JOKE
from tests.ui.steps import (
    BOX,
    assert_harmless,
    download,
    drawn_lines,
    press,
    probability,
    shows,
    type_tweet,
    upload,
)


def test_the_first_screen_has_a_scored_example_and_needs_no_scrolling(site, visit):
    page = visit(site, viewport={"width": 1280, "height": 800})
    shows(page, EXAMPLES["Jokes"][0])
    expect(page.locator("#verdict h2")).to_have_text("It is a joke.")
    expect(page.locator("#words .takeaway")).to_contain_text("What weighs most toward a joke")
    for part in ("#tweet", "#examples", "#verdict", "#words", "#contributions svg"):
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] <= 800, part


def test_typing_a_tweet_shows_the_verdict_and_why(site, visit, model):
    page, expected = visit(site), model.predict(JOKE)
    page.locator(BOX).press_sequentially(JOKE)
    shows(page, JOKE, [view.name for view in VIEWS if not view.in_lab])
    verdict = page.locator("#verdict")
    expect(verdict.locator(".chance b")).to_have_text(f"{expected.joke_probability:.0%}")
    expect(verdict).to_contain_text(f"{expected.funniness:.1f} out of 5")
    *shares, total = page.locator("#contributions svg :is(.share, .total)").all_text_contents()
    assert f"{sum(map(int, shares))}%" == total == f"{expected.joke_probability:.0%}"
    assert {*page.locator(".tinted").all_text_contents()} == {JOKE}
    assert page.locator("#reading circle").count() == len(model.explain(JOKE).words)
    assert page.locator("#pairs .arc").count() > 0
    expect(page.locator("#layers .takeaway")).to_contain_text("The reader")

    for text, prompt in [
        ("I have already lost two weeks with this diet.", "does not look like Spanish"),
        ("a" * 25_001, "the limit is 25,000"),
        ("https://t.co/abc", "Links are not read"),
        ("", "Type a tweet"),
    ]:
        page.fill(BOX, text)
        expect(verdict).to_contain_text(prompt)
    expect(page.locator(".tinted")).to_have_count(0)


def test_words_are_taken_out_by_click_or_key_and_put_back(site, visit, model):
    page = visit(site)
    type_tweet(page, "Mi gato come poco")
    page.locator("#words [data-word]", has_text="gato").click()
    page.locator("#words [data-word]", has_text="poco").press("Enter")
    expect(page.locator("#verdict .removal")).to_contain_text("“gato”, “poco”")
    assert probability(page) == pytest.approx(model.predict("Mi come").joke_probability)
    press(page, "Put everything back")
    expect(page.locator("#verdict .removal")).to_have_count(0)
    assert probability(page) == pytest.approx(model.predict("Mi gato come poco").joke_probability)


def test_the_card_and_every_chart_can_be_saved(site, visit, tmp_path):
    page = visit(site)
    type_tweet(page, JOKE)
    card = Image.open(download(page, page.get_by_role("button", name="Save picture"), tmp_path))
    assert (card.format, card.width) == ("PNG", 1200)
    assert len(card.getcolors(10**6)) > 100
    buttons = page.locator("#tab-tweet .do-save-chart:visible").all()
    charts = {download(page, button, tmp_path) for button in buttons}
    assert {chart.stem for chart in charts} >= {"contributions", "reading", "pairs", "layers", "heatmap"}
    assert all(len([*ElementTree.parse(chart).iter()]) > 5 for chart in charts)


def test_markup_stays_text_in_every_view(site, visit, tmp_path):
    page = visit(site)
    type_tweet(page, HOSTILE)
    assert {*page.locator(".tinted").all_text_contents()} == {HOSTILE}
    assert_harmless(page)
    document = download(page, page.get_by_role("button", name="Download explanation"), tmp_path)
    saved = page.context.new_page()
    saved.goto(document.as_uri())
    assert saved.locator(".view").count() == len(VIEWS)
    assert saved.locator(".tinted").first.text_content() == HOSTILE
    assert drawn_lines(saved, "Model") > 100
    assert_harmless(saved)

    press(page, "Edit and compare")
    expect(page.locator("#after textarea")).to_have_value(HOSTILE)
    page.fill("#after textarea", f"{HOSTILE} <img src=x>")
    expect(page.locator("#comparison ins")).to_have_text("<img src=x>")
    write_table(Table(["text", "is_humor"], [[HOSTILE, "1"], [HOSTILE, "0"]]), tmp_path / "a.csv")
    upload(page, tmp_path / "a.csv")
    expect(page.locator("#file-summary .mistakes")).to_contain_text(HOSTILE)
    expect(page.locator("#scored-table")).to_contain_text(HOSTILE)
    assert_harmless(page)


def test_ten_encoders_show_every_view(smoke_model, visit, tmp_path):
    with running(smoke_model, tmp_path) as other:
        page = visit(other)
        type_tweet(page, JOKE)
        expect(page.locator("#contributions svg .folds").first).to_be_visible()
        expect(page.locator("#contributions")).to_contain_text("bert-regressor")
        expect(page.locator("#clues")).to_contain_text("each encoder's first")
        page.get_by_label("Explain with all folds").check()
        expect(page.locator("#clues")).not_to_contain_text("each encoder's first")
        page.close()
