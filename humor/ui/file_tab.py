"""Score an uploaded file, or several pasted drafts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import gradio as gr

from humor.adapt.share import AUTO
from humor.errors import HumorError, Message
from humor.files.columns import ColumnError, column_names, text_column
from humor.files.encoding import ENCODINGS
from humor.files.plain_text import read_plain_text
from humor.files.reading import SUFFIXES, read_table, sort_out_retweets
from humor.files.scoring import Scoring
from humor.files.table import Limits, Table
from humor.model import Model
from humor.ui import file_views
from humor.ui.lab_tab import OwnTexts
from humor.ui.rendering import render
from humor.ui.scored_file import FORMATS, ScoredFile
from humor.ui.wiring import FILES, PLAIN_HTML, QUIET, SUMMARIES, LocalizedComponents, offstage
from humor.ui.wording import translate

KEPT_MINUTES = 30
AUTOMATIC = "(automatic)"  # the value of a choice that is left to the program
SHARES = {
    "The model's own": AUTOMATIC,
    "Estimate it": AUTO,
    "1%": "1%",
    "5%": "5%",
    "20%": "20%",
    "50%": "50%",
}
SPLITS = {"Automatic": AUTOMATIC, "One tweet a line": "lines", "Empty lines between tweets": "blocks"}
HEADERS = {"Automatic": AUTOMATIC, "Names the columns": "yes", "Is a tweet": "no"}

Values = dict[Any, Any]  # by component


@dataclass
class Desk:
    """One visitor's work. A run stops at its next step once it is no longer the `job`."""

    job: object | None = None
    upload: str | None = None  # that the job or the result is of
    result: ScoredFile | None = None
    problem: Message | None = None

    def clear(self, upload: str | None) -> None:
        if self.result:
            self.result.discard()
        self.job, self.upload, self.result, self.problem = None, upload, None, None


