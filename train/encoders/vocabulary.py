"""Cut a multilingual SentencePiece vocabulary down to what Spanish tweets need."""

import json
from collections.abc import Sequence

import regex
from tokenizers import Tokenizer

from humor.errors import HumorError

_CHARACTER = regex.compile(r"▁?[\p{Latin}\p{Common}\p{Inherited}]")
_SPANISH = regex.compile(r"▁?[a-zA-ZáéíóúüñÁÉÍÓÚÜÑ]+")


def prune(tokenizer: Tokenizer, texts: Sequence[str], size: int) -> tuple[Tokenizer, list[int]]:
    """The smaller tokenizer, and the old id of each of its pieces.

    Single Latin characters, symbols and emoji are always kept, so that no new Spanish word becomes
    unknown. Then come the pieces that `texts` use, then the commonest in the Spanish alphabet.
    """
    layout = json.loads(tokenizer.to_str())
    if layout["model"]["type"] != "Unigram":
        raise HumorError("Only a SentencePiece vocabulary can be pruned. Set vocabulary=none.")
    pieces = layout["model"]["vocab"]
    kept = {token["id"] for token in layout["added_tokens"]}
    kept |= {index for index, (piece, _) in enumerate(pieces) if _CHARACTER.fullmatch(piece)}
    kept |= {index for encoding in tokenizer.encode_batch(texts) for index in encoding.ids}
    spare = [i for i, (piece, _) in enumerate(pieces) if i not in kept and _SPANISH.fullmatch(piece)]
    if (normalizer := tokenizer.normalizer) is not None:  # an uncased one makes some pieces unreachable
        letters = {index: pieces[index][0].lstrip("▁") for index in spare}
        spare = [
            index
            for index in spare
            if normalizer.normalize_str(letters[index]).lstrip("▁ ") == letters[index]
        ]
    spare.sort(key=lambda index: -pieces[index][1])
    old_ids = sorted([*kept, *spare[: max(0, size - len(kept))]])

    new_id = {old: new for new, old in enumerate(old_ids)}
    layout["model"]["vocab"] = [[pieces[old][0], round(pieces[old][1], 5)] for old in old_ids]
    layout["model"]["unk_id"] = new_id[layout["model"]["unk_id"]]
    for token in layout["added_tokens"]:
        token["id"] = new_id[token["id"]]
    for token in layout["post_processor"].get("special_tokens", {}).values():
        token["ids"] = [new_id[old] for old in token["ids"]]
    return Tokenizer.from_str(json.dumps(layout)), old_ids
