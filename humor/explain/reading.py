"""The joke probability after each word, as if the text were being read aloud."""

from humor.ensemble.ensemble import Ensemble
from humor.explain.deletion import Deletions
from humor.results import Prediction, Reading


def read_aloud(ensemble: Ensemble, deletions: Deletions, prediction: Prediction) -> list[Reading]:
    """With every fold, like the verdict. A unit that no member reads leaves the probability as it was."""
    ends = [0, *(end for _, end in deletions.words)]
    texts = [deletions.text[:end] for end in ends]
    if deletions.uses_every_fold:  # the words' effects have scored most of these
        probabilities = deletions.total(deletions.of_texts(texts), "joke")
    else:
        probabilities = ensemble.joke_probability(texts)
    after = dict(zip(ends, probabilities.tolist(), strict=True))
    after[ends[-1]] = prediction.joke_probability
    steps, probability = [], after[0]
    for _, end in deletions.units:
        probability = after.get(end, probability)
        steps.append(Reading(end, probability))
    return steps
