"""`humor serve`"""

from typing import Annotated

from typer import Option

import humor
from humor.cli.options import Device, JokeShare, Source, Threshold


def serve(
    host: Annotated[str | None, Option(help="Default: $GRADIO_SERVER_NAME, else 127.0.0.1.")] = None,
    port: Annotated[
        int | None, Option(min=1, max=65535, help="Default: the first free one from 7860.")
    ] = None,
    model: Source = None,
    device: Device = None,
    joke_share: JokeShare = None,
    threshold: Threshold = None,
) -> None:
    """Serve the page and its API."""
    loaded = humor.load(model, device=device, joke_share=joke_share, threshold=threshold)
    from humor.ui.server import serve as serve_page

    serve_page(loaded, host, port)
