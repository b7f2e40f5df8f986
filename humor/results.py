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


@dataclass(frozen=True, eq=False)
class Heads(_Result):
    """What each attention head of one network does for one text. Every array is layers × heads."""

    member: str
    fold: int
    joke_probability: float
    effects: Array  # the joke probability, minus that without the head
    funniness_effects: Array  # likewise, for the funniness task that the bundle was fitted on
    labels: tuple[tuple[str, ...], ...]  # what each head usually does; empty if the bundle does not say
    habits: dict[str, Array]  # the figures behind those
    notices: tuple[Notice, ...] = ()

    @property
    def main_effects(self) -> Array:
        """On the joke probability, or on funniness for a member that has no say in the former."""
        return self.effects if self.effects.any() else self.funniness_effects

    def ranked(self) -> list[tuple[int, int]]:
        """Every (layer, head), from the largest effect either way to the smallest."""
        sizes = abs(self.main_effects)
        return [divmod(int(place), sizes.shape[1]) for place in (-sizes).argsort(axis=None, kind="stable")]


@dataclass(frozen=True)
class Similar(_Result):
    text: str
    is_joke: bool  # its label, and not the model's verdict
    similarity: float  # the cosine
    model_written: bool  # and model-labelled


@dataclass(frozen=True)
class JokeShare(_Result):
    """The estimated share of jokes among some rows, with its 95% interval."""

    share: float
    low: float
    high: float
    rows: int
