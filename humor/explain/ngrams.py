"""The n-grams of a text that weighed most in each sparse member."""

import numpy as np

from humor.ensemble.ensemble import Ensemble
from humor.members.features import TextBatch
from humor.members.protocol import WeighsFeatures
from humor.results import Ngram
from humor.tasks import WIDTH

SHOWN = 8


def heaviest_ngrams(ensemble: Ensemble, text: str) -> list[Ngram]:
    batch = TextBatch([ensemble.prepare(text)], ensemble.features)
    found = []
    for name, member in ensemble.members.items():
        if not isinstance(member, WeighsFeatures):
            continue
        sets = [ensemble.features[key] for key in member.entry.features]
        starts = np.cumsum([0, *(len(features.vocabulary) for features in sets)])
        present = batch.matrix(member.entry.features).indices
        for task, term in member.entry.tasks.items():
            if WIDTH[task] > 1:
                continue
            effects = term.scale * member.feature_effects(batch, task)
            for column in sorted(present[effects[present] != 0], key=lambda c: -abs(effects[c]))[:SHOWN]:
                which = np.searchsorted(starts, column, side="right") - 1
                ngram = sets[which].vocabulary[column - starts[which]]
                found.append(Ngram(name, task, ngram, sets[which].entry.unit, float(effects[column])))
    return found
