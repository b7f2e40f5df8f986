"""`humor heads`"""

import humor
from humor.cli.options import Device, Fold, JokeShare, Json, Member, Source, Texts, Threshold
from humor.cli.texts import answer_each


def heads(
    text: Texts = None,
    as_json: Json = False,
    member: Member = None,
    fold: Fold = 0,
    model: Source = None,
    device: Device = None,
    joke_share: JokeShare = None,
    threshold: Threshold = None,
) -> None:
    """List the attention heads that matter most: what the text loses without each."""
    loaded = humor.load(model, device=device, joke_share=joke_share, threshold=threshold)
    answer_each(lambda each: loaded.heads(each, member, fold), text, as_json)
