"""A corpus as the members meet it: prepared, cut into folds, and turned into training examples."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold

from humor.members.features import Features
from humor.preparation import Preparation, prepare
from train.data.contrast import extra_examples, in_share, written_examples
from train.data.corpus import Corpus, Rows
from train.data.examples import Examples
from train.data.features import fit_features
from train.data.soft_labels import averaged, from_labels, from_model, joke_only
from train.recipes.schema import FeatureSpec, MemberSpec


@dataclass(frozen=True)
class Dataset:
    corpus: Corpus
    preparation: Preparation
    folds: int
    seed: int
    _features: dict[FeatureSpec, Features] = field(default_factory=dict, init=False)
    _contrast: dict[str, Examples] = field(default_factory=dict, init=False)  # by a member's values

    def prepare(self, text: str) -> str:
        return prepare(text, self.preparation)

    def prepared(self, rows: Rows) -> Rows:
        return replace(rows, texts=[self.prepare(text) for text in rows.texts])

    @cached_property
    def texts(self) -> list[str]:
        """The training tweets, prepared."""
        return [self.prepare(text) for text in self.corpus.train.texts]

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(json.dumps(self.texts).encode())
        for labels in vars(self.corpus.train.labels).values():
            digest.update(np.nan_to_num(labels, nan=-1).round(6).tobytes())
        return digest.hexdigest()

    @cached_property
    def fold_of(self) -> NDArray[np.int64]:
        """The fold that holds each row out: the same for every member."""
        joke = self.corpus.train.labels.joke
        splitter = StratifiedKFold(self.folds, shuffle=True, random_state=self.seed)
        folds = np.empty(len(joke), np.int64)
        for fold, (_, held_out) in enumerate(splitter.split(joke, joke)):
            folds[held_out] = fold
        return folds

    def training_rows(self, fold: int) -> NDArray[np.int64]:
        return np.flatnonzero(self.fold_of != fold)

    def held_out_rows(self, fold: int) -> NDArray[np.int64]:
        return np.flatnonzero(self.fold_of == fold)

    def features(self, spec: FeatureSpec) -> Features:
        if spec not in self._features:
            self._features[spec] = fit_features(self.texts, spec)
        return self._features[spec]

    def labelled(self, spec: MemberSpec) -> Examples:
        """What a member is to learn from each training tweet."""
        rows = self.corpus.train
        examples = from_labels(self.texts, rows.labels, spec.tasks, spec.use_votes)
        if spec.model_labels and rows.model_data:
            return averaged(examples, from_model(self.texts, rows.model_data.labels, spec.tasks), spec.tasks)
        return examples

    def model_tweets(self, spec: MemberSpec, rows: NDArray[np.int64]) -> Examples | None:
        """The model-written tweets styled on these rows, for a member that learns from them."""
        if not (spec.model_tweets and self.corpus.train.model_data):
            return None
        data = self.corpus.train.model_data.take(rows)
        return from_model([self.prepare(tweet) for tweet in data.tweets], data.tweet_labels, spec.tasks)

    def with_edits(self, examples: Examples, spec: MemberSpec, rows: NDArray[np.int64]) -> Examples:
        """The examples of these rows, then the edit of each that has one. It never leaves its row's folds."""
        edits, contrast = self.corpus.train.edits, spec.contrast
        if not (edits and contrast and contrast.edit_weight):
            return examples.take(rows)
        used = in_share(len(edits), 1 if contrast.amount is None else contrast.amount, self.seed, "edits")
        edited = {index: text for index, row in enumerate(rows) if used[row] and (text := edits[row])}
        twins = joke_only(
            [self.prepare(text) for text in edited.values()], False, contrast.edit_weight, spec.tasks
        )
        return examples.take(rows).with_twins(twins, np.array(list(edited)))

    def contrast(self, spec: MemberSpec) -> Examples | None:
        """The written pairs and plain texts. They come from no corpus row, so every fold has them all."""
        if not (spec.contrast and self.corpus.share_of_haha):
            return None
        key = spec.model_dump_json()
        if key not in self._contrast:
            share = self.corpus.share_of_haha if spec.contrast.amount is None else spec.contrast.amount
            examples = written_examples(spec.contrast, spec.tasks, self.prepare, share, self.seed)
            # `amount` does not thin the subtle and casual texts.
            extras = extra_examples(
                spec.contrast, spec.tasks, self.prepare, self.corpus.share_of_haha, self.seed
            )
            self._contrast[key] = sum(extras, examples)
        return self._contrast[key]

    def count_written(self, *stages: MemberSpec) -> int:
        """How many different model-written texts a member learns from, edits and set-ups included."""
        rows, texts = np.arange(len(self.texts)), set()
        for spec in stages:
            texts.update(self.with_edits(self.labelled(spec), spec, rows).texts[len(rows) :])
            for examples in filter(None, [self.model_tweets(spec, rows), self.contrast(spec)]):
                texts.update(examples.texts)
        return len(texts)
