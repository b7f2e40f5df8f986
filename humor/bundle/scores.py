"""What was measured on a bundle, as its manifest stores it."""

from pydantic import BaseModel, FiniteFloat

Metrics = dict[str, FiniteFloat]


class ScoreRow(BaseModel):
    name: str
    out_of_fold: Metrics = {}
    validation: Metrics = {}
    test: Metrics = {}


class Mistake(BaseModel):
    kind: str
    text: str
    is_joke: bool  # its label
    joke_probability: FiniteFloat


class EverydayScores(BaseModel):
    """On one half of the everyday exam."""

    summary: Metrics
    # Each has rows, is_joke, called_jokes and phone_called_jokes.
    kinds: dict[str, Metrics]
    mistakes: list[Mistake] = []  # the surest of each kind


class Scores(BaseModel):
    corpus: str = ""
    comparable: bool = False  # measured on the whole HAHA test, as the leaderboards were
    train_rows: int = 0
    written_texts: int = 0  # model-written ones, for the member that learnt from most
    validation_rows: int = 0
    fitted_on_validation: bool = False  # the blend; otherwise on out-of-fold predictions
    test_rows: int = 0
    blend: ScoreRow = ScoreRow(name="blend")
    members: list[ScoreRow] = []
    later_rows: Metrics = {}  # the blend on HAHA's later rows, if it was fitted on those
    intervals: dict[str, tuple[FiniteFloat, FiniteFloat]] = {}
    # For each band of joke probability: its test rows, their mean probability and their share of jokes.
    calibration: list[tuple[int, FiniteFloat, FiniteFloat]] = []
    probes: dict[str, list[FiniteFloat]] = {}
    by_length: dict[str, Metrics] = {}
    shortcuts: dict[str, Metrics] = {}
    everyday: dict[str, EverydayScores] = {}  # by half: "choose" may have shaped the bundle, "report" has not
