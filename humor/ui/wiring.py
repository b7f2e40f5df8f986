"""What the tabs share: labels that follow the browser's language, queues, and debounced events."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import gradio as gr

from humor.ui.rendering import language_of, translate

Part = TypeVar("Part", bound=gr.blocks.Block)

# Each kind of work has its own workers, so a verdict never waits behind an explanation or a file.
VERDICTS: dict[str, Any] = {"concurrency_id": "verdicts", "concurrency_limit": 2}
EXPLANATIONS: dict[str, Any] = {"concurrency_id": "explanations", "concurrency_limit": 1}
ATTENTION: dict[str, Any] = {"concurrency_id": "attention", "concurrency_limit": 1}
FILES: dict[str, Any] = {"concurrency_id": "files", "concurrency_limit": 1}
QUIET: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}


def language(request: gr.Request) -> str:
    return language_of(request.headers.get("accept-language", ""))


class LocalizedComponents:
    """Makes components in English, and remembers how to reword each for a visitor."""

    def __init__(self) -> None:
        self.parts: list[Any] = []
        self._props: list[Callable[[str], dict[str, Any]]] = []

    def __call__(self, kind: type[Part], words: dict[str, Any], **options: Any) -> Part:
        """`words` are the properties to translate: text, or a function of the language."""

        def worded(value: Any, code: str) -> Any:
            if isinstance(value, dict):  # choices, as label: value
                return [(translate(code, label), choice) for label, choice in value.items()]
            return value(code) if callable(value) else translate(code, value)

        self._props.append(lambda code: {name: worded(value, code) for name, value in words.items()})
        part = kind(**self._props[-1]("en"), **options)
        self.parts.append(part)
        return part

    def reword(self, request: gr.Request) -> list[Any]:
        return [gr.update(**props(language(request))) for props in self._props]


def redraw_on_change(
    name: str,
    view: Callable[..., Any],
    inputs: Sequence[Any],
    outputs: Sequence[Any],
    delay: int,
    queue: dict[str, Any],
) -> None:
    """Redraw `outputs` once `inputs` have been still for `delay` milliseconds.

    All changes funnel into one hidden button, and that has one request in flight at a time. So
    answers arrive in order, and a stale one can never replace a newer one.
    """
    button = gr.Button(elem_id=f"redraw-{name}", elem_classes="offstage")
    button.click(view, inputs, outputs, trigger_mode="always_last", **queue, **QUIET)
    changes = [each.change for each in inputs]
    gr.on(changes, None, js=f"() => window.humor.redraw('{name}', {delay})", **QUIET)
