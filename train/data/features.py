"""Fit the TF-IDF vocabularies."""

from collections import Counter

import numpy as np

from humor.bundle.manifest import FeatureEntry
from humor.errors import HumorError
from humor.members.features import Features
from humor.members.ngrams import ngrams
from train.recipes.schema import FeatureSpec


def fit_features(texts: list[str], spec: FeatureSpec) -> Features:
    """From training text alone, with no labels, so that all folds can share one vocabulary."""
    entry = FeatureEntry(unit=spec.unit, longest=spec.longest, uncased=spec.uncased)
    rows_with = Counter(ngram for text in texts for ngram in set(ngrams(text, entry)))
    common = sorted(
        (n for n, rows in rows_with.items() if rows >= spec.min_df), key=lambda n: (-rows_with[n], n)
    )
    if not common:
        raise HumorError(f"No n-gram occurs in {spec.min_df} tweets. Use more rows, or a lower min_df.")
    vocabulary = sorted(common[: spec.limit])
    idf = 1 + np.log((1 + len(texts)) / (1 + np.array([rows_with[ngram] for ngram in vocabulary])))
    return Features(entry, vocabulary, idf)
