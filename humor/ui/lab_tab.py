"""The Attention tab: a map of the heads, one head in detail, and what happens without some."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import gradio as gr

from humor.ensemble.choice import Choice, choose
from humor.errors import HumorError, Message
from humor.evaluation.labels import Labels
from humor.explain.similar import LabelledTexts
from humor.files.scored import Scored
from humor.members.encoder.ablation import Head
from humor.model import Model
from humor.text import check
from humor.ui import lab_views, views
from humor.ui.answers import Answers
from humor.ui.lab_views import MOST_OWN_TEXTS, Bench
from humor.ui.rendering import render
from humor.ui.wiring import ATTENTION, PLAIN_HTML, LocalizedComponents, offstage, redraw_on_change

_KEY_DELAY = 60  # milliseconds, for the views that follow the arrow keys


@dataclass
class OwnTexts:
    """The labelled rows of a visitor's file. They are embedded only if they are asked for."""

    model: Model
    texts: list[str]
    is_joke: list[bool]

    @classmethod
    def of(cls, model: Model, scored: Scored, labels: Labels | None) -> Self | None:
        if labels is None:
            return None
        known = labels.known("joke")
        rows = [row for row in scored.positions if known[row]][:MOST_OWN_TEXTS]
        return (
            cls(model, [scored.texts[row] for row in rows], (labels.joke[rows] == 1).tolist())
            if rows
            else None
        )

    def __hash__(self) -> int:
        """Gradio tells by this whether a state has changed."""
        return hash((*self.texts, *self.is_joke))

    @cached_property
    def index(self) -> LabelledTexts:
        return self.model.index(self.texts, self.is_joke)


def read_heads(written: str | None, choice: Choice) -> list[Head]:
    """From "4.8_5.1", counted from 1. A link may name heads that this network lacks, which are left out."""
    pairs = re.findall(r"\b([0-9]{1,3})\.([0-9]{1,3})\b", (written or "").replace("_", " "))
    heads = dict.fromkeys((int(layer) - 1, int(head) - 1) for layer, head in pairs)
    network = choice.network
    return [
        (layer, head) for layer, head in heads if 0 <= layer < network.layers and 0 <= head < network.heads
    ]


class LabTab:
    def __init__(self, answers: Answers, localized: LocalizedComponents, text: gr.Textbox) -> None:
        self.answers, self.model, self.language, self.text = answers, answers.model, localized.language, text
        self.networks = {
            f"{name}.{fold}": Choice(encoder, fold)
            for name, encoder in self.model.ensemble.encoders.items()
            for fold in range(encoder.entry.folds)
        }
        # The script keeps this box and the Tweet tab's alike.
        words = {"label": "Tweet", "placeholder": "Type a tweet in Spanish"}
        localized(gr.Textbox, words, lines=2, max_lines=6, interactive=True, elem_id="lab-tweet")
        localized.button("Bring back what I typed", "restore")
        localized.html(lambda code: render("lab/intro.html", code, networks=self.networks))
        self.slots: dict[str, gr.HTML] = {}
        with gr.Row(elem_id="lab"):
            with gr.Column(scale=5):
                self._add_slots("map")
            with gr.Column(scale=6):
                self._add_slots("switched", "head")
                self.special = localized(gr.Checkbox, {"label": "Show special tokens"}, container=False)
        with gr.Row(elem_id="lab-depth"):
            with gr.Column(scale=6):
                self._add_slots("neurons")
            with gr.Column(scale=5):
                self._add_slots("similar")
                sources = {"The model's examples": "bundle", "My labelled file": "file"}
                self.source = localized(
                    gr.Radio, {"label": "Search among", "choices": sources}, value="bundle"
                )
        self._add_slots("bertviz")
        choices = {"Head view": "head", "Model view": "model"}
        self.view = localized(gr.Radio, {"label": "bertviz", "choices": choices}, value="head")
        with gr.Row(elem_classes="actions"):
            localized.button("Copy link", "copy-link")
        self.network, self.open = offstage("lab-network"), offstage("lab-open")
        self.off, self.followed = offstage("lab-off"), offstage("lab-followed")

    def _add_slots(self, *names: str) -> None:
        self.slots |= {name: gr.HTML(elem_id=name, **PLAIN_HTML) for name in names}

    def wire(self, delay: int, own_texts: gr.State) -> None:
        def redraw(name: str, show: Callable[..., str], inputs: list[object], wait: int) -> None:
            def show_or_blank(*values: object) -> list[str]:
                with suppress(HumorError):  # the map's place says why
                    return [show(*values)]
                return [""]

            redraw_on_change(
                name, show_or_blank, [self.language, self.text, *inputs], [self.slots[name]], wait, ATTENTION
            )

        bench = [self.network, self.open, self.off, self.special]
        redraw("map", self.show_map, [self.network], 3 * delay)
        redraw("switched", self.show_switched, [self.network, self.off], delay)
        redraw("head", self.show_head, bench, _KEY_DELAY)
        redraw("neurons", self.show_neurons, [*bench, self.followed], delay)
        redraw("similar", self.show_similar, [self.source, own_texts], 4 * delay)
        redraw("bertviz", self.show_bertviz, [*bench, self.view], 4 * delay)

    def _choice(self, network: str | None) -> Choice:
        return self.networks.get(network or "") or next(iter(self.networks.values()))

    def _bench(self, text: str, network: str, opened: str, off: str, special: bool) -> Bench:
        whole = self._choice(network)
        choice = choose(self.model.ensemble, whole.member, whole.fold, read_heads(off, whole))
        heads = read_heads(opened, whole)
        if not heads:
            raise HumorError(Message("No head is open yet."))
        bench = Bench(self.model, check(text), choice, heads[0], special)
        if not bench.words.tokens:
            raise HumorError(Message("The text is empty."))
        return bench

    def show_map(self, language: str, text: str, network: str) -> str:
        choice = self._choice(network)
        try:
            heads = self.answers.heads(text or "", choice.member, choice.fold)
        except HumorError as error:
            return views.refusal(text or "", error, language)
        term = choice.encoder.entry.tasks.get("joke")
        on_jokes = term is not None and term.weight > 0
        return lab_views.head_map(heads, self.answers.predict(text), on_jokes, language)

    def show_switched(self, language: str, text: str, network: str, off: str) -> str:
        return lab_views.switched(self._bench(text, network, "1.1", off, special=True), language)

    def show_head(self, language: str, text: str, network: str, opened: str, off: str, special: bool) -> str:
        return lab_views.one_head(self._bench(text, network, opened, off, special), language)

    def show_neurons(
        self, language: str, text: str, network: str, opened: str, off: str, special: bool, followed: str
    ) -> str:
        start = int(followed) if re.fullmatch("[0-9]{1,6}", followed or "") else None
        return lab_views.neurons(self._bench(text, network, opened, off, special), start, language)

    def show_bertviz(
        self, language: str, text: str, network: str, opened: str, off: str, special: bool, view: str
    ) -> str:
        return lab_views.bertviz(self._bench(text, network, opened, off, special), view, language)

    def show_similar(self, language: str, text: str, source: str, own: OwnTexts | None) -> str:
        if source == "bundle":
            return lab_views.similar(self.model.similar(text), text, False, language)
        found = self.model.similar(text, among=own.index) if own else []
        return lab_views.similar(found, check(text), True, language)
