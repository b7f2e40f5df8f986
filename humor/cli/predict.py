"""`humor predict`"""

import humor
from humor.cli.options import Json, Source, Texts
from humor.cli.texts import answer_each


def predict(text: Texts = None, as_json: Json = False, model: Source = None) -> None:
    """Say whether each text is a joke, and how funny."""
    answer_each(humor.load(model).predict, text, as_json)
