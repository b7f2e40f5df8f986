import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from humor.files.reading import read_table
from humor.files.table import Table
from humor.files.writing import write_table
from tests.browser import running
from tests.conftest import HOSTILE, JOKE, STATEMENT

BOX = "#tweet textarea"


def type_tweet(page, text):
    page.fill(BOX, text)
    for view in ("verdict", "explanation", "bertviz"):
        expect(page.locator(f"#{view} [data-for]")).to_have_attribute("data-for", text)


def drawn_lines(page, view):
    frame = page.frame_locator(f"iframe[title$='{view} view']")
    expect(frame.locator("line").first).to_be_attached()
    return frame.locator("line").evaluate_all(
        "all => all.filter(l => l.getAttribute('stroke-opacity') > 0).length"
    )


def choose(page, label, option):
    page.get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()


def upload(page, path):
    page.get_by_role("tab", name="File").click()
    page.set_input_files("#upload input[type=file]", path)
    expect(page.locator("#upload a[download]")).to_be_visible()
    page.click("#score")


def assert_harmless(page):
    assert page.locator("img[src=x], b:text-is('hola')").count() == 0
    assert not any(frame.evaluate("window.hacked") for frame in page.frames)


def test_typing_a_tweet_shows_the_verdict_and_why(site, visit, model):
    page, expected = visit(site), model.predict(JOKE)
    expect(page.locator("#verdict")).to_contain_text("Type a tweet")
    expect(page.get_by_text("Spanish tweets only")).to_be_visible()
    page.locator(BOX).press_sequentially(JOKE)
    verdict = page.locator("#verdict")
    expect(verdict.locator("[data-for]")).to_have_attribute("data-for", JOKE)
    expect(verdict.locator("h2")).to_have_text(f"It is a joke {expected.joke_probability:.1%}")
    for part in (
        f"threshold {expected.threshold:.0%}",
        f"{expected.funniness:.2f}",
        "typical error",
        "How it works",
    ):
        expect(verdict).to_contain_text(part)
    for task in ("joke", "funniness"):
        table = page.locator(f"#contributions [data-task={task}]")
        *shares, total = (
            float(t.strip("% \n")) for t in table.locator(".share, .total td").all_inner_texts()
        )
        assert sum(shares) == pytest.approx(total)
        expect(table).to_contain_text("folds")
    expect(page.locator("#explanation [data-for]")).to_have_attribute("data-for", JOKE)
    assert {*page.locator(".tinted").all_text_contents()} == {JOKE}
    assert page.locator(".pair").count() == 5
    assert page.locator(".layers .meter").count() == len(model.attention(JOKE).weights) + 1
    expect(page.locator("#heatmap")).to_contain_text("not what decides")

    page.fill(BOX, "a" * 25_001)
    expect(verdict).to_contain_text("the limit is 25,000")
    page.fill(BOX, "")
    expect(verdict).to_contain_text("Type a tweet")
    expect(page.locator(".tinted")).to_have_count(0)


def test_both_bertviz_views_draw_280_characters_in_the_dark(site, visit):
    page = visit(site, color_scheme="dark")
    type_tweet(page, ((STATEMENT + " ") * 4)[:280])
    assert drawn_lines(page, "Head") > 1000
    colour = (
        page.frame_locator("iframe").locator("text").first.evaluate("text => getComputedStyle(text).fill")
    )
    assert colour == "rgb(255, 255, 255)"
    expect(page.locator("#heatmap")).not_to_contain_text("<s>")
    page.get_by_label("Show special tokens").check()
    expect(page.locator("#heatmap")).to_contain_text("<s>")
    page.get_by_label("Model view").check()
    assert drawn_lines(page, "Model") > 1000
    choose(page, "Layer", "2")
    expect(page.locator("#bertviz")).to_contain_text("Layers 2 to")


def test_markup_stays_text_in_every_view(site, visit, tmp_path):
    page = visit(site)
    type_tweet(page, HOSTILE)
    assert {*page.locator(".tinted").all_text_contents()} == {HOSTILE}
    for view in ("Head", "Model"):
        page.get_by_label(f"{view} view", exact=True).check()
        assert drawn_lines(page, view) > 100
        assert_harmless(page)
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(tmp_path / "saved.html")
    saved = page.context.new_page()
    saved.goto((tmp_path / "saved.html").as_uri())
    assert saved.locator(".tinted").first.text_content() == HOSTILE
    assert drawn_lines(saved, "Model") > 100
    assert_harmless(saved)

    page.get_by_role("button", name="Edit and compare").click()
    expect(page.locator("#after textarea")).to_have_value(HOSTILE)
    page.fill("#after textarea", f"{HOSTILE} <img src=x>")
    expect(page.locator("#comparison ins")).to_have_text("<img src=x>")
    write_table(Table(["text", "is_humor"], [[HOSTILE, "1"], [HOSTILE, "0"]]), tmp_path / "a.csv")
    upload(page, tmp_path / "a.csv")
    expect(page.locator(".mistakes")).to_contain_text(HOSTILE)
    expect(page.locator("#scored-table")).to_contain_text(HOSTILE)
    assert_harmless(page)


