"""What NB-SVM and LightGBM share: TF-IDF vocabularies, and each fold's matrices."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix, vstack

from humor.bundle.manifest import FeatureEntry
from humor.errors import HumorError
from humor.members.features import Features, TextBatch, ngrams
from train.lessons import Lessons
from train.recipe import FeatureSpec, LightGbmSpec, NbSvmSpec
from train.restyle import restyle
from train.run import Run


def fit_features(texts: list[str], spec: FeatureSpec) -> Features:
    """From training text alone, with no labels, so that all folds can share one vocabulary."""
    entry = FeatureEntry(unit=spec.unit, longest=spec.longest)
    rows_with = Counter(ngram for text in texts for ngram in set(ngrams(text, entry)))
    common = sorted(
        (n for n, rows in rows_with.items() if rows >= spec.min_df), key=lambda n: (-rows_with[n], n)
    )
    if not common:
        raise HumorError(f"No n-gram occurs in {spec.min_df} tweets. Use more rows, or a lower min_df.")
    vocabulary = sorted(common[: spec.limit])
    idf = 1 + np.log((1 + len(texts)) / (1 + np.array([rows_with[ngram] for ngram in vocabulary])))
    return Features(entry, vocabulary, idf)


@dataclass(frozen=True)
class FoldData:
    train: csr_matrix
    lessons: Lessons
    held_out: csr_matrix


@dataclass
class SparseData:
    """A member's matrices, computed when its first unfinished fold asks."""

    run: Run
    spec: NbSvmSpec | LightGbmSpec

    @cached_property
    def _features(self) -> dict[str, Features]:
        run = self.run
        return {name: fit_features(run.texts, run.recipe.features[name]) for name in self.spec.features}

    def _matrix(self, texts: list[str]) -> csr_matrix:
        return TextBatch(texts, self._features).matrix(self.spec.features)

    @cached_property
    def _matrix_and_rows(self) -> tuple[csr_matrix, np.ndarray]:
        run = self.run
        random = run.random("restyling")
        copied = np.flatnonzero(random.random(len(run.texts)) < self.spec.restyled)
        copies = [run.prepare(restyle(run.texts[row], random)) for row in copied]
        parts = [self._matrix(texts) for texts in (run.texts, copies) if texts]
        return vstack(parts, format="csr"), np.r_[np.arange(len(run.texts)), copied]

    def fold(self, fold: int) -> FoldData:
        """A restyled copy or a written tweet trains only in the folds that its original trains in."""
        matrix, rows = self._matrix_and_rows
        training = np.flatnonzero(self.run.fold_of[rows] != fold)
        train, lessons = matrix[training], self.run.lessons(self.spec).take(rows[training])
        own_rows, held_out = self.run.split(fold)
        if (written := self.run.written_lessons(self.spec, own_rows)) and written.texts:
            train, lessons = vstack([train, self._matrix(written.texts)], format="csr"), lessons + written
        return FoldData(train, lessons, matrix[held_out])
