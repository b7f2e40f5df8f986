"""The `humor` command. Heavy imports wait inside the commands, so that --help answers at once."""

import io
import json
import re
import sys
from collections.abc import Callable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

import humor
from humor.console import make_app, notify, run_app
from humor.results import Explanation, Prediction

if TYPE_CHECKING:
    from humor.files.scoring import Scored
    from humor.files.table import Table

app = make_app("Is this Spanish tweet a joke, how funny is it, and why?")

Source = Annotated[
    str | None,
    Option(
        "--model",
        help="A bundle's folder, or a Hub id as user/name[@revision]. Default: $HUMOR_MODEL, else built in.",
    ),
]
Texts = Annotated[list[str] | None, Argument(help="Without any, one tweet a line from standard input.")]
Json = Annotated[bool, Option("--json", help="Print JSON, one object a line.")]
Column = Annotated[str | None, Option(help="The column that holds the tweets.")]
# Dialogue jokes start with a dash, and must not be taken for options.
DASHES_ARE_TEXT = {"ignore_unknown_options": True}


class Format(StrEnum):
    TABLE = "table"
    HAHA2019 = "haha2019"
    HAHA2021 = "haha2021"


def _tweets(texts: list[str] | None) -> Iterator[tuple[str, str]]:
    """Each text, after the words that say where it stood."""
    for number, text in enumerate(texts or [], 1):
        if re.fullmatch(r"--[a-z][a-z-]*(=\S*)?|-[a-z]", text) and "--" not in sys.argv:
            raise BadParameter(f"there is no option {text}. To score it as a tweet, put -- before it.")
        yield (f"Text {number}: " if len(texts or []) > 1 else ""), text
    if not texts:
        if sys.stdin.isatty():
            notify("Type one tweet a line. End with Ctrl-D.")
        lines = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig", errors="surrogateescape")
        for number, line in enumerate(lines, 1):
            if line.strip():
                yield f"Line {number}: ", line.removesuffix("\n")


def _answer_each(
    answer: Callable[[str], Prediction | Explanation], texts: list[str] | None, as_json: bool
) -> None:
    """A text that is refused does not stop the others, but the command ends in failure."""
    from humor.plain import describe

    answered = refused = 0
    for place, text in [*_tweets(texts)] if texts else _tweets(None):
        try:
            result = answer(text)
        except humor.HumorError as error:
            notify(f"Error: {place}{error}")
            refused += 1
            continue
        for notice in result.notices:
            notify(place + notice.message)
        print(json.dumps(result.to_dict(), ensure_ascii=False) if as_json else describe(result), flush=True)
        answered += 1
    if refused:
        sys.exit(1)
    if not answered:
        raise humor.HumorError("The input is empty. Type a tweet to score.")


def _read(file: Path, column: str | None) -> "Table":
    from humor.files.reading import read_table

    table = read_table(file, column)
    if table.note:
        notify(table.note)
    return table


def _score(source: str | None, texts: list[str]) -> "Scored":
    from tqdm import tqdm

    from humor.files.scoring import score_texts

    model = humor.load(source)
    with tqdm(total=len(texts), unit=" tweets", disable=None, leave=False) as bar:
        scored = score_texts(model, texts, bar.update)
    if skipped := len(texts) - len(scored.positions):
        notify(f"{skipped:,} of {len(texts):,} rows were not scored: empty, only a link, or too long.")
    return scored


@app.command()
def serve(
    host: Annotated[str | None, Option(help="Default: $GRADIO_SERVER_NAME, else 127.0.0.1.")] = None,
    port: Annotated[
        int | None, Option(min=1, max=65535, help="Default: the first free one from 7860.")
    ] = None,
    model: Source = None,
) -> None:
    """Serve the page and its API."""
    loaded = humor.load(model)
    from humor.ui.server import serve as serve_page

    serve_page(loaded, host, port)


@app.command(context_settings=DASHES_ARE_TEXT)
def predict(text: Texts = None, as_json: Json = False, model: Source = None) -> None:
    """Say whether each text is a joke, and how funny."""
    _answer_each(humor.load(model).predict, text, as_json)


@app.command(context_settings=DASHES_ARE_TEXT)
def explain(
    text: Texts = None,
    as_json: Json = False,
    all_folds: Annotated[
        bool, Option("--all-folds", help="Explain with every fold of each encoder.")
    ] = False,
    model: Source = None,
) -> None:
    """Say why: words, word pairs, n-grams and layers."""
    loaded = humor.load(model)
    _answer_each(lambda each: loaded.explain(each, all_folds=all_folds), text, as_json)


@app.command()
def score(
    file: Annotated[
        Path, Argument(help="CSV, TSV, xlsx, JSON Lines, a tweet a line, or an X archive's tweets.js.")
    ],
    output: Annotated[
        Path | None,
        Option("--output", "-o", help=".csv, .tsv, .xlsx or .jsonl. Default: CSV on standard output."),
    ] = None,
    column: Column = None,
    layout: Annotated[Format, Option("--format", help="Every column, or a HAHA submission.")] = Format.TABLE,
    raw: Annotated[
        bool, Option("--raw", help="In a CSV or TSV file: no formula guard and no byte order mark.")
    ] = False,
    funniest_first: Annotated[bool, Option("--funniest-first", help="Sort by expected funniness.")] = False,
    model: Source = None,
) -> None:
    """Score every row of a file."""
    from humor.files import scoring
    from humor.files.writing import check_destination, write_csv, write_table

    if output:
        check_destination(output, file)
    table = _read(file, column)
    texts = table.texts(column)
    if layout != Format.TABLE:
        scoring.id_column(table)
    elif (names := scoring.result_columns(table)) != [*scoring.COLUMNS]:
        notify(f"The file already has result columns. They are kept; the new ones are {names[0]} and so on.")
    scored = _score(model, texts)
    result = scoring.lay_out(table, scored, layout, output.suffix if output else "", funniest_first)
    if output:
        write_table(result, output, raw=raw or layout != Format.TABLE)
    else:
        write_csv(result, sys.stdout, guarded=False)


@app.command()
def evaluate(
    gold_file: Annotated[Path, Argument(help="A file with the HAHA label columns.")],
    as_json: Json = False,
    column: Column = None,
    model: Source = None,
) -> None:
    """Print every metric that the file has labels for."""
    from humor.files.scoring import gold_labels
    from humor.metrics import TITLES, intervals

    table = _read(gold_file, column)
    texts, labels = table.texts(column), gold_labels(table)
    if labels is None:
        raise humor.HumorError(
            f"{gold_file} has no labels. They go in is_humor, funniness_average or humor_rating, "
            "humor_mechanism and humor_target."
        )
    scored = _score(model, texts)
    metrics, ranges = scored.measure(labels), intervals(scored.answers, scored.gold(labels))
    if not metrics:
        raise humor.HumorError(f"No row of {gold_file} has both a text and a label that this model answers.")
    if as_json:
        print(json.dumps({"rows": len(scored.positions), **metrics, "intervals": ranges}))
        return
    print(f"{f'{len(scored.positions):,} rows':<28}{'':<8}95% interval")
    for name, value in metrics.items():
        print(f"{TITLES[name]:<28}{value:<8.4f}{ranges[name][0]:.3f} – {ranges[name][1]:.3f}")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    run_app(app, "humor")