def test_a_link_carries_its_tweet_in_the_fragment(site, visit):
    text = "100% & más #1 + 😂\n-¿sí?"
    page, asked = visit(site, permissions=["clipboard-read", "clipboard-write"]), []
    page.on("request", lambda request: asked.append(request.url + request.headers.get("referer", "")))
    type_tweet(page, text)
    page.click("#copy-link")
    expect(page.locator("#copy-link")).to_have_attribute("data-done", "Link copied")
    link = page.evaluate("navigator.clipboard.readText()")
    assert link == f"{site.address}/#{urlencode({'t': text})}"
    assert not any("100%25" in url for url in asked)
    other = visit(site, link.removeprefix(f"{site.address}/"))
    expect(other.locator("#verdict [data-for]")).to_have_attribute("data-for", text)


def test_spanish_on_a_phone_by_keyboard(site, visit):
    page = visit(site, locale="es-MX", viewport={"width": 360, "height": 740})
    expect(page.get_by_role("heading", name="¿Es un chiste?")).to_be_visible()
    page.locator("[data-tweet]").first.press("Enter")
    expect(page.locator("#verdict h2")).to_contain_text("Es un chiste")
    expect(page.locator("#explanation")).to_contain_text("Qué palabras deciden")
    expect(page.get_by_label("Mostrar tokens especiales")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_labelled_file_from_upload_to_explanation(site, visit, labelled_file, tmp_path):
    page = visit(site)
    upload(page, labelled_file)
    expect(page.locator("#file-summary h2")).to_contain_text("Scored 160 of 160 rows")
    assert sum(map(int, page.locator(".histogram .number").all_inner_texts())) == 160
    assert sum(map(int, page.locator(".confusion th + td, .confusion td + td").all_inner_texts())) == 160
    assert page.locator(".calibration circle").count() > 1
    with page.expect_download() as download:
        page.locator("#scored-file a").click()
    download.value.save_as(tmp_path / "scored.csv")
    scored = read_table(tmp_path / "scored.csv")
    assert scored.texts() == read_table(labelled_file).texts()

    first = page.locator("#scored-table [data-row][data-col='1']").first
    funniest = max(scored.rows, key=lambda row: float(row[scored.columns.index("expected_funniness")]))[1]
    expect(first).to_contain_text(funniest)
    heading = page.locator("#scored-table th", has_text="joke probability").last
    heading.hover()
    heading.locator(".cell-menu-button").click()
    page.get_by_role("menuitem", name="Sort ascending").click()
    expect(first).not_to_contain_text(funniest)
    shown = first.inner_text().split()
    first.click()
    expect(page.locator(".tinted").first).to_have_text(re.compile(r"\s+".join(map(re.escape, shown[:5]))))


def test_a_column_is_offered_and_limits_are_stated(site, visit, tmp_path):
    page = visit(site)
    (tmp_path / "a.csv").write_text("autor;ocurrencia\nana;hola\n")
    upload(page, tmp_path / "a.csv")
    expect(page.locator("#file-summary")).to_contain_text("Choose the column")
    choose(page, "Text column", "ocurrencia")
    page.click("#score")
    expect(page.locator("#scored-table")).to_contain_text("hola")
    page.fill("#drafts textarea", "otro")
    page.click("#score")
    expect(page.locator("#file-summary")).to_contain_text("both a file and pasted drafts")

    page = visit(site)
    page.get_by_role("tab", name="File").click()
    expect(page.get_by_text("up to 1 MB and 500 rows")).to_be_visible()
    (tmp_path / "big.txt").write_text("a" * 2**21)
    page.set_input_files("#upload input[type=file]", tmp_path / "big.txt")
    expect(page.locator(".toast-body")).to_contain_text(re.compile("size", re.IGNORECASE))
    page = visit(site)
    page.get_by_role("tab", name="File").click()
    for drafts, outcome in (("hola\n" * 501, "limit of 500 rows"), ("uno\ndos", "Scored 2 of 2")):
        page.fill("#drafts textarea", drafts)
        page.click("#score")
        expect(page.locator("#file-summary")).to_contain_text(outcome)


def test_the_model_tab_shows_the_loaded_bundles_scores(site, visit, model):
    page = visit(site)
    page.get_by_role("tab", name="Model").click()
    expect(page.locator("#model")).to_contain_text(f"{model.manifest.scores.blend.test['f1']:.4f}")
    expect(page.locator("#model")).to_contain_text("0.821, 0.816, 0.810")


def test_ten_encoders_show_every_view(smoke_model, visit, tmp_path):
    with running(smoke_model, tmp_path) as other:
        page = visit(other)
        type_tweet(page, JOKE)
        expect(page.locator("#contributions")).to_contain_text("bert-regressor")
        expect(page.locator("#explanation")).to_contain_text("each encoder's first")
        page.get_by_label("Explain with all folds").check()
        expect(page.locator("#explanation")).not_to_contain_text("each encoder's first")
        before = page.locator(".heatmap").inner_html()
        choose(page, "Encoder and fold", "bert-regressor, fold 4")
        page.wait_for_function("old => document.querySelector('.heatmap').innerHTML !== old", arg=before)
        assert drawn_lines(page, "Head") > 100
        page.close()
