"""`humor predict`"""

import humor
from humor.cli.options import Device, JokeShare, Json, Source, Texts, Threshold
from humor.cli.texts import answer_each


def predict(
    text: Texts = None,
    as_json: Json = False,
    model: Source = None,
    device: Device = None,
    joke_share: JokeShare = None,
    threshold: Threshold = None,
) -> None:
    """Say whether each text is a joke, and how funny."""
    answer_each(
        humor.load(model, device=device, joke_share=joke_share, threshold=threshold).predict, text, as_json
    )
