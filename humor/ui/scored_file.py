"""A visitor's scored file, and what is made of it without scoring again."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

from gradio.utils import get_upload_folder

from humor.errors import HumorError, Message
from humor.evaluation.labels import Labels, possible_label_columns
from humor.files import layouts
from humor.files.scored import COLUMNS, Scored, gold_labels
from humor.files.table import Table
from humor.files.writing import count_guarded, write_table

EXACT_CSV = "exact"
FORMATS = {
    "CSV": ".csv",
    "Exact CSV": EXACT_CSV,
    "Excel": ".xlsx",
    "JSON Lines": ".jsonl",
    "HAHA 2019": "haha2019",
    "HAHA 2021": "haha2021",
}


@dataclass(frozen=True)
class ScoredFile:
    name: str | None  # pasted drafts have none
    table: Table
    column: str
    scored: Scored
    # Inside Gradio's own folder, where it is deleted along with the uploads.
    folder: Path = field(default_factory=lambda: Path(get_upload_folder()) / uuid4().hex, repr=False)

    def labels(self, label_column: str | None) -> tuple[Labels | None, list[str]]:
        """The labels, or a note on why there are none."""
        try:
            labels = gold_labels(self.table, label_column)
        except HumorError as error:
            return None, [Message("The labels were not used. {reason}", reason=error.message)]
        if labels is None and (possible := possible_label_columns(self.table)):
            template = (
                "If “{column}” says which rows are jokes, choose it as the label column to get metrics."
            )
            return None, [Message(template, column=possible[0])]
        return labels, []

    def write(self, form: str, stem: str) -> tuple[Path, list[str]]:
        """The download, and what the visitor should know of it."""
        suffix, notes = form if form.startswith(".") else ".csv", []
        result = layouts.lay_out(self.table, self.scored, form, suffix)
        path = self.folder / uuid4().hex / f"{stem}-scored{suffix}"
        self.discard()
        path.parent.mkdir(parents=True)
        write_table(result, path, raw=not form.startswith("."))
        if form == ".csv" and (guarded := count_guarded(result)):
            template = (
                "Cells that get a ' in front, so that no spreadsheet runs them as formulas: {count:,}. "
                "Exact CSV and Excel leave them as they are."
            )
            notes.append(Message(template, count=guarded))
        if form not in layouts.SUBMISSIONS and layouts.result_columns(self.table) != [*COLUMNS]:
            notes.append(
                Message("The file already had result columns. They are kept, and the new ones are numbered.")
            )
        return path, [*notes]

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