def _chosen(value: str | None) -> Any:
    return None if not value or value == AUTOMATIC else value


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
        self._add_reading_options(localized)
        with gr.Row(elem_id="scoring"):
            self.start = localized(gr.Button, {"value": "Score"}, variant="primary", elem_id="score")
            self.cancel = localized(gr.Button, {"value": "Cancel"}, elem_id="cancel")
        self.headline = gr.HTML(elem_id="file-headline", **PLAIN_HTML)
        with gr.Column(elem_id="file-results"):
            self.table = gr.HTML(elem_id="file-table", **PLAIN_HTML)
            self._add_result_options(localized)
            self.summary = gr.HTML(elem_id="file-summary", **PLAIN_HTML)
        self.desk = gr.State(
            Desk(), time_to_live=60 * KEPT_MINUTES, delete_callback=lambda desk: desk.clear(None)
        )
        self.news = offstage()  # changes whenever the desk has
        self.own_texts = gr.State(None, time_to_live=60 * KEPT_MINUTES)

    def _add_reading_options(self, localized: LocalizedComponents) -> None:
        fixed = {"value": AUTOMATIC, "filterable": False}
        with (
            localized(
                gr.Accordion, {"label": "How to read it"}, open=False, elem_id="file-options"
            ) as self.options,
            gr.Row(),
        ):
            self.column = localized(
                gr.Dropdown, {"label": "Text column"}, allow_custom_value=True, elem_id="column"
            )
            self.header = localized(gr.Dropdown, {"label": "First row", "choices": HEADERS}, **fixed)
            encodings = {"Automatic": AUTOMATIC} | {name: code for code, name in ENCODINGS.items()}
            self.encoding = localized(gr.Dropdown, {"label": "Encoding", "choices": encodings}, **fixed)
            self.split = localized(gr.Dropdown, {"label": "Plain text", "choices": SPLITS}, **fixed)
            self.skip_retweets = localized(gr.Checkbox, {"label": "Leave retweets out"})

    def _add_result_options(self, localized: LocalizedComponents) -> None:
        typed = {"allow_custom_value": True, "min_width": 140}
        with gr.Row():
            self.share = localized(
                gr.Dropdown, {"label": "Share of jokes", "choices": SHARES}, value=AUTOMATIC, **typed
            )
            self.threshold = localized(
                gr.Textbox, {"label": "Threshold", "placeholder": "Automatic"}, min_width=140
            )
            self.label_column = localized(gr.Dropdown, {"label": "Label column"}, **typed)
            self.by = localized(gr.Dropdown, {"label": "Scores by column"}, **typed)
        with gr.Row(elem_id="downloading"):
            self.format = localized(
                gr.Radio, {"label": "Download as", "choices": FORMATS}, value=".csv", scale=4
            )
            self.download = localized(
                gr.DownloadButton, {"label": "Download"}, interactive=False, elem_id="scored-file"
            )

    def wire(self) -> None:
        at_once = {"queue": False, "trigger_mode": "multiple", **QUIET}
        columns = [self.column, self.label_column, self.by]
        reading = {
            self.upload,
            self.drafts,
            self.column,
            self.header,
            self.encoding,
            self.split,
            self.skip_retweets,
        }
        views = [self.language, self.share, self.label_column, self.by, self.format]

        begun = self.start.click(
            self.begin, [self.desk, self.upload, self.language], [self.desk, self.headline], **at_once
        )
        scored = begun.then(
            self.score,
            {self.desk, self.language, *reading},
            [self.headline, self.options, *columns],
            trigger_mode="multiple",
            **FILES,
            **QUIET,
        )
        cancelled = self.cancel.click(self.stop, self.desk, **at_once)
        changed = self.upload.change(self.follow_upload, [self.desk, self.upload], columns, **at_once)
        for event in (scored, cancelled, changed):
            event.then(None, outputs=self.news, js="() => String(performance.now())", **QUIET)
        triggers = [
            self.threshold.submit,
            self.threshold.blur,
            *(each.change for each in (self.news, *views)),
        ]
        outputs = [self.headline, self.table, self.summary, self.download, self.own_texts]
        gr.on(
            triggers,
            self.show,
            {self.desk, self.threshold, *views},
            outputs,
            trigger_mode="always_last",
            **SUMMARIES,
            **QUIET,
        )

    def begin(self, desk: Desk, upload: str | None, language: str) -> tuple[Desk, str]:
        """Outside the queue, so that an earlier run of this visitor's stops and makes room."""
        desk.clear(upload)
        desk.job = object()
        return desk, file_views.progress(0, None, language)

    def stop(self, desk: Desk) -> None:
        if desk.job:
            desk.job, desk.problem = None, Message("Scoring was cancelled.")

    def follow_upload(self, desk: Desk, upload: str | None) -> list[Any]:
        """Results, and the choices of columns, go with their file."""
        if upload == desk.upload:
            return [gr.skip()] * 3
        desk.clear(upload)
        return [gr.update(choices=[], value=None) for _ in range(3)]

    def _read(self, values: Values) -> Table:
        upload, drafts, split = values[self.upload], values[self.drafts] or "", _chosen(values[self.split])
        if not upload and not drafts.strip():
            raise HumorError("Upload a file or paste some drafts first.")
        if upload and drafts.strip():
            raise HumorError("There is both a file and pasted drafts. Remove one of them.")
        if upload:
            header = {"yes": True, "no": False}.get(values[self.header])
            encoding, column = _chosen(values[self.encoding]), _chosen(values[self.column])
            return read_table(
                Path(upload), column, self.limits, encoding=encoding, header=header, split=split
            )
        if len(drafts) > self.limits.bytes:
            template = "The drafts are longer than the limit of {megabytes:g} MB."
            raise HumorError(Message(template, megabytes=self.limits.megabytes))
        return read_plain_text(drafts, self.limits, split, default="blocks")

    def score(self, values: Values) -> Iterator[Values]:
        """Gradio asks for no further step once the visitor has left."""
        desk, upload, updates = values[self.desk], values[self.upload], {self.headline: gr.skip()}
        if desk.job is None or upload != desk.upload:
            yield updates
            return
        job = desk.job = object()
        try:
            table = self._read(values)
            column = text_column(table, _chosen(values[self.column]) if upload else None)
            table = sort_out_retweets(table, column, values[self.skip_retweets])
            scoring, done = Scoring(self.model, table.texts(column)), 0
            for rows in scoring.steps():
                if desk.job is not job:
                    break
                done += rows
                yield {self.headline: file_views.progress(done, len(table.rows), values[self.language])}
            if desk.job is job:
                desk.result = ScoredFile(upload and Path(upload).name, table, column, scoring.result())
                updates |= {
                    each: gr.update(choices=column_names(table))
                    for each in (self.column, self.label_column, self.by)
                }
        except ColumnError as error:
            desk.problem = Message("Choose the column that holds the tweets, then press Score again.")
            updates |= {
                self.column: gr.update(choices=error.columns, value=None),
                self.options: gr.update(open=True),
            }
        except HumorError as error:
            desk.problem = error.message
        finally:
            if desk.job is job:
                desk.job = None
        yield updates

    def _assuming(self, result: ScoredFile, values: Values) -> tuple[ScoredFile, list[str]]:
        loaded = self.model.assumptions
        share = _chosen(values[self.share]) or loaded.joke_share
        threshold = (values[self.threshold] or "").strip() or loaded.given_threshold
        try:
            return replace(result, scored=result.scored.assuming(self.model, share, threshold)), []
        except HumorError as error:
            return result, [error.message]

    def show(self, values: Values) -> list[Any]:
        """Everything that follows from the scores. No change here scores the file again."""
        desk, language = values[self.desk], values[self.language]
        download = gr.update(value=None, interactive=False)
        if desk.result is None:
            problem = render("problem.html", language, message=desk.problem) if desk.problem else ""
            return [gr.skip() if desk.job else problem, "", "", download, None]
        shown = desk.result
        result, notes = self._assuming(shown, values)
        label_column = _chosen(values[self.label_column])
        labels, label_notes = result.labels(label_column)
        try:
            stem = Path(result.name).stem[:80] if result.name else translate(language, "drafts")
            path, download_notes = result.write(values[self.format], stem)
            download = gr.update(value=str(path), interactive=True)
        except HumorError as error:
            download_notes = [error.message]
        headline = file_views.headline(result, notes + label_notes, language)
        summary = file_views.summary(result, labels, _chosen(values[self.by]), download_notes, language)
        if desk.result is not shown:  # its file went in the meantime
            shown.discard()
            return [gr.skip()] * 5
        table = file_views.table(result, labels, language)
        return [headline, table, summary, download, OwnTexts.of(self.model, result.scored, labels)]
