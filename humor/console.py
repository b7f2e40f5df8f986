"""How every command of the project ends: one line for an error, silence for an interruption."""

import os
import sys

import typer

from humor.errors import HumorError


def make_app(description: str) -> typer.Typer:
    # Typer's own tracebacks can show local variables, a token or a tweet among them.
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )


def notify(message: str) -> None:
    print(message, file=sys.stderr)


def run_app(app: typer.Typer, name: str) -> None:
    try:
        try:
            app(prog_name=name)
        finally:
            sys.stdout.flush()
    except HumorError as error:
        notify(f"Error: {error}")
        sys.exit(1)
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        notify(f"Error: {error}")
        sys.exit(1)
