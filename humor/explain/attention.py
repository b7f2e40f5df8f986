"""An encoder's attention, tied back to the text as typed."""

from dataclasses import replace

import numpy as np

from humor.ensemble.ensemble import Ensemble
from humor.errors import HumorError
from humor.preparation import origins
from humor.results import Attention
from humor.text import units

SPECIAL = (0, 0)


def read_attention(ensemble: Ensemble, text: str, member: str | None, fold: int) -> Attention:
    name = next(iter(ensemble.encoders)) if member is None else member
    if name not in ensemble.encoders:
        raise HumorError(f"There is no encoder {name!r}. Choose from: {', '.join(ensemble.encoders)}.")
    encoder = ensemble.encoders[name]
    if fold not in range(encoder.entry.folds):
        raise HumorError(f"{name} has no fold {fold!r}. Choose from 0 to {encoder.entry.folds - 1}.")
    prepared, origin = ensemble.prepare(text), origins(text, ensemble.manifest.preparation)
    encoding, weights = encoder.attention(prepared, int(fold))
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
    return Attention(tuple(encoding.tokens), tuple(spans), weights, name, int(fold))


def by_word(attention: Attention, text: str, special: bool = False) -> Attention:
    """Attention between the user's words: summed over the pieces looked at, averaged over those looking.

    Without the special tokens, each row is rescaled to sum to 1 again.
    """
    words = units(text)
    owners: list[tuple[str, tuple[int, int]] | None] = []
    for token, (start, end) in zip(attention.tokens, attention.spans, strict=True):
        if (start, end) == SPECIAL:
            owners.append((token, SPECIAL) if special else None)
        else:
            # One piece can span several units, as "..." does; they then stand together.
            covered = [word for word in words if word[0] < end and word[1] > start]
            span = (covered[0][0], covered[-1][1]) if covered else None
            owners.append((text[slice(*span)], span) if span else None)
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
