"""What the tabs share: the chosen language, queues, and debounced events."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import gradio as gr

from humor.ui.wording import translate

Part = TypeVar("Part", bound=gr.blocks.Block)

# Each kind of work has its own workers, so a verdict never waits behind an explanation or a file.
VERDICTS: dict[str, Any] = {"concurrency_id": "verdicts", "concurrency_limit": 2}
EXPLANATIONS: dict[str, Any] = {"concurrency_id": "explanations", "concurrency_limit": 1}
ATTENTION: dict[str, Any] = {"concurrency_id": "attention", "concurrency_limit": 1}
FILES: dict[str, Any] = {"concurrency_id": "files", "concurrency_limit": 3}
SUMMARIES: dict[str, Any] = {"concurrency_id": "summaries", "concurrency_limit": 2}
QUIET: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}
PLAIN_HTML: dict[str, Any] = {"apply_default_css": False, "padding": False}


def offstage(elem_id: str | None = None) -> gr.Textbox:
    """A value that the page's script and the server pass to each other."""
    return gr.Textbox(elem_id=elem_id, elem_classes="offstage", container=False, interactive=True)


class LocalizedComponents:
    """Makes components in English, and rewords each when the script sets `language`."""

    def __init__(self) -> None:
        self.language = offstage("language")
        self._parts: list[Any] = []
        self._props: list[Callable[[str], dict[str, Any]]] = []

    def __call__(self, kind: type[Part], words: dict[str, Any], **options: Any) -> Part:
        """`words` are the properties to translate: text, or a function of the language."""

        def worded(value: Any, code: str) -> Any:
            if isinstance(value, dict):  # choices, as label: value
                return [(translate(code, label), choice) for label, choice in value.items()]
            return value(code) if callable(value) else translate(code, value)

        self._props.append(lambda code: {name: worded(value, code) for name, value in words.items()})
        part = kind(**self._props[-1]("en"), **options)
        self._parts.append(part)
        return part

    def html(self, draw: Callable[[str], str], **options: Any) -> gr.HTML:
        return self(gr.HTML, {"value": draw}, **PLAIN_HTML, **options)

    def button(self, label: str, action: str) -> gr.Button:
        """A small button. The script carries out the `action`s that it knows."""
        return self(gr.Button, {"value": label}, size="sm", min_width=60, elem_classes=f"do-{action}")

    def wire(self) -> None:
        def reword(code: str) -> list[Any]:
            return [gr.update(**props(code)) for props in self._props]

        reworded = self.language.change(reword, self.language, self._parts, queue=False, **QUIET)
        reworded.then(None, js="() => window.humor.reworded()", **QUIET)


def redraw_on_change(
    name: str,
    view: Callable[..., Sequence[Any]],
    inputs: Sequence[Any],
    outputs: Sequence[Any],
    delay: int,
    queue: dict[str, Any],
) -> None:
    """Redraw `outputs` once `inputs` have been still for `delay` milliseconds.

    All changes funnel into one numbered ticket, which has one request in flight at a time. So answers
    arrive in order, and the page knows that it is up to date when the last ticket comes back.
    """

    def answer(ticket: str, *values: Any) -> list[Any]:
        return [ticket, *view(*values)]

    _wire_ticket(name, answer, inputs, [], outputs, delay, queue)


def redraw_in_steps(
    name: str,
    steps: Callable[..., Iterator[tuple[Sequence[Any], bool]]],
    inputs: Sequence[Any],
    outputs: Sequence[Any],
    delay: int,
    queue: dict[str, Any],
) -> None:
    """Likewise, for slow work. Each step gives the outputs so far, and whether they are whole.

    The page reports a newer ticket outside the queue, and the remaining steps are then dropped.
    """
    newest, reported = gr.State([0]), offstage(f"newest-{name}")

    def report(ticket: str, newest: list[int]) -> None:
        newest[0] = max(newest[0], _number(ticket))

    def answer(ticket: str, newest: list[int], *values: Any) -> Iterator[list[Any]]:
        remaining = steps(*values)
        while _number(ticket) >= newest[0]:
            drawn, is_whole = next(remaining)
            yield [ticket if is_whole else f"{ticket} so far", *drawn]
            if is_whole:
                return
        yield [ticket, *[gr.skip() for _ in outputs]]

    reported.change(report, [reported, newest], queue=False, trigger_mode="multiple", **QUIET)
    _wire_ticket(name, answer, inputs, [newest], outputs, delay, queue)


def _number(ticket: str | None) -> int:
    return int(ticket[:9]) if ticket and ticket.isdecimal() else 0


def _wire_ticket(
    name: str,
    answer: Callable[..., Any],
    inputs: Sequence[Any],
    state: Sequence[gr.State],
    outputs: Sequence[Any],
    delay: int,
    queue: dict[str, Any],
) -> None:
    asked, answered = offstage(f"ticket-{name}"), offstage()
    for output in outputs:
        output.elem_classes = [*output.elem_classes, f"awaits-{name}"]
    gr.on([each.change for each in inputs], None, js=f"() => window.humor.redraw('{name}', {delay})", **QUIET)
    request = asked.change(
        answer, [asked, *state, *inputs], [answered, *outputs], trigger_mode="always_last", **queue, **QUIET
    )
    request.failure(None, js=f"() => window.humor.failed('{name}')", **QUIET)
    answered.change(None, answered, js=f"(ticket) => window.humor.drawn('{name}', ticket)", **QUIET)


def download_on_click(
    button: gr.Button, file_name: str, make: Callable[..., str], inputs: Sequence[Any], queue: dict[str, Any]
) -> None:
    """The browser makes the file from the text that `make` returns, so the server keeps no copy."""
    document = gr.Textbox(visible=False)
    made = button.click(make, inputs, document, **queue, **QUIET)
    made.success(None, document, js=f"(html) => window.humor.saveDocument('{file_name}', html)", **QUIET)
    made.failure(None, js="() => window.humor.finished('download')", **QUIET)
