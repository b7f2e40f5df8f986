"""The views of the Attention tab. On the page, layers and heads count from 1."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from markupsafe import Markup

from humor.ensemble.choice import Choice
from humor.explain.attention import SPECIAL, by_word, word_spans
from humor.explain.habits import LABELS, NO_HABIT, read_habits
from humor.explain.neurons import read_neurons
from humor.members.encoder.ablation import Head
from humor.model import Model
from humor.results import Attention, Heads, Prediction, Similar
from humor.tasks import Array
from humor.ui import takeaways, views
from humor.ui.bertviz_views import MOST_WORDS, WordAttention
from humor.ui.rendering import render

MOST_OWN_TEXTS = 2000
_FULL_TINT = 0.02  # a map whose effects are all weaker stays pale
_WEAKEST_ARC = 0.1


@dataclass(frozen=True)
class Bench:
    """What the visitor has set up."""

    model: Model
    text: str
    choice: Choice
    open: Head
    special: bool

    def attention(self, without: tuple[Head, ...]) -> Attention:
        return self.model.attention(self.text, self.choice.member, self.choice.fold, without_heads=without)

    @cached_property
    def pieces(self) -> Attention:
        return self.attention(self.choice.without)

    @cached_property
    def words(self) -> Attention:
        return by_word(self.pieces, self.text, self.special)

    @cached_property
    def words_with_all_heads(self) -> Attention:
        return by_word(self.attention(()), self.text, self.special) if self.choice.without else self.words

    @property
    def weights(self) -> Array:
        """The open head's, between the words that are drawn."""
        return self.words.weights[self.open][:MOST_WORDS, :MOST_WORDS]

    @property
    def strongest_link(self) -> tuple[int, int]:
        """From one word to another, if the text has two, and not from a punctuation mark."""
        is_mark = np.array([not token[-1].isalnum() for token in self.words.tokens[:MOST_WORDS]])
        others = self.weights - np.eye(len(self.weights)) - is_mark[:, None]
        source, target = np.unravel_index(others.argmax(), others.shape)
        return int(source), int(target)

    @property
    def moved(self) -> Array:
        """Layers × heads: the share of attention that goes elsewhere for the heads that are off."""
        return np.abs(self.words.weights - self.words_with_all_heads.weights).sum(axis=-1).mean(axis=-1) / 2


def _view(name: str, text: str, language: str, **values: Any) -> str:
    body = render(f"lab/{name}.html", language, **values)
    return render("view.html", language, name=name, text=text, body=Markup(body))


def head_map(heads: Heads, verdict: Prediction, on_jokes: bool, language: str) -> str:
    effects = heads.effects if on_jokes else heads.funniness_effects
    labels = [label for row in heads.labels for label in row]
    found = {label: labels.count(label) for label in (*LABELS.values(), NO_HABIT) if label in labels}
    # By the root, or one strong head would leave all others blank.
    tints = np.sign(effects) * np.sqrt(np.abs(effects) / max(np.abs(effects).max(), _FULL_TINT))
    values = {"effects": effects.tolist(), "tints": tints.tolist(), "top": heads.ranked()[0], "found": found}
    side = 1 if verdict.is_joke or not on_jokes else -1
    supporters = [head for head in heads.ranked() if side * effects[head] > 0][:10]
    return _view(
        "map", verdict.text, language, heads=heads, on_jokes=on_jokes, supporters=supporters, **values
    )


def switched(bench: Bench, language: str) -> str:
    choice, predict = bench.choice, bench.model.predict
    whole = now = predict(bench.text)
    if choice.without:
        now = predict(bench.text, without_heads=choice.without, member=choice.member, fold=choice.fold)
    moved = bench.moved.mean(axis=1).tolist() if bench.words.tokens else []
    values = {"whole": whole, "p": now, "off": choice.without, "moved": moved, "takeaways": takeaways}
    return _view("switched", bench.text, language, **values)


def _links(weights: Array) -> dict[tuple[int, int], float]:
    """Those worth an arc: each word's strongest, and any other that is not faint."""
    drawn = (weights >= _WEAKEST_ARC) | (weights == weights.max(axis=1, keepdims=True))
    return {(int(a), int(b)): float(weights[a, b]) for a, b in zip(*np.nonzero(drawn), strict=True)}


def one_head(bench: Bench, language: str) -> str:
    links, before = _links(bench.weights), bench.words_with_all_heads.weights[bench.open]
    lost = _links(before[:MOST_WORDS, :MOST_WORDS]).keys() - links.keys()
    values = {
        "habits": read_habits(bench.choice),
        "habit_names": LABELS,
        "links": links,
        "lost": sorted(lost),
    }
    return _view("head", bench.text, language, b=bench, **values)


def _strip(values: Array, scale: float) -> str:
    """A vector as a CSS gradient, with one band for each number."""
    bands = []
    for index, value in enumerate((values / max(scale, 1e-9)).clip(-1, 1)):
        colour = f"color-mix(in srgb,var(--{'plus' if value > 0 else 'minus'}) {abs(value):.0%},#0000)"
        bands.append(f"{colour} 0 {(index + 1) / len(values):.2%}")
    return f"linear-gradient(90deg,{','.join(bands)})"


def neurons(bench: Bench, followed: int | None, language: str) -> str:
    """For the first piece of the word that starts at `followed`, or else of the strongest link's."""
    pieces, starts = bench.pieces, [start for start, end in bench.words.spans if end]
    spans = word_spans(pieces, bench.text)
    owners = [span[0] if span else None for span in spans]
    if followed not in starts:
        followed = bench.words.spans[bench.strongest_link[0]][0]
    piece = owners.index(followed) if followed in owners else 0
    read = bench.text[: bench.model.ensemble.reads_to(bench.text)]
    found = read_neurons(bench.choice.trace(bench.model.ensemble.prepare(read)), bench.open, piece)
    names = [
        token if span == SPECIAL else bench.text[slice(*span)]
        for token, span in zip(pieces.tokens, pieces.spans, strict=True)
    ]
    words = [bench.text[slice(*span)] if span else name for span, name in zip(spans, names, strict=True)]
    best = int((found.attention * [bench.special or span is not None for span in spans]).argmax())
    key_scale, product_scale = (np.quantile(np.abs(each), 0.98) for each in (found.keys, found.products))
    keys = [_strip(key, key_scale) for key in found.keys]
    products = [_strip(product, product_scale) for product in found.products]
    return _view(
        "neurons",
        bench.text,
        language,
        looking=names[piece],
        followed=followed,
        width=len(found.query),
        query=_strip(found.query, np.abs(found.query).max()),
        rows=[*zip(names, keys, products, found.scores.tolist(), found.attention.tolist(), strict=True)],
        best=best,
        source=words[piece],
        target=words[best],
    )


def similar(found: list[Similar], text: str, own: bool, language: str) -> str:
    return _view("similar", text, language, found=found, own=own, most_own=MOST_OWN_TEXTS)


def bertviz(bench: Bench, view: str, language: str) -> str:
    attention = WordAttention(bench.words, view, bench.open)
    return views.draw(views.BERTVIZ, views.Results(bench.text, attention=attention), language, live=True)
