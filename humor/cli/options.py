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
Column = Annotated[str | None, Option(help="The column that holds the tweets, or a dotted path into JSON.")]
# Dialogue jokes start with a dash, and must not be taken for options.
DASHES_ARE_TEXT = {"ignore_unknown_options": True}
JokeShare = Annotated[
    str | None,
    Option(help="The share of your tweets that are jokes, as 0.05 or 5%. It moves the threshold too."),
]
FileJokeShare = Annotated[
    str | None, Option(help="The share of the rows that are jokes, as 0.05 or 5%, or auto to estimate it.")
]
Threshold = Annotated[str | None, Option(help="The probability from which a tweet is called a joke.")]
LabelColumn = Annotated[
    str | None,
    Option("--label-column", "--label", help="The column that says which rows are jokes. Default: is_humor."),
]
Encoding = Annotated[str | None, Option(help="Such as utf-8, cp1252 or mac-roman. Default: detected.")]
Header = Annotated[
    bool | None,
    Option("--header/--no-header", help="Whether a table has one. Default: detected.", show_default=False),
]
SkipRetweets = Annotated[bool, Option("--skip-retweets", "--no-retweets", help="Leave retweets out.")]
Member = Annotated[str | None, Option(help="Which encoder. Default: the first.")]
Fold = Annotated[int, Option(help="Which of its folds.")]
Device = Annotated[
    str | None,
    Option(help="For half-precision encoders: cpu, cuda or mps. Default: $HUMOR_DEVICE, else cpu."),
]
