"""The duplicate filter: whether a written text copies another, however each is typed."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, tril
from sklearn.feature_extraction.text import TfidfVectorizer

from humor.tasks import Array
from train.data.restyling import bare

PASSAGE = 7  # words in a row
_CHUNK = 500


def _cosines(texts: list[str], others: list[str]) -> Iterator[tuple[int, csr_matrix]]:
    """Chunks of texts × others, each with its first row's number."""
    vectorizer = TfidfVectorizer(preprocessor=bare, token_pattern=r"\S+", sublinear_tf=True)
    matrix = vectorizer.fit_transform(texts + others)
    transposed = matrix[len(texts) :].T.tocsr()
    for start in range(0, len(texts), _CHUNK):
        yield start, matrix[start : min(start + _CHUNK, len(texts))] @ transposed


def nearest(texts: list[str], others: list[str]) -> Array:
    """Each text's highest TF-IDF cosine with any of `others`."""
    return np.concatenate([chunk.toarray().max(axis=1) for _, chunk in _cosines(texts, others)])


def repeats(texts: list[str], cosine: float) -> NDArray[np.bool_]:
    """Whether each text is that near to an earlier one."""
    earlier = [tril(chunk, start - 1).toarray().max(axis=1) for start, chunk in _cosines(texts, texts)]
    return np.concatenate(earlier) >= cosine


def _passages(text: str) -> set[tuple[str, ...]]:
    words = bare(text).split()
    return {tuple(words[start : start + PASSAGE]) for start in range(len(words) - PASSAGE + 1)}


def shares_a_passage(texts: list[str], others: list[str]) -> NDArray[np.bool_]:
    known = {passage for other in others for passage in _passages(other)}
    return np.array([not known.isdisjoint(_passages(text)) for text in texts])
