"""A bundle's measured scores as tables, beside the published ones. For the page and the model card."""

from dataclasses import dataclass

from humor.bundle.scores import EverydayScores, Metrics, ScoreRow, Scores
from humor.evaluation.metrics import TITLES

HAHA = "HAHA"
# Ismailov 2019, CEUR Vol-2421, 160-164.
PAPER = (
    ScoreRow(name="paper: BERT", out_of_fold={"f1": 0.818}, test={"f1": 0.807}),
    ScoreRow(
        name="paper: BERT, adapted",
        out_of_fold={"f1": 0.829, "rmse_all": 0.726},
        test={"f1": 0.815, "rmse_all": 0.746},
    ),
    ScoreRow(name="paper: NB-SVM", out_of_fold={"f1": 0.771}),
    ScoreRow(name="paper: LightGBM", out_of_fold={"rmse_all": 0.795}),
    ScoreRow(
        name="paper: blends",
        out_of_fold={"f1": 0.833, "rmse_all": 0.712},
        test={"f1": 0.821, "rmse_all": 0.736},
    ),
)
# The leading places in each year's overview paper. 2021's were measured on another test set.
PLACES_2019 = {"f1": (0.821, 0.816, 0.810), "rmse_all": (0.736, 0.746)}
PLACES_2021 = {
    "f1": (0.8850, 0.8716, 0.8700),
    "rmse_jokes": (0.6226, 0.6246, 0.6296),
    "mechanism_macro_f1": (0.3396, 0.2916, 0.2522),
    "target_micro_f1": (0.4228, 0.3578, 0.3225),
}
MAIN = ("f1", "rmse_all", "rmse_jokes", "mechanism_macro_f1", "target_micro_f1", "calibration_error")
SLICED = ("f1", "accuracy", "rmse_all", "rmse_jokes")
LONGEST_VALUE = 60
EVERYDAY = {
    "accuracy": "right, with jokes and others counting half each",
    "jokes_found": "jokes found",
    "above_twin": "a joke scores above its flat twin",
    "both_right": "both of those verdicts are right",
    "plain_dialogues": "plain dialogues called jokes",
    "plain_questions": "plain questions called jokes",
    "sad": "sad statements called jokes",
    "flipped_bare": "verdicts flipped without capitals, accents and punctuation",
    "flipped_retweet": "verdicts flipped by a retweet prefix",
}
EVERYDAY_KINDS = {
    "pun": "puns",
    "deadpan": "deadpan jokes",
    "irony": "ironic remarks",
    "riddle": "riddles",
    "dialogue": "joke dialogues",
    "slang": "jokes in regional slang",
    "flat-twin": "those jokes' flat twins",
    "plain-dialogue": "plain dialogues",
    "question": "plain questions",
    "answered-question": "answered questions",
    "sad": "sad or frightened statements",
    "complaint": "complaints",
    "greeting": "greetings",
    "news": "news",
    "laughter": "laughter alone",
    "mash": "keyboard mash",
}


@dataclass(frozen=True)
class Grid:
    header: list[str]
    rows: list[list[str]]

    def markdown(self) -> str:
        """Padded, so that it also reads well in a terminal."""
        widths = [max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        lines = [self.header, ["-" * width for width in widths], *self.rows]
        return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def _figure(metrics: Metrics, name: str, form: str = ".3f") -> str:
    return format(metrics[name], form) if name in metrics else "–"


def headline(scores: Scores) -> Grid:
    rows = [
        [
            TITLES[name],
            _figure(scores.blend.test, name, ".4f"),
            "{:.3f} – {:.3f}".format(*scores.intervals[name]),
            " · ".join(f"{score:.3f}" for score in PLACES_2019.get(name, ())) or "–",
            " · ".join(f"{score:.4f}" for score in PLACES_2021.get(name, ())) or "–",
        ]
        for name in MAIN
        if name in scores.blend.test
    ]
    return Grid(["metric", "this model", "95% interval", "HAHA 2019", "HAHA 2021 (another test set)"], rows)


def by_member(scores: Scores) -> Grid:
    """Each cell has a figure for each set of rows that was scored. The paper's come last."""
    own = [*scores.members, scores.blend]
    sets = [name for name in ("out_of_fold", "validation", "test") if any(getattr(row, name) for row in own)]
    measured = {name for row in own for each in sets for name in getattr(row, each)}
    names = [name for name in MAIN if name in measured and name != "calibration_error"]

    def cell(row: ScoreRow, name: str) -> str:
        figures = [_figure(getattr(row, each), name) for each in sets]
        return "" if set(figures) == {"–"} else " / ".join(figures)

    rows = [[row.name, *(cell(row, name) for name in names)] for row in (*own, *PAPER)]
    header = [" / ".join(sets).replace("_", "-"), *(TITLES[name] for name in names)]
    return Grid(header, [row for row in rows if any(row[1:])])


def _fewest_words(length: str) -> int:
    """Of a range such as "9–14" or "21+"."""
    return int(length.partition("–")[0].rstrip("+"))


def by_slice(title: str, slices: dict[str, Metrics]) -> Grid:
    """With the columns that some slice has a figure for."""
    titles = {"called_jokes": "called jokes"} | {name: TITLES[name] for name in SLICED}
    names = [name for name in titles if any(name in metrics for metrics in slices.values())]
    rows = [
        [
            value[:LONGEST_VALUE],
            f"{metrics['rows']:,.0f}",
            *(_figure(metrics, name, ".0%" if name == "called_jokes" else ".3f") for name in names),
        ]
        for value, metrics in slices.items()
    ]
    return Grid([title, "rows", *(titles[name] for name in names)], rows)


def by_length(scores: Scores) -> Grid:
    return by_slice("words", dict(sorted(scores.by_length.items(), key=lambda item: _fewest_words(item[0]))))


def shortcuts(scores: Scores) -> Grid:
    cells = [
        (f"{kind}_{what}", form)
        for kind in ("statements", "jokes")
        for what, form in (("flipped", ".1%"), ("shift", "+.3f"))
    ]
    rows = [
        [name, *(_figure(metrics, *cell) for cell in cells)]
        for name, metrics in sorted(scores.shortcuts.items())
    ]
    return Grid(["change", "statements flipped", "mean shift", "jokes flipped", "mean shift"], rows)


def everyday(scores: EverydayScores) -> Grid:
    rows = [[title, _figure(scores.summary, name, ".1%")] for name, title in EVERYDAY.items()]
    return Grid(["everyday texts", "this model"], rows)


def everyday_kinds(scores: EverydayScores) -> Grid:
    rows = []
    for kind, title in EVERYDAY_KINDS.items():
        if metrics := scores.kinds.get(kind):
            shares = [_figure(metrics, name, ".0%") for name in ("called_jokes", "phone_called_jokes")]
            rows.append(
                [title, _figure(metrics, "rows", ",.0f"), _figure(metrics, "is_joke", ".0%"), *shares]
            )
    return Grid(["kind of text", "rows", "are jokes", "called jokes", "of those typed on a phone"], rows)
