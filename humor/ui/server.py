"""Start the page, with settings fit for a public host."""

import os
from importlib import import_module
from threading import Thread

import gradio as gr

from humor.errors import HumorError
from humor.files.table import Limits
from humor.language import is_foreign
from humor.model import Model
from humor.ui.page import build_page
from humor.ui.rendering import STATIC, render


def _setting(name: str, default: int) -> int:
    value = os.environ.get(name) or str(default)
    if not value.isdecimal() or int(value) < 1:
        raise HumorError(f"{name} must be a whole number above 0, not {value!r}.")
    return int(value)


def launch(model: Model, host: str | None = None, port: int | None = None) -> gr.Blocks:
    """Start serving in the background, within the limits that the environment sets."""
    limits = Limits(_setting("HUMOR_MAX_MB", 50), _setting("HUMOR_MAX_ROWS", 100_000))
    page = build_page(model, limits, _setting("HUMOR_QUEUE", 64))
    try:
        page.launch(
            server_name=host,
            server_port=port,
            theme=gr.themes.Default(
                primary_hue="violet",
                font=["system-ui", "sans-serif"],
                font_mono=["ui-monospace", "monospace"],
            ).set(  # the default violet is too pale under white text
                button_primary_background_fill="*primary_600",
                button_primary_background_fill_hover="*primary_700",
            ),
            css_paths=[STATIC / "page.css"],
            head=render("head.html", "en"),
            max_file_size=limits.bytes,
            state_session_capacity=500,
            footer_links=["api"],
            share=False,
            run_history=False,
            enable_monitoring=False,
            mcp_server=False,
            ssr_mode=False,
            quiet=True,
            prevent_thread_lock=True,
        )
    except OSError as error:
        raise HumorError(
            "Cannot listen there: the port is taken, or the host is not this machine's. Try another --port."
        ) from error
    return page


def _warm_up() -> None:
    """Both libraries take seconds to load. Better now than at the first visitor's first tweet."""
    is_foreign("¿Es un chiste o no?")
    import_module("bertviz")


def serve(model: Model, host: str | None = None, port: int | None = None) -> None:
    """Serve until interrupted."""
    page = launch(model, host, port)
    print(f"Running on {page.local_url}", flush=True)
    Thread(target=_warm_up, daemon=True).start()
    page.block_thread()
