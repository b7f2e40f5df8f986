"""Answer texts one by one, from the arguments or from standard input."""

import io
import json
import re
import sys
from collections.abc import Callable, Iterator

from typer import BadParameter

import humor
from humor.console import notify
from humor.results import Explanation, Heads, Prediction


def tweets(texts: list[str] | None) -> Iterator[tuple[str, str]]:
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


def answer_each(
    answer: Callable[[str], Prediction | Explanation | Heads], texts: list[str] | None, as_json: bool
) -> None:
    """A text that is refused does not stop the others, but the command ends in failure."""
    from humor.cli.plain_text import describe

    answered = refused = 0
    for place, text in [*tweets(texts)] if texts else tweets(None):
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
