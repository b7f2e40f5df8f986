"""`humor explain`"""

from typing import Annotated

from typer import Option

import humor
from humor.cli.options import Json, Source, Texts
from humor.cli.texts import answer_each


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
    answer_each(lambda each: loaded.explain(each, all_folds=all_folds), text, as_json)
