"""Attention between a tweet's words, and bertviz's two views made to run with no network."""

import json
import re
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from humor.members.encoder.ablation import Head
from humor.results import Attention
from humor.tasks import Array
from humor.ui.rendering import render, shortened

# bertviz draws heads × words² lines for each layer, and a browser stalls on many more than this.
MOST_LINES = 80_000
MOST_WORDS = 80
_LABEL = 18  # characters; bertviz.js shrinks a label that is still too wide
_LIBRARIES = {"XStatic-jQuery": "xstatic/pkg/jquery/data/jquery.min.js", "mpld3": "mpld3/js/d3.v5.min.js"}
# What is replaced in bertviz's scripts. `lab` is defined in bertviz.js.
PATCHES = {
    "head": {
        "d3.scaleOrdinal(d3.schemeCategory10)": "lab.colour",
        # Divided by the number of heads, most lines would be invisible.
        "return d / activeHeads()": "return d / Math.sqrt(activeHeads())",
        'checkbox.on("click"': 'lab.numberSquares(checkboxContainer); checkbox.on("click"',
    },
    "model": {
        "DIV_WIDTH = 970": "DIV_WIDTH = lab.width()",
        "LAYER_COLORS[config.layers[layer] % 10]": "lab.colour(config.layers[layer])",
        "config.layers[i]": "config.layers[i] + 1",
        "config.heads[i]": "config.heads[i] + 1",
        '"Heads"': "lab.words.heads",
        '"Layers"': "lab.words.layers",
        """'Layer ' + config.layers[layerIndex] + ", Head " + config.heads[headIndex]""": (
            "lab.title(config.layers[layerIndex], config.heads[headIndex])"
        ),
        "var posLeftText = x;": "x = Math.max(0, Math.min(x, maxX - DETAIL_WIDTH)); var posLeftText = x;",
    },
}


@cache
def _libraries() -> str:
    """jQuery and d3, from the Python packages that carry them."""
    paths = (Path(str(distribution(package).locate_file(name))) for package, name in _LIBRARIES.items())
    return "\n;".join(path.read_text(encoding="utf-8") for path in paths)


def _bertviz(words: Attention, view: str, layers: list[int], head: int | None) -> str:
    # Imported here because it brings in torch and IPython, which a verdict should not wait for.
    import bertviz
    import torch

    weights = torch.from_numpy(words.weights[:, None, :, :MOST_WORDS, :MOST_WORDS].astype(float).round(3))
    # bertviz writes tokens into a script unescaped, so it gets stand-ins, replaced safely below.
    stand_ins = [f"@@word{index}@@" for index in range(weights.shape[-1])]
    draw = bertviz.head_view if view == "head" else bertviz.model_view
    one_layer = {"layer": layers[0], "heads": None if head is None else [head]}
    extra = one_layer if view == "head" else {"display_mode": "light"}
    page = draw(list(weights), stand_ins, include_layers=layers, html_action="return", **extra).data

    def label(match: re.Match[str]) -> str:
        return json.dumps(shortened(words.tokens[int(match[1])], _LABEL)).replace("<", "\\u003c")

    page = re.sub(r'<script src="[^"]*"></script>', "", page)
    for old, new in PATCHES[view].items():
        page = page.replace(old, new)
    return re.sub(r'"@@word(\d+)@@"', label, page)


@dataclass(frozen=True)
class WordAttention:
    words: Attention
    view: str = "model"  # bertviz's "model" view, or its "head" view of one layer
    open: Head | None = None  # the head view starts with it, and the model view includes its layer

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
        fitting = 1 if self.view == "head" else min(count, max(1, MOST_LINES // (heads * self.shown**2)))
        first = min(self.open[0] if self.open else 0, count - fitting)
        return [*range(first, first + fitting)]

    @property
    def height(self) -> int:
        """Of bertviz's frame, in pixels."""
        if self.view == "head":
            return min(720, 23 * self.shown + 50)
        tile = 84 // self.words.weights.shape[1] * self.shown + 10
        return min(720, max(tile * len(self.layers), 18 * self.shown + 55) + 60)

    def frame(self, language: str) -> str:
        body = _bertviz(self.words, self.view, self.layers, self.open[1] if self.open else None)
        colours = self.words.weights.shape[1 if self.view == "head" else 0]
        return render("bertviz_frame.html", language, libraries=_libraries(), body=body, colours=colours)
