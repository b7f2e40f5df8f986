"""`humor explain`"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import BadParameter, Option

import humor
from humor.cli.options import Device, JokeShare, Json, Source, Texts, Threshold
from humor.cli.texts import answer_each, tweets
from humor.console import notify

if TYPE_CHECKING:
    from humor.model import Model


def _write_document(
    texts: list[str] | None, output: Path, all_folds: bool, language: str, load: Callable[[], "Model"]
) -> None:
    from humor.ui.documents import explanation_document

    if output.suffix.lower() not in (".html", ".htm"):
        raise BadParameter("--output takes a file whose name ends in .html.")
    given = [text for _, text in tweets(texts)]
    if len(given) != 1:
        raise BadParameter(f"--output takes one tweet, not {len(given)}. Put it in quotes.")
    model = load()
    explanation = model.explain(given[0], all_folds=all_folds)
    for notice in explanation.notices:
        notify(notice.message)
    output.write_text(explanation_document(model, explanation, language), encoding="utf-8", newline="\n")


def explain(
    text: Texts = None,
    as_json: Json = False,
    all_folds: Annotated[
        bool, Option("--all-folds", help="Explain with every fold of each encoder.")
    ] = False,
    model: Source = None,
    device: Device = None,
    output: Annotated[
        Path | None, Option("--output", help="Write the HTML file that the page downloads. Also -o.")
    ] = None,
    language: Annotated[Literal["en", "es"], Option(help="Of that file.")] = "en",
    joke_share: JokeShare = None,
    threshold: Threshold = None,
) -> None:
    """Say why: words, word pairs, n-grams and layers."""
    if output and as_json:
        raise BadParameter("--output writes HTML, so it cannot go with --json.")
    load = partial(humor.load, model, device=device, joke_share=joke_share, threshold=threshold)
    if output:
        _write_document(text, output, all_folds, language, load)
        return
    loaded = load()
    answer_each(lambda each: loaded.explain(each, all_folds=all_folds), text, as_json)
