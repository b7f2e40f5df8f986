"""The arguments and options that several commands take."""

from typing import Annotated

from typer import Argument, Option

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
