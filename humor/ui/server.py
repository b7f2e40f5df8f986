"""Start the page, with settings fit for a public host."""

import os
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from threading import Thread

import gradio as gr
from gradio.utils import get_upload_folder

from humor.errors import HumorError
from humor.files.table import Limits
from humor.language import is_foreign
from humor.model import Model
from humor.ui.answers import Answers
from humor.ui.page import SWEEP_SECONDS, build_page
from humor.ui.rendering import STATIC, render
from humor.ui.zerogpu import BorrowedGpu

_STALLED_SECONDS = 300
_PRIVATE_NETWORKS = "127.0.0.1,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16"


def _setting(name: str, default: int, least: int = 1) -> int:
    value = os.environ.get(name) or str(default)
    if not value.isdecimal() or int(value) < least:
        raise HumorError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


def sweep_partial_uploads(folder: Path, seconds: float) -> None:
    """Gradio writes an upload to a temporary file, and forgets that if the upload is dropped halfway."""
    for path in folder.glob("tmp*"):
        with suppress(FileNotFoundError):
            if path.is_file() and time.time() - path.stat().st_mtime > seconds:
                path.unlink()


def _keep_sweeping(page: gr.Blocks, answers: Answers, uploads: Path) -> None:
    while page.is_running:
        sweep_partial_uploads(uploads, _STALLED_SECONDS)
        answers.forget_old()
        time.sleep(SWEEP_SECONDS)


def launch(model: Model, host: str | None = None, port: int | None = None) -> gr.Blocks:
    """Start serving in the background, within the limits that the environment sets."""
    limits = Limits(_setting("HUMOR_MAX_MB", 50), _setting("HUMOR_MAX_ROWS", 100_000))
    answers = Answers(model, _setting("HUMOR_CACHE", 256, least=0), BorrowedGpu.if_useful(model))
    page = build_page(answers, limits, _setting("HUMOR_QUEUE", 64))
    if os.environ.get("SPACE_ID"):  # uvicorn then takes a visitor's address from the Space's proxies
        os.environ.setdefault("FORWARDED_ALLOW_IPS", _PRIVATE_NETWORKS)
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
            pwa=False,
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
    Thread(target=_keep_sweeping, args=(page, answers, Path(get_upload_folder())), daemon=True).start()
    return page


def _warm_up() -> None:
    """These libraries take seconds to load. Better now than at the first visitor's first tweet."""
    is_foreign("¿Es un chiste o no?")
    import_module("lightgbm")
    import_module("bertviz")


def serve(model: Model, host: str | None = None, port: int | None = None) -> None:
    """Serve until interrupted."""
    page = launch(model, host, port)
    print(f"Running on {page.local_url}", flush=True)
    Thread(target=_warm_up, daemon=True).start()
    page.block_thread()
