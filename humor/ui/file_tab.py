"""Score an uploaded file, or several pasted drafts."""

import re
from pathlib import Path
from typing import Any
from uuid import uuid4

import gradio as gr
from gradio.utils import get_upload_folder

from humor.errors import HumorError
from humor.files import scoring
from humor.files.reading import SUFFIXES, read_lines, read_table
from humor.files.table import ColumnError, Limits, Table, collect
from humor.files.writing import write_table
from humor.model import Model
from humor.ui import file_views
from humor.ui.rendering import render, translate
from humor.ui.wiring import FILES, QUIET, LocalizedComponents, language

KEPT_MINUTES = 30
FORMATS = {
    "CSV": ".csv",
    "Excel": ".xlsx",
    "JSON Lines": ".jsonl",
    "HAHA 2019": "haha2019",
    "HAHA 2021": "haha2021",
}
_PROGRESS = gr.Progress()


def read_drafts(text: str, limits: Limits) -> Table:
    """One draft a line; or, if there are empty lines, one between each two of those."""
    if len(text) > limits.bytes:
        raise HumorError(f"The drafts are longer than the limit of {limits.megabytes:g} MB.")
    blocks = re.split(r"\n\s*\n", text.strip())
    return (
        collect(["text"], ([block] for block in blocks), limits)
        if len(blocks) > 1
        else read_lines(text, limits)
    )


class FileTab:
    def __init__(self, model: Model, localized: LocalizedComponents, limits: Limits) -> None:
        self.model, self.limits = model, limits
        localized(
            gr.HTML,
            {"value": lambda code: render("file_intro.html", code, limits=limits, minutes=KEPT_MINUTES)},
        )
        with gr.Row():
            self.upload = localized(
                gr.File, {"label": "File"}, file_types=[*SUFFIXES], height=170, elem_id="upload"
            )
            words = {
                "label": "Or paste drafts",
                "placeholder": "One a line, or with an empty line between them",
            }
            self.drafts = localized(gr.Textbox, words, lines=5, max_lines=5, elem_id="drafts")
        with gr.Row(equal_height=True):
            self.column = localized(
                gr.Dropdown,
                {"label": "Text column"},
                visible=False,
                allow_custom_value=True,
                elem_id="column",
            )
            self.format = localized(
                gr.Radio, {"label": "Download as", "choices": FORMATS}, value=".csv", scale=3
            )
            self.start = localized(gr.Button, {"value": "Score"}, variant="primary", elem_id="score")
        self.summary = gr.HTML(elem_id="file-summary", min_height=70)
        self.download = localized(
            gr.File, {"label": "Scored file"}, visible=False, interactive=False, elem_id="scored-file"
        )
        self.table = gr.Dataframe(
            headers=[*file_views.HEADERS],
            datatype=["number", "str", "number", "number", "number", "str", "str"],
            column_widths=["80px", "380px", "130px", "120px", "130px", "130px", "160px"],
            type="array",
            interactive=False,
            wrap=True,
            visible=False,
            buttons=[],  # its own copy and export would skip the formula guard
            elem_id="scored-table",
        )

    def wire(self) -> None:
        self.start.click(
            self.score,
            [self.upload, self.drafts, self.column, self.format],
            [self.summary, self.table, self.download, self.column],
            show_progress_on=self.summary,
            api_visibility="private",
            **FILES,
        )
        self.upload.change(
            lambda: gr.update(value=None, visible=False), outputs=self.column, queue=False, **QUIET
        )

    def score(
        self,
        upload: str | None,
        drafts: str,
        column: str | None,
        form: str,
        request: gr.Request,
        progress: gr.Progress = _PROGRESS,
    ) -> tuple[Any, ...]:
        code, hidden = language(request), gr.update(visible=False)
        try:
            if not upload and not (drafts or "").strip():
                raise HumorError(translate(code, "Upload a file or paste some drafts first."))
            if upload and (drafts or "").strip():
                raise HumorError(
                    translate(code, "There is both a file and pasted drafts. Remove one of them.")
                )
            column = column if upload and column else None
            table = (
                read_table(Path(upload), column, self.limits) if upload else read_drafts(drafts, self.limits)
            )
            name = Path(upload).stem[:80] if upload else "drafts"
            return *self._results(table, column, name, form, code, progress), gr.skip()
        except ColumnError as error:
            message = translate(code, "Choose the column that holds the tweets, then press Score again.")
            choice = gr.update(choices=error.columns, value=None, visible=True)
            return render("problem.html", code, message=message), hidden, hidden, choice
        except HumorError as error:
            return render("problem.html", code, message=str(error)), hidden, hidden, gr.skip()

    def _results(
        self, table: Table, column: str | None, name: str, form: str, code: str, progress: gr.Progress
    ) -> tuple[Any, ...]:
        texts, submission, notes = (
            table.texts(column),
            form in scoring.SUBMISSIONS,
            [table.note] * bool(table.note),
        )
        if submission:
            scoring.id_column(table)
        elif scoring.result_columns(table) != [*scoring.COLUMNS]:
            notes.append(
                translate(
                    code, "The file already had result columns. They are kept, and the new ones are numbered."
                )
            )
        try:
            labels = scoring.gold_labels(table)
        except HumorError as error:
            labels = None
            notes.append(f"{translate(code, 'The labels were not used.')} {error}")
        done = 0

        def advance(rows: int) -> None:
            nonlocal done
            done += rows
            progress((done, len(texts)), unit="tweets")

        advance(0)
        scored = scoring.score_texts(self.model, texts, advance)
        # Inside Gradio's own folder, where it is deleted along with the uploads.
        path = Path(get_upload_folder()) / uuid4().hex / f"{name}-scored{'.csv' if submission else form}"
        path.parent.mkdir(parents=True)
        write_table(scoring.lay_out(table, scored, form, path.suffix), path, raw=submission)
        headers = [translate(code, header) for header in file_views.HEADERS]
        return (
            file_views.summary(texts, scored, labels, notes, code),
            gr.update(
                value={"headers": headers, "data": file_views.table_rows(texts, scored, code)}, visible=True
            ),
            gr.update(value=str(path), visible=True),
        )
