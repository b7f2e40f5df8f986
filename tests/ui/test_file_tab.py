from playwright.sync_api import expect

from humor.files.reading import read_table
from tests.ui.steps import BOX, choose, download, open_tab, press, upload


def test_a_labelled_file_from_upload_to_explanation(site, visit, labelled_file, tmp_path):
    page = visit(site)
    upload(page, labelled_file)
    expect(page.locator("#file-summary h2")).to_contain_text("Scored 160 of 160 rows")
    assert sum(map(int, page.locator(".histogram .figure").all_text_contents())) == 160
    assert sum(map(int, page.locator(".confusion th + td, .confusion td + td").all_inner_texts())) == 160
    assert page.locator(".calibration circle").count() > 1
    scored = read_table(download(page, page.locator("#scored-file a"), tmp_path))
    assert scored.texts() == read_table(labelled_file).texts()

    first = page.locator("#scored-table [data-tweet]").first
    funniest = max(scored.rows, key=lambda row: float(row[scored.columns.index("expected_funniness")]))[1]
    expect(first).to_have_attribute("data-tweet", funniest)
    page.locator("#scored-table .do-sort", has_text="row").click()
    expect(first).to_have_attribute("data-tweet", scored.texts()[0])
    first.click()
    expect(page.locator(BOX)).to_be_visible()
    expect(page.locator("#words [data-for]")).to_have_attribute("data-for", scored.texts()[0])


def test_a_column_is_offered(site, visit, tmp_path):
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


def test_limits_are_stated_in_the_chosen_language(site, visit, tmp_path):
    page = visit(site)
    open_tab(page, "file")
    expect(page.get_by_text("up to 1 MB and 500 rows")).to_be_visible()
    (tmp_path / "big.txt").write_text("a" * 2**21)
    page.set_input_files("#upload input[type=file]", tmp_path / "big.txt")
    expect(page.get_by_text("larger than the limit of 1 MB")).to_be_visible()
    for drafts, outcome in (("uno\ndos", "Scored 2 of 2"), ("hola\n" * 501, "limit of 500 rows")):
        page.fill("#drafts textarea", drafts)
        page.click("#score")
        expect(page.locator("#file-summary")).to_contain_text(outcome)
    press(page, "Español")
    expect(page.locator("#file-summary")).to_contain_text("límite de 500 filas")
