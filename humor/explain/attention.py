"""An encoder's attention, tied back to the text as typed."""

from dataclasses import replace

import numpy as np

from humor.ensemble.choice import Choice
from humor.preparation import Preparation, Span, origins, prepare
from humor.results import Attention
from humor.text import units

SPECIAL = (0, 0)


def read_attention(choice: Choice, text: str, preparation: Preparation) -> Attention:
    prepared, origin = prepare(text, preparation), origins(text, preparation)
    encoding = choice.encoder.encode(prepared)
    spans = []
    for sequence, (start, end) in zip(encoding.sequence_ids, encoding.offsets, strict=True):
        if sequence is None or not origin:
            spans.append(SPECIAL)
            continue
        # SentencePiece counts the space before a word as part of its first piece.
        while start < len(prepared) - 1 and prepared[start] == " ":
            start += 1
        if encoding.tokens[len(spans)] == "▁" and prepared[start : start + 1] == "\n":
            start += 1
        start = min(start, len(origin) - 1)
        spans.append((origin[start][0], origin[max(start, end - 1)][1]))
    weights = choice.trace(prepared).attention
    return Attention(tuple(encoding.tokens), tuple(spans), weights, choice.member, choice.fold)


def word_spans(attention: Attention, text: str) -> list[Span | None]:
    """The word that each piece belongs to. A piece that spans several units, as "..." does, joins them."""
    words = units(text)
    covered = [
        [word for word in words if word[0] < end and word[1] > start] for start, end in attention.spans
    ]
    joined: list[Span] = []
    for start, end in sorted((each[0][0], each[-1][1]) for each in covered if each):
        if joined and start < joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return [next(word for word in joined if word[1] > each[0][0]) if each else None for each in covered]


def by_word(attention: Attention, text: str, special: bool = False) -> Attention:
    """Attention between the user's words: summed over the pieces looked at, averaged over those looking.

    Without the special tokens, each row is rescaled to sum to 1 again.
    """
    owners: list[tuple[str, Span] | None] = []
    for token, piece, word in zip(
        attention.tokens, attention.spans, word_spans(attention, text), strict=True
    ):
        if piece == SPECIAL:
            owners.append((token, SPECIAL) if special else None)
        else:
            owners.append((text[slice(*word)], word) if word else None)
    groups = [owner for owner in dict.fromkeys(owners) if owner]
    belongs = np.array([[owner == group for group in groups] for owner in owners], np.float32)
    weights = (belongs / belongs.sum(axis=0)).T @ attention.weights @ belongs
    weights /= np.maximum(weights.sum(axis=-1, keepdims=True), 1e-12)
    return replace(
        attention,
        tokens=tuple(label for label, _ in groups),
        spans=tuple(span for _, span in groups),
        weights=weights,
    )
