"""What a visitor does on the page."""

from playwright.sync_api import expect

BOX = "#tweet textarea"
PHONE = {"width": 375, "height": 740}
TABS = ("tweet", "attention", "compare", "file", "model")


def settle(page):
    page.wait_for_selector("body:not([data-working])")


def shows(page, text, views=("verdict", "words", "heatmap")):
    for view in views:
        expect(page.locator(f"#{view} [data-for]")).to_have_attribute("data-for", text)


def type_tweet(page, text):
    page.fill(BOX, text)
    shows(page, text)
    settle(page)


def open_tab(page, tab):
    page.click(f"[role=tab][data-tab-id={tab}]")
    expect(page.locator(f"#tab-{tab}")).to_be_visible()


def press(page, name):
    page.get_by_role("button", name=name).click()


def choose(page, label, option):
    page.get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()


def upload(page, path):
    open_tab(page, "file")
    page.set_input_files("#upload input[type=file]", path)
    expect(page.locator("#upload a[download]")).to_be_visible()
    page.click("#score")


def download(page, button, folder):
    with page.expect_download() as started:
        button.click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def probability(page):
    return float(page.locator("#verdict .headline").get_attribute("data-probability"))


def drawn_lines(page, view):
    frame = page.frame_locator(f"iframe[title$='{view} view']")
    expect(frame.locator("line").first).to_be_attached()
    return frame.locator("line").evaluate_all(
        "all => all.filter(l => l.getAttribute('stroke-opacity') > 0).length"
    )


def assert_harmless(page):
    assert page.locator("img[src=x], b:text-is('hola')").count() == 0
    assert not any(frame.evaluate("window.hacked") for frame in page.frames)
