"""TF-IDF features, computed once for every fold of every sparse member."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_matrix, hstack

from humor.bundle.manifest import FeatureEntry
from humor.members.ngrams import ngrams
from humor.tasks import Array


class Features:
    def __init__(self, entry: FeatureEntry, vocabulary: list[str], idf: Array) -> None:
        self.entry, self.vocabulary, self.idf = entry, vocabulary, idf.astype(np.float32)
        self._column = {ngram: column for column, ngram in enumerate(vocabulary)}

    @classmethod
    def load(cls, folder: Path, entry: FeatureEntry) -> Self:
        vocabulary = json.loads((folder / "vocabulary.json").read_bytes())
        return cls(entry, vocabulary, load_file(folder / "idf.safetensors")["idf"])

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        listed = json.dumps(self.vocabulary, ensure_ascii=False, separators=(",", ":"))
        (folder / "vocabulary.json").write_text(listed, encoding="utf-8")
        save_file({"idf": self.idf}, folder / "idf.safetensors")

    def transform(self, texts: Sequence[str]) -> csr_matrix:
        """Sublinear term frequency times IDF, each row scaled to length 1."""
        columns: list[int] = []
        counts: list[int] = []
        ends = [0]
        for text in texts:
            found = Counter(map(self._column.get, ngrams(text, self.entry)))
            del found[None]
            columns += found  # type: ignore[arg-type]
            counts += found.values()
            ends.append(len(columns))
        values = (1 + np.log(counts)) * self.idf[columns]
        rows = np.repeat(np.arange(len(texts)), np.diff(ends))
        values /= np.sqrt(np.bincount(rows, values**2))[rows]
        return csr_matrix((values, columns, ends), (len(texts), len(self.vocabulary)), np.float32)


class TextBatch:
    """Prepared texts, with each vocabulary's matrix made when first asked for."""

    def __init__(self, texts: Sequence[str], features: dict[str, Features]) -> None:
        self.texts, self._features = texts, features
        self._matrices: dict[str, csr_matrix] = {}

    def matrix(self, names: Sequence[str]) -> csr_matrix:
        for name in names:
            if name not in self._matrices:
                self._matrices[name] = self._features[name].transform(self.texts)
        if len(names) == 1:
            return self._matrices[names[0]]
        return hstack([self._matrices[name] for name in names], format="csr")
