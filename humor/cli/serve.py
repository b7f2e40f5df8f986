"""`humor serve`"""

from typing import Annotated

from typer import Option

import humor
from humor.cli.options import Source


def serve(
    host: Annotated[str | None, Option(help="Default: $GRADIO_SERVER_NAME, else 127.0.0.1.")] = None,
    port: Annotated[
        int | None, Option(min=1, max=65535, help="Default: the first free one from 7860.")
    ] = None,
    model: Source = None,
) -> None:
    """Serve the page and its API."""
    loaded = humor.load(model)
    from humor.ui.server import serve as serve_page

    serve_page(loaded, host, port)
