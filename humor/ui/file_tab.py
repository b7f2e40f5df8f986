"""Score an uploaded file, or several pasted drafts."""

import re
from pathlib import Path
from typing import Any
from uuid import uuid4

import gradio as gr
from gradio.utils import get_upload_folder

from humor.errors import HumorError, Message
from humor.files import scoring
from humor.files.reading import SUFFIXES, read_lines, read_table
from humor.files.table import ColumnError, Limits, Table, collect
from humor.files.writing import write_table
from humor.model import Model
from humor.ui import file_views
from humor.ui.lab_tab import OwnTexts
from humor.ui.rendering import render
from humor.ui.wiring import FILES, PLAIN_HTML, QUIET, LocalizedComponents
from humor.ui.wording import LANGUAGES, translate

KEPT_MINUTES = 30
FORMATS = {
    "CSV": ".csv",
    "Excel": ".xlsx",
    "JSON Lines": ".jsonl",
    "HAHA 2019": "haha2019",
    "HAHA 2021": "haha2021",
}
_PROGRESS = gr.Progress()

Summaries = dict[str, str]  # the HTML in each language


def read_drafts(text: str, limits: Limits) -> Table:
    """One draft a line; or, if there are empty lines, one between each two of those."""
    if len(text) > limits.bytes:
        raise HumorError(
            Message("The drafts are longer than the limit of {megabytes:g} MB.", megabytes=limits.megabytes)
        )
    blocks = re.split(r"\n\s*\n", text.strip())
    return (
        collect(["text"], ([block] for block in blocks), limits)
        if len(blocks) > 1
        else read_lines(text, limits)
    )


def _problem(message: str) -> Summaries:
    return {code: render("problem.html", code, message=message) for code in LANGUAGES}


def _in_language(summaries: Summaries | None, language: str) -> str:
    return summaries.get(language, "") if summaries else gr.skip()


class FileTab:
    def __init__(self, model: Model, localized: LocalizedComponents, limits: Limits) -> None:
        self.model, self.limits, self.language = model, limits, localized.language
        localized.html(lambda code: file_views.introduction(limits, KEPT_MINUTES, code))
        with gr.Row():
            self.upload = localized(
                gr.File, {"label": "File"}, file_types=[*SUFFIXES], height=170, elem_id="upload"
            )
            words = {
                "label": "Or paste drafts",
                "placeholder": "One a line, or with an empty line between them",
            }
            self.drafts = localized(gr.Textbox, words, lines=5, max_lines=5, elem_id="drafts")
        localized.button("Bring back what I typed", "restore")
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
        self.download = localized(
            gr.File, {"label": "Scored file"}, visible=False, interactive=False, elem_id="scored-file"
        )
        self.summary = gr.HTML(elem_id="file-summary", min_height=70, **PLAIN_HTML)
        self.summaries = gr.State({}, time_to_live=60 * KEPT_MINUTES)
        self.own_texts = gr.State(None, time_to_live=60 * KEPT_MINUTES)

    def wire(self) -> None:
        scored = self.start.click(
            self.score,
            [self.language, self.upload, self.drafts, self.column, self.format],
            [self.summary, self.summaries, self.download, self.column, self.own_texts],
            show_progress_on=self.summary,
            api_visibility="private",
            **FILES,
        )
        reword = {"inputs": [self.summaries, self.language], "outputs": self.summary, "queue": False, **QUIET}
        self.language.change(_in_language, **reword)
        scored.success(_in_language, **reword)  # the language may have changed in the meantime
        self.upload.change(
            lambda: gr.update(value=None, visible=False), outputs=self.column, queue=False, **QUIET
        )

    def score(
        self,
        language: str,
        upload: str | None,
        drafts: str,
        column: str | None,
        form: str,
        progress: gr.Progress = _PROGRESS,
    ) -> tuple[Any, ...]:
        download, choice, own = gr.update(visible=False), gr.skip(), None
        column = column if upload and column else None
        try:
            table = self._read(upload, drafts or "", column)
            name = Path(upload).stem[:80] if upload else translate(language, "drafts")
            summaries, path, own = self._score(table, column, name, form, language, progress)
            download = gr.update(value=str(path), visible=True)
        except ColumnError as error:
            summaries = _problem(Message("Choose the column that holds the tweets, then press Score again."))
            choice = gr.update(choices=error.columns, value=None, visible=True)
        except HumorError as error:
            summaries = _problem(error.message)
        return _in_language(summaries, language), summaries, download, choice, own

    def _read(self, upload: str | None, drafts: str, column: str | None) -> Table:
        if not upload and not drafts.strip():
            raise HumorError("Upload a file or paste some drafts first.")
        if upload and drafts.strip():
            raise HumorError("There is both a file and pasted drafts. Remove one of them.")
        return read_table(Path(upload), column, self.limits) if upload else read_drafts(drafts, self.limits)

    def _score(
        self, table: Table, column: str | None, name: str, form: str, language: str, progress: gr.Progress
    ) -> tuple[Summaries, Path, OwnTexts | None]:
        texts, submission = table.texts(column), form in scoring.SUBMISSIONS
        notes = [table.note] if table.note else []
        if submission:
            scoring.id_column(table)
        elif scoring.result_columns(table) != [*scoring.COLUMNS]:
            notes.append(
                Message("The file already had result columns. They are kept, and the new ones are numbered.")
            )
        try:
            labels = scoring.gold_labels(table)
        except HumorError as error:
            labels = None
            notes.append(Message("The labels were not used. {reason}", reason=error.message))
        done = 0

        def advance(rows: int) -> None:
            nonlocal done
            done += rows
            progress((done, len(texts)), unit=translate(language, "tweets"))

        advance(0)
        scored = scoring.score_texts(self.model, texts, advance)
        # Inside Gradio's own folder, where it is deleted along with the uploads.
        path = Path(get_upload_folder()) / uuid4().hex / f"{name}-scored{'.csv' if submission else form}"
        path.parent.mkdir(parents=True)
        write_table(scoring.lay_out(table, scored, form, path.suffix), path, raw=submission)
        known = [row for row in scored.positions if labels and labels.known("joke")[row]]
        own = (
            OwnTexts(self.model, [texts[row] for row in known], (labels.joke[known] == 1).tolist())
            if labels and known
            else None
        )
        return {code: file_views.summary(texts, scored, labels, notes, code) for code in LANGUAGES}, path, own
