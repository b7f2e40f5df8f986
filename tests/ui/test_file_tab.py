import threading
import time

import pytest
from playwright.sync_api import expect

from humor.files.reading import read_table
from humor.files.scoring import Scoring
from tests.conftest import JOKE, STATEMENT
from tests.ui.steps import BOX, PHONE, choose, download, open_tab, press, upload


def test_a_labelled_file_from_upload_to_explanation(site, visit, labelled_file, tmp_path):
    page = visit(site)
    upload(page, labelled_file)
    expect(page.locator("#file-headline h2")).to_contain_text("Scored 160 of 160 rows")
    assert sum(map(int, page.locator(".histogram .figure").all_text_contents())) == 160
    assert sum(map(int, page.locator(".confusion th + td, .confusion td + td").all_inner_texts())) == 160
    assert page.locator(".calibration circle").count() > 1
    scored = read_table(download(page, page.locator("#scored-file"), tmp_path))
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
    expect(page.locator("#file-headline")).to_contain_text("Choose the column")
    choose(page, "Text column", "ocurrencia")
    page.click("#score")
    expect(page.locator("#scored-table")).to_contain_text("hola")
    page.fill("#drafts textarea", "otro")
    page.click("#score")
    expect(page.locator("#file-headline")).to_contain_text("both a file and pasted drafts")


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
        expect(page.locator("#file-headline")).to_contain_text(outcome)
    press(page, "Español")
    expect(page.locator("#file-headline")).to_contain_text("límite de 500 filas")


@pytest.fixture
def endless(monkeypatch):
    """A file of more than five rows never ends. The event is set when its run is dropped."""
    dropped, steps = threading.Event(), Scoring.steps

    def endless_steps(self):
        try:
            while len(self._texts) > 5:
                time.sleep(0.1)
                yield 1
            yield from steps(self)
        except GeneratorExit:
            dropped.set()
            raise

    monkeypatch.setattr(Scoring, "steps", endless_steps)
    return dropped


@pytest.mark.parametrize("ending", ["another file", "cancel", "leave"])
def test_a_long_run_shows_progress_and_makes_room(site, visit, labelled_file, tmp_path, endless, ending):
    page, small = visit(site), tmp_path / "cinco.txt"
    small.write_text("uno\ndos\ntres\ncuatro\ncinco\n")
    upload(page, labelled_file)
    page.wait_for_function("document.querySelector('#file-headline progress')?.value > 2")
    if ending == "cancel":
        page.click("#cancel")
        expect(page.locator("#file-headline")).to_contain_text("cancelled")
        assert endless.wait(30)
    if ending == "leave":
        page.close()
        page = visit(site)
    else:
        page.locator("#upload").get_by_label("Clear").click()
    upload(page, small)
    expect(page.locator("#file-headline")).to_contain_text("Scored 5 of 5 rows")
    expect(page.locator("#file-headline")).to_contain_text("From cinco.txt, column “text”")
    expect(page.locator(".metrics")).to_have_count(0)
    page.locator("#upload").get_by_label("Clear").click()
    expect(page.locator("#scored-table, .file-done")).to_have_count(0)


def test_labels_share_slices_and_formats_need_no_second_scoring(site, visit, tmp_path, monkeypatch, model):
    page = visit(site, viewport=PHONE)
    (tmp_path / "a.csv").write_text(
        f'autor;label;text\n@ana;0;"{JOKE}"\n@luis;0;{STATEMENT}\n@luis;1;Hola\n', "utf-8"
    )
    upload(page, tmp_path / "a.csv")
    expect(page.locator("#file-headline")).to_contain_text("If “label” says which rows are jokes")
    expect(page.locator("#scored-table td .word").first).to_be_in_viewport()
    expect(page.locator("#file-summary")).to_contain_text("as formulas: 4")
    monkeypatch.setattr(Scoring, "steps", None)

    choose(page, "Label column", "label")
    expect(page.locator(".metrics")).to_be_visible()
    choose(page, "Scores by column", "autor")
    expect(page.locator(".slices").first).to_contain_text("@luis")
    choose(page, "Share of jokes", "5%")
    moved = model.assuming(0.05).predict(JOKE).joke_probability
    expect(page.locator("#scored-table tbody tr").first).to_contain_text(f"{moved:.1%}")
    page.get_by_label("Exact CSV").check()
    expect(page.locator("#file-summary")).not_to_contain_text("as formulas")
    saved = download(page, page.locator("#scored-file"), tmp_path).read_text("utf-8")
    assert saved.splitlines()[1].startswith('@ana;0;"-Doctor')
    assert str(round(moved, 6)) in saved

    page.fill("#row-filter input", "LINEA")
    expect(page.locator("#scored-table tbody tr:visible")).to_have_count(1)
    page.locator("#file-summary .mistakes button", has_text="Doctor").click()
    expect(page.locator(BOX)).to_have_value(JOKE)
    expect(page.locator("#verdict")).to_be_in_viewport()
