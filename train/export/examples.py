"""The labelled texts that a bundle offers as similar examples.

They are model-written: neither the corpus's tweets nor a user's own may travel in a bundle.
"""

from humor.explain.similar import LabelledTexts
from humor.members.encoder.member import Encoder
from train.data.contrast import written_texts
from train.data.dataset import Dataset
from train.seeding import generator

EXAMPLES = 6000


def write_examples(encoder: Encoder, data: Dataset) -> None:
    """Not for a user's own file, whose idea of a joke may be another."""
    count = round(EXAMPLES * data.corpus.share_of_haha)
    if not count:
        return
    is_joke = written_texts()
    every_text = [*is_joke]
    texts = [every_text[row] for row in generator(data.seed, "examples").permutation(len(every_text))[:count]]
    vectors = encoder.embed([data.prepare(text) for text in texts], fold=0)
    LabelledTexts(texts, [is_joke[text] for text in texts], vectors, model_written=True).save(encoder.folder)
