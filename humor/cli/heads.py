"""`humor heads`"""

from typing import Annotated

from typer import Option

import humor
from humor.cli.options import Json, Source, Texts
from humor.cli.texts import answer_each


def heads(
    text: Texts = None,
    as_json: Json = False,
    member: Annotated[str | None, Option(help="Which encoder. Default: the first.")] = None,
    fold: Annotated[int, Option(help="Which of its folds.")] = 0,
    model: Source = None,
) -> None:
    """List the attention heads that matter most: what the text loses without each."""
    loaded = humor.load(model)
    answer_each(lambda each: loaded.heads(each, member, fold), text, as_json)
