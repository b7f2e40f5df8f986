"""What a model returns: frozen results whose `to_dict()` is the public JSON."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from humor.tasks import Array


class _Result:
    def to_dict(self) -> dict[str, Any]:
        """Plain dicts, lists, strings and numbers."""
        fields = asdict(self)  # type: ignore[call-overload]
        return dict(json.loads(json.dumps(fields, default=lambda array: array.tolist())))


@dataclass(frozen=True)
class Notice:
    code: str
    message: str


@dataclass(frozen=True)
class Contribution:
    """One member's part in one task's figure. `folds` is empty for a member that is one model."""

    name: str
    task: str
    weight: float
    value: float
    contribution: float
    folds: tuple[float, ...]


@dataclass(frozen=True)
class Prediction(_Result):
    text: str
    joke_probability: float
    is_joke: bool
    threshold: float
    funniness: float
    expected_funniness: float
    funniness_rank: float  # the share of the corpus's jokes that the model finds less funny
    members: tuple[Contribution, ...]
    mechanism: dict[str, float]  # likeliest first, like `targets`
    targets: dict[str, float]
    likely_targets: tuple[str, ...]
    characters_read: int
    notices: tuple[Notice, ...]

    def __str__(self) -> str:
        verdict = "joke" if self.is_joke else "not a joke"
        return (
            f"{verdict} (probability {self.joke_probability:.3f}, threshold {self.threshold:.2f}); "
            f"funniness {self.funniness:.2f} of 5 if it is one"
        )

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        from humor.ui.documents import notebook_cell

        return notebook_cell(self)


@dataclass(frozen=True)
class Effect:
    total: float
    by_member: dict[str, float]
    noise: float = 0.0  # the standard error of `total`; 0 if that is exact


@dataclass(frozen=True)
class Word:
    text: str
    start: int
    end: int
    effects: dict[str, Effect]


@dataclass(frozen=True)
class Reading:
    """The joke probability of the text up to `end`."""

    end: int
    joke_probability: float


@dataclass(frozen=True)
class Pair:
    first: int
    second: int
    interaction: float


@dataclass(frozen=True)
class Layer:
    member: str
    layer: int
    joke_probability: float
    probe_f1: float | None


@dataclass(frozen=True)
class Ngram:
    """An n-gram's push inside one sparse member: in log-odds for `joke`, else in points."""

    member: str
    task: str
    text: str
    unit: str
    effect: float


@dataclass(frozen=True)
class Explanation(_Result):
    prediction: Prediction
    method: str
    words: tuple[Word, ...]
    baseline: dict[str, float]  # each task's figure for no words; the effects lead on from it
    pairs: tuple[Pair, ...]
    layers: tuple[Layer, ...]
    ngrams: tuple[Ngram, ...]
    notices: tuple[Notice, ...]
    reading: tuple[Reading, ...] = ()  # one for each of `words`

    def _repr_html_(self) -> str:
        from humor.ui.documents import notebook_cell

        return notebook_cell(self.prediction, self)


@dataclass(frozen=True, eq=False)
class Attention(_Result):
    tokens: tuple[str, ...]
    spans: tuple[tuple[int, int], ...]  # in the text as typed; (0, 0) for a special token
    weights: Array  # layers × heads × from × to
    member: str
    fold: int
