"""The `humor` command. Heavy imports wait inside the commands, so that --help answers at once."""

import io
import sys

from humor.cli import adapt, evaluate, explain, export, heads, predict, score, serve
from humor.cli.options import DASHES_ARE_TEXT
from humor.console import make_app, run_app

app = make_app("Is this Spanish tweet a joke, how funny is it, and why?")
app.command()(serve.serve)
app.command(context_settings=DASHES_ARE_TEXT)(predict.predict)
app.command(context_settings=DASHES_ARE_TEXT)(explain.explain)
app.command(context_settings=DASHES_ARE_TEXT)(heads.heads)
app.command()(score.score)
app.command()(evaluate.evaluate)
app.command()(adapt.adapt)
app.command()(export.export)


def _spell_out_short_option(arguments: list[str]) -> None:
    """Declared as an option of `explain`, -o would be found inside a tweet such as "-Doctor"."""
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    if options[1:2] == ["explain"] and "-o" in options:
        arguments[options.index("-o")] = "--output"


def main() -> None:
    _spell_out_short_option(sys.argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    run_app(app, "humor")
