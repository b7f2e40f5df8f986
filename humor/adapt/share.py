"""Another share of jokes: the threshold that suits it, and an estimate of it from unlabelled rows."""

from dataclasses import dataclass
from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc

from humor.bundle.manifest import Manifest
from humor.bundle.scores import Histograms
from humor.ensemble.prior import shifted
from humor.errors import HumorError, Message
from humor.results import JokeShare
from humor.tasks import Array

AUTO = "auto"
BANDS = 20
RESAMPLES = 400
_HAHA_SHARE = 0.39
_SHARES = np.linspace(0.001, 0.999, 999)
_PRIOR_COUNT = 0.5  # in every band, so that none is impossible


def count_bands(probability: Array, bands: int = BANDS) -> NDArray[np.int64]:
    return np.histogram(probability.clip(0, 1), bands, (0, 1))[0]


def histograms(truth: Array, probability: Array) -> Histograms:
    jokes, others = (count_bands(probability[truth == label]).tolist() for label in (1, 0))
    return Histograms(jokes=jokes, others=others)


def _typical_of_haha() -> Histograms:
    """For format 1, which stores no probabilities: calibrated ones, from a beta distribution."""
    edges, rows = np.linspace(0, 1, BANDS + 1), 1000
    jokes = rows * _HAHA_SHARE * np.diff(betainc(_HAHA_SHARE + 1, 1 - _HAHA_SHARE, edges))
    others = rows * (1 - _HAHA_SHARE) * np.diff(betainc(_HAHA_SHARE, 2 - _HAHA_SHARE, edges))
    return Histograms(jokes=jokes.tolist(), others=others.tolist())


def histograms_of(manifest: Manifest) -> Histograms:
    """An earlier bundle has none, so the probabilities of its test rows are taken at their word."""
    if manifest.scores.histograms:
        return manifest.scores.histograms
    if not manifest.scores.calibration and manifest.scores.corpus.startswith("HAHA"):
        return _typical_of_haha()
    if not manifest.scores.calibration:
        raise HumorError(Message("This bundle does not say what share of jokes it assumes."))
    jokes, others = np.zeros((2, 10))
    for rows, probability, _ in manifest.scores.calibration:
        band = min(int(10 * probability), 9)
        jokes[band], others[band] = rows * probability, rows * (1 - probability)
    return Histograms(jokes=jokes.tolist(), others=others.tolist())


def assumed_share(held_out: Histograms) -> float:
    return sum(held_out.jokes) / (sum(held_out.jokes) + sum(held_out.others))


def best_threshold(held_out: Histograms, share: float) -> float:
    """The bundle's own probability at which F1 is highest, when that share of the rows are jokes."""
    edges, cuts = np.linspace(0, 1, len(held_out.jokes) + 1), np.linspace(0.01, 0.99, 99)
    found, false_alarms = (
        1 - np.interp(cuts, edges, np.cumsum([0, *counts]) / sum(counts))
        for counts in (held_out.jokes, held_out.others)
    )
    f1 = 2 * share * found / (share * (1 + found) + (1 - share) * false_alarms)
    # The curve is flat and noisy at its top, so the middle of that is steadier than its peak.
    return float(cuts[f1 >= 0.98 * f1.max()].mean())


def likeliest_share(counts: NDArray, jokes: NDArray, others: NDArray) -> float:
    """The mixture of the two histograms that best explains `counts`."""
    jokes, others = ((each + _PRIOR_COUNT) / (each + _PRIOR_COUNT).sum() for each in (jokes, others))
    mixtures = np.outer(_SHARES, jokes) + np.outer(1 - _SHARES, others)
    return round(float(_SHARES[(np.log(mixtures) @ counts).argmax()]), 3)


def estimate_share(held_out: Histograms, probability: Array) -> JokeShare:
    """The interval resamples the held-out rows as well as these."""
    if not len(probability):
        raise HumorError(Message("The share of jokes cannot be estimated without any text."))
    observed = [
        count_bands(probability, len(held_out.jokes)),
        np.array(held_out.jokes),
        np.array(held_out.others),
    ]
    random = np.random.default_rng(0)

    def resampled(counts: NDArray) -> NDArray:
        return random.gamma(counts + 1 / len(counts))

    share = likeliest_share(*observed)
    low, high = np.quantile(
        [likeliest_share(*map(resampled, observed)) for _ in range(RESAMPLES)], [0.025, 0.975]
    )
    return JokeShare(share, min(share, float(low)), max(share, float(high)), len(probability))


def read_share(written: object, name: str = "The share of jokes") -> float:
    """From 0.05, or from text such as "0,05" or "5%"."""
    try:
        text = str(written).strip().replace(",", ".")
        value = float(written) if isinstance(written, Real) else float(text.removesuffix("%"))
    except ValueError:
        value = np.nan
    value /= 100 if text.endswith("%") else 1
    if not 0 < value < 1:
        template = "{name} must lie between 0 and 1, as in 0.05 or 5%, and {given!r} does not."
        raise HumorError(Message(template, name=Message(name), given=str(written)))
    return value


@dataclass(frozen=True)
class Assumptions:
    """What a user has said of their tweets, and what follows from it for one bundle."""

    joke_share: float | None
    given_threshold: float | None
    odds_ratio: float
    threshold: float

    @classmethod
    def of(cls, manifest: Manifest, joke_share: float | str | None, threshold: float | str | None) -> Self:
        """`manifest` is the bundle's as it is stored."""
        if joke_share == AUTO:
            raise HumorError(
                "The share of jokes is estimated from many texts: use auto with score or evaluate, or call "
                "model.estimate_joke_share(texts)."
            )
        given = None if threshold is None else read_share(threshold, "The threshold")
        if joke_share is None:
            return cls(None, given, 1.0, given or manifest.threshold)
        share, held_out = read_share(joke_share), histograms_of(manifest)
        old = assumed_share(held_out)
        odds_ratio = share / (1 - share) * (1 - old) / old
        best = shifted(np.array(best_threshold(held_out, share)), odds_ratio)
        return cls(share, given, odds_ratio, given or float(f"{best:.3g}"))
