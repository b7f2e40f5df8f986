import csv
import io
import json
import signal
import subprocess
import sys

import pytest

from humor.files.reading import read_table
from humor.files.scored import COLUMNS
from humor.ui.views import VIEWS
from tests.conftest import JOKE, ROOT, STATEMENT, python


def humor(*arguments, **options):
    return python("-m", "humor", *arguments, **options)


@pytest.fixture
def tweets(tmp_path):
    with (tmp_path / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["id", "text"], ["01", STATEMENT], ["02", JOKE], ["03", ""]])
    return tmp_path / "in.csv"


def test_help_imports_nothing_heavy():
    result = python("-X", "importtime", "-m", "humor", "--help")
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "gradio", "numpy", "transformers"}
    assert all(name in result.stdout for name in ("serve", "predict", "explain", "score", "evaluate"))


def test_predict_takes_tweets_that_start_with_a_dash(model):
    texts = [JOKE, "-Hola", "--Hola, ¿qué tal?", STATEMENT]
    lines = humor("predict", "--json", *texts).stdout.splitlines()
    assert [json.loads(line) for line in lines] == [model.predict(text).to_dict() for text in texts]


def test_a_mistyped_option_is_not_scored():
    result = humor("predict", "--jsno", "hola")
    assert (result.returncode, result.stdout) == (2, "")


def test_standard_input_goes_on_past_a_bad_line():
    result = humor("predict", input=f"{STATEMENT}\r\n\n{'a' * 30_000}\n{'ja ' * 300}\n")
    assert result.returncode == 1
    assert len(result.stdout.splitlines()) == 2
    assert result.stdout.startswith("not a joke")
    assert "Line 3: The text has 30,000" in result.stderr
    assert "Line 4: Only the first" in result.stderr


def test_explain(model):
    assert json.loads(humor("explain", "--json", JOKE).stdout) == model.explain(JOKE).to_dict()
    plain = humor("explain", JOKE + "\x1b[2J").stdout
    assert "abogado" in plain
    assert "by layer" in plain
    assert "\x1b" not in plain


def test_explain_writes_the_pages_download(tmp_path):
    humor("explain", JOKE, "-o", tmp_path / "x.html", "--language", "es", check=True)
    written = (tmp_path / "x.html").read_text("utf-8")
    assert all(f'class="hv view {view.name}"' in written for view in VIEWS)
    assert "Dónde llega el chiste" in written
    for arguments in (["uno", "dos", "-o", tmp_path / "y.html"], ["uno", "-o", tmp_path / "y.txt"]):
        assert humor("explain", *arguments).returncode == 2
    assert [path.name for path in tmp_path.iterdir()] == ["x.html"]


def test_score_prints_exact_text_and_guards_a_file(tweets, model):
    header, *rows = csv.reader(io.StringIO(humor("score", tweets).stdout))
    assert header == ["id", "text", *COLUMNS]
    assert [row[:2] for row in rows] == [["01", STATEMENT], ["02", JOKE], ["03", ""]]
    assert float(rows[1][2]) == pytest.approx(model.predict(JOKE).joke_probability, abs=1e-6)
    assert [row[3] for row in rows] == ["0", "1", ""]
    humor("score", tweets, "-o", tweets.with_name("out.csv"), "--funniest-first", check=True)
    assert "'-Doctor" in tweets.with_name("out.csv").read_text("utf-8")
    assert read_table(tweets.with_name("out.csv")).rows == [rows[1], rows[0], rows[2]]


@pytest.mark.parametrize(
    ("form", "header", "figure"),
    [
        ("haha2019", "id,is_humor,funniness_average", "expected_funniness"),
        ("haha2021", "id,is_humor,humor_rating,humor_mechanism,humor_target", "funniness"),
    ],
)
def test_submissions(tweets, model, form, header, figure):
    humor("score", tweets, "--format", form, "-o", tweets.with_name("out.csv"), check=True)
    lines = tweets.with_name("out.csv").read_text("utf-8").splitlines()
    assert lines[0] == header
    assert float(lines[1].split(",")[2]) == pytest.approx(getattr(model.predict(STATEMENT), figure), abs=1e-6)


def test_errors_are_one_line_and_the_input_is_never_overwritten(tweets):
    before = tweets.read_bytes()
    tweets.with_name("link.csv").symlink_to(tweets)
    for arguments, message in [
        (["score", tweets, "-o", tweets.with_name("link.csv")], "is the input"),
        (["score", tweets, "-o", "out.doc"], ".xlsx"),
        (["score", tweets.with_name("missing.csv")], "Cannot read"),
        (["evaluate", tweets], "no labels"),
        (["predict", " "], "empty"),
        (["serve", "--model", tweets.parent], "not a model bundle"),
    ]:
        result = humor(*arguments)
        errors = [line for line in result.stderr.splitlines() if not line.startswith("Reading the column")]
        assert (result.returncode, result.stdout, len(errors)) == (1, "", 1)
        assert message in errors[0]
    assert tweets.read_bytes() == before


def test_evaluate_prints_the_metrics_that_have_labels(tmp_path):
    (tmp_path / "gold.csv").write_text(f'texto;is_humor\n"{JOKE}";1\n{STATEMENT};1\n', "utf-8")
    printed = json.loads(humor("evaluate", "--json", tmp_path / "gold.csv").stdout)
    assert (printed["rows"], printed["recall"], printed["precision"]) == (2, 0.5, 1)
    assert "rmse_all" not in printed
    assert "0.6667" in humor("evaluate", tmp_path / "gold.csv").stdout


@pytest.mark.parametrize("ending", ["closed pipe", "interrupt"])
def test_it_ends_quietly(ending):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A test run in the background ignores interrupts, and its children would inherit that.
    listen = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(
        [sys.executable, "-m", "humor", "predict"], cwd=ROOT, bufsize=0, **pipes, **listen
    ) as process:
        process.stdin.write(b"hola\n")
        assert b"joke" in process.stdout.readline()
        if ending == "interrupt":
            process.send_signal(signal.SIGINT)
        else:
            process.stdout.close()
            process.stdin.write(b"otra\n")
        assert process.stderr.read().strip() == b""
        assert process.wait() != 0
