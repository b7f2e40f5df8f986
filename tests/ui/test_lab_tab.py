from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import expect

from humor.explain.attention import by_word
from humor.files.table import Table
from humor.files.writing import write_table
from humor.ui import bertviz_views
from tests.browser import running
from tests.conftest import HOSTILE, JOKE, STATEMENT
from tests.ui.steps import BOX, PHONE, assert_harmless, drawn_lines, open_tab, press, settle, shows, upload

LAB_VIEWS = ("map", "switched", "head", "neurons", "similar", "bertviz")


def open_lab(visit, site, text, choices=None, **options):
    page = visit(site, "#" + urlencode({"tab": "attention", "t": text} | (choices or {})), **options)
    shows(page, text, LAB_VIEWS)
    settle(page)
    return page


def cell(page, name):
    return page.locator(f"[data-head='{name}']")


def is_open(page, name):
    expect(page.locator("#head h2")).to_have_attribute("data-open", name)
    expect(cell(page, name)).to_have_attribute("aria-current", "true")


def probability(page):
    settle(page)
    return float(page.locator("#switched .headline").get_attribute("data-probability"))


def test_the_choice_follows_keys_and_survives_a_new_tweet_and_a_link(site, visit, model):
    page = open_lab(visit, site, JOKE)
    layer, head = model.heads(JOKE).ranked()[0]
    is_open(page, f"{layer + 1}.{head + 1}")
    expect(page.locator("#head .takeaway")).to_contain_text(model.heads(JOKE).labels[layer][head])
    cell(page, "1.7").click()
    for key in ("ArrowUp", "ArrowDown", "ArrowDown", "ArrowLeft", "x"):
        page.keyboard.press(key)
    is_open(page, "3.6")
    page.fill("#lab-tweet textarea", STATEMENT)
    shows(page, STATEMENT, LAB_VIEWS)
    is_open(page, "3.6")
    expected = model.predict(STATEMENT, without_heads=[(2, 5)]).joke_probability
    assert probability(page) == pytest.approx(expected)

    page.wait_for_url("**/*head=3.6&off=3.6")
    other = visit(site, page.url[page.url.index("#") :])
    is_open(other, "3.6")
    expect(other.locator("#switched")).to_contain_text("Heads off: 1")
    open_tab(other, "tweet")
    shows(other, STATEMENT)


def test_a_layer_is_switched_off_and_later_attention_moves(site, visit, model):
    page = open_lab(visit, site, JOKE, {"head": "9.2", "off": "99.1_x"})
    assert probability(page) == pytest.approx(model.predict(JOKE).joke_probability)
    page.click("[data-layer='5']")
    expect(page.locator("#switched")).to_contain_text("Heads off: 12")
    expected = model.predict(JOKE, without_heads=[(4, head) for head in range(12)])
    assert probability(page) == pytest.approx(expected.joke_probability)
    expect(page.locator("#head .notice")).to_contain_text("of this head's attention")
    press(page, "Switch all on")
    expect(page.locator("#switched")).to_contain_text("Every head is on")

    page.click(".habit-finder summary")
    page.click("[data-find='looks at the next word']")
    labelled = np.equal(model.heads(JOKE).labels, "looks at the next word").sum()
    assert page.locator("[data-found=true]").count() == labelled > 0


def test_a_word_is_followed_to_its_query_and_a_similar_text_is_explained(site, visit, model, tmp_path):
    page = open_lab(visit, site, STATEMENT)
    word = page.locator(".arcs-chart [data-looks]", has_text="metro")
    word.hover()
    followed = page.locator(".arcs-chart .link:visible").evaluate_all("all => all.map(l => l.dataset.from)")
    assert {*followed} == {word.get_attribute("data-looks")}
    word.click()
    expect(page.locator("#neurons h2")).to_contain_text("Why “metro” looks at")

    expect(page.locator("#similar")).to_contain_text("A language model wrote")
    page.locator("#similar .example").first.click()
    nearest = model.similar(STATEMENT)[0].text
    expect(page.locator(BOX)).to_have_value(nearest)
    shows(page, nearest)

    write_table(Table(["text", "is_humor"], [[JOKE, "1"], [HOSTILE, "0"]]), tmp_path / "own.csv")
    upload(page, tmp_path / "own.csv")
    expect(page.locator("#scored-table")).to_be_visible()
    open_tab(page, "attention")
    expect(page.locator("#lab-tweet textarea")).to_have_value(nearest)
    page.get_by_label("My labelled file").check()
    expect(page.locator("#similar .example")).to_have_count(2)
    expect(page.locator("#similar")).to_contain_text(HOSTILE)


def test_bertviz_is_numbered_graded_and_readable_on_a_dark_spanish_phone(site, visit, model):
    text = "MMMMMMWWWWWWMMMM " + ((STATEMENT + " ") * 2)[:120].strip()
    page = open_lab(visit, site, text, {"head": "2.12"}, color_scheme="dark", viewport=PHONE, locale="es-ES")
    frame = page.frame_locator("#bertviz iframe")
    expect(frame.locator("text.square")).to_have_text([str(head) for head in range(1, 13)])
    colours = frame.locator("rect[width='20']").evaluate_all("all => all.map(r => r.getAttribute('fill'))")
    assert len({*colours}) == 12
    lines = frame.locator(".headAttention[head-index='11'] line")
    opacities = lines.evaluate_all("all => all.map(l => +l.getAttribute('stroke-opacity'))")
    assert opacities == pytest.approx(by_word(model.attention(text), text).weights[1, 11].ravel(), abs=1e-3)
    assert frame.locator("#left text").first.evaluate("text => text.getBBox().x") >= 0

    page.get_by_label("Todo el modelo").check()
    expect(frame.locator("text", has_text="Capas")).to_be_attached()
    frame.locator("#attn_background_0_7 ~ rect").click()
    expect(frame.locator("text.detail")).to_have_text("Capa 2, cabeza 8")
    popup = frame.locator("rect.detail")
    assert popup.evaluate("r => getComputedStyle(r).fill") == "rgb(17, 24, 39)"
    assert popup.evaluate("r => r.getBBox().x >= 0 && r.getBoundingClientRect().right <= innerWidth")


def test_every_patch_still_finds_its_place_in_bertviz(model):
    words = by_word(model.attention(JOKE), JOKE)
    for view, patches in bertviz_views.PATCHES.items():
        frame = bertviz_views.WordAttention(words, view).frame("en")
        assert [new for new in patches.values() if new not in frame] == []


def test_markup_stays_text_in_the_lab(site, visit):
    page = open_lab(visit, site, HOSTILE, {"head": "<img src=x>", "network": "<b>hola</b>"})
    page.get_by_label("Show special tokens").check()
    expect(page.locator("#head")).to_contain_text("<s>")
    for view in ("Head", "Model"):
        page.get_by_label(f"{view} view", exact=True).check()
        assert drawn_lines(page, view) > 100
        assert_harmless(page)


def test_any_member_and_fold_can_be_opened(smoke_model, visit, tmp_path):
    with running(smoke_model, tmp_path) as other:
        page = open_lab(visit, other, JOKE)
        expect(page.locator("#similar")).to_contain_text("carries no examples")
        page.select_option("#network-choice", label="bert-regressor, fold 4")
        expect(page.locator("#map")).to_contain_text("no say in the verdict")
        expect(page.locator(".do-switch-top")).to_have_text("Switch off the ten that make it funniest")
        layer, head = smoke_model.heads(JOKE, "bert-regressor", 4).ranked()[0]
        is_open(page, f"{layer + 1}.{head + 1}")
        page.close()
