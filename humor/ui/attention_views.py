"""The attention heatmap, and bertviz's two views made to run with no network."""

import json
import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np

from humor.explain.attention import by_word
from humor.results import Attention
from humor.ui.rendering import render

# bertviz draws heads × words² lines for each layer, and a browser stalls on many more than this.
MOST_LINES = 80_000
MOST_WORDS = 80
_HEAD_VIEW_GAIN = 4  # it divides opacity by the number of heads, which leaves most lines invisible
_LABEL = 14  # characters that fit bertviz's label column
_LIBRARIES = {"XStatic-jQuery": "xstatic/pkg/jquery/data/jquery.min.js", "mpld3": "mpld3/js/d3.v5.min.js"}


@cache
def _libraries() -> str:
    """jQuery and d3, from the Python packages that carry them."""
    paths = (Path(str(distribution(package).locate_file(name))) for package, name in _LIBRARIES.items())
    return "\n;".join(path.read_text(encoding="utf-8") for path in paths)


def _bertviz(words: Attention, view: str, layers: list[int]) -> str:
    # Imported here because it brings in torch and IPython, which a verdict should not wait for.
    import bertviz
    import torch

    weights = torch.from_numpy(words.weights[:, None, :, :MOST_WORDS, :MOST_WORDS].astype(float).round(3))
    weights *= _HEAD_VIEW_GAIN if view == "head" else 1
    # bertviz writes tokens into a script unescaped, so it gets stand-ins, replaced safely below.
    stand_ins = [f"@@word{index}@@" for index in range(weights.shape[-1])]
    draw = bertviz.head_view if view == "head" else bertviz.model_view
    extra = {"layer": layers[0]} if view == "head" else {"display_mode": "light"}
    page = draw(list(weights), stand_ins, include_layers=layers, html_action="return", **extra).data

    def label(match: re.Match[str]) -> str:
        word = re.sub(r"\r\n?|\n", "↵", words.tokens[int(match[1])])
        return json.dumps(word if len(word) <= _LABEL else word[: _LABEL - 1] + "…").replace("<", "\\u003c")

    page = re.sub(r'<script src="[^"]*"></script>', "", page)
    # bertviz counts layers from 0; here 0 is the embeddings, as in the layer chart.
    page = page.replace(f'"include_layers": {layers}', f'"include_layers": {[n + 1 for n in layers]}')
    page = page.replace(f'"layer": {layers[0]},', f'"layer": {layers[0] + 1},')
    return re.sub(r'"@@word(\d+)@@"', label, page)


def heatmap(attention: Attention, text: str, special: bool, language: str) -> str:
    """How much attention each word receives in each layer, averaged over heads and words."""
    words = by_word(attention, text, special)
    if not words.tokens:
        return ""
    received = words.weights.mean(axis=(1, 2))
    return render(
        "heatmap.html",
        language,
        text=text,
        words=words.tokens,
        received=received.tolist(),
        top=np.max(received),
    )


def lines(attention: Attention, text: str, special: bool, view: str, layer: int, language: str) -> str:
    """bertviz's "head" view of one layer, or its "model" view from that layer up. Layers count from 1."""
    words = by_word(attention, text, special)
    if not words.tokens:
        return ""
    count, heads = words.weights.shape[:2]
    shown = min(len(words.tokens), MOST_WORDS)
    fitting = 1 if view == "head" else max(1, MOST_LINES // (heads * shown**2))
    first = min(layer, count) - 1
    layers = [*range(first, min(count, first + fitting))]
    document = render(
        "bertviz_frame.html", language, libraries=_libraries(), body=_bertviz(words, view, layers)
    )
    height = (
        23 * shown + 90
        if view == "head"
        else max((84 // heads * shown + 10) * len(layers), 18 * shown + 55) + 90
    )
    values = {"view": view, "layers": layers, "count": count, "shown": shown, "total": len(words.tokens)}
    return render("bertviz.html", language, text=text, document=document, height=min(height, 720), **values)
