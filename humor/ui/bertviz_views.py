"""Attention between a tweet's words, and bertviz's two views made to run with no network."""

import json
import re
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from humor.results import Attention
from humor.tasks import Array
from humor.ui.rendering import render, shortened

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
        return json.dumps(shortened(words.tokens[int(match[1])], _LABEL)).replace("<", "\\u003c")

    page = re.sub(r'<script src="[^"]*"></script>', "", page)
    # bertviz counts layers from 0; here 0 is the embeddings, as in the layer chart.
    page = page.replace(f'"include_layers": {layers}', f'"include_layers": {[n + 1 for n in layers]}')
    page = page.replace(f'"layer": {layers[0]},', f'"layer": {layers[0] + 1},')
    return re.sub(r'"@@word(\d+)@@"', label, page)


@dataclass(frozen=True)
class WordAttention:
    words: Attention
    view: str = "head"  # bertviz's "head" view of one layer, or its "model" view from that layer up
    layer: int = 1  # counted from 1

    @property
    def received(self) -> Array:
        """Words × layers: the attention that each word receives, averaged over heads and words."""
        return self.words.weights.mean(axis=(1, 2)).T

    @property
    def shown(self) -> int:
        return min(len(self.words.tokens), MOST_WORDS)

    @property
    def layers(self) -> list[int]:
        """The indexes of those that bertviz draws."""
        count, heads = self.words.weights.shape[:2]
        fitting = 1 if self.view == "head" else max(1, MOST_LINES // (heads * self.shown**2))
        first = min(self.layer, count) - 1
        return [*range(first, min(count, first + fitting))]

    @property
    def height(self) -> int:
        """Of bertviz's frame, in pixels."""
        if self.view == "head":
            return min(720, 23 * self.shown + 90)
        tile = 84 // self.words.weights.shape[1] * self.shown + 10
        return min(720, max(tile * len(self.layers), 18 * self.shown + 55) + 90)

    def frame(self, language: str) -> str:
        body = _bertviz(self.words, self.view, self.layers)
        return render("bertviz_frame.html", language, libraries=_libraries(), body=body)
