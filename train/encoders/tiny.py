"""A tiny untrained BERT, so that the whole pipeline runs with no download."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import torch
from transformers import BertConfig, BertForPreTraining, BertTokenizer

TINY = "tiny"


def write_tiny_encoder(texts: Sequence[str], folder: Path, seed: int) -> None:
    """Two layers, and a WordPiece vocabulary of the texts' characters and commonest words."""
    characters = sorted({character for text in texts for character in text if not character.isspace()})
    words = Counter(word for text in texts for word in text.split() if word.isalpha())
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    pieces += [f"##{character}" for character in characters] + [word for word, _ in words.most_common(500)]
    vocabulary = {piece: index for index, piece in enumerate(dict.fromkeys(pieces))}
    BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    sizes = {
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "initializer_range": 0.15,
    }
    torch.manual_seed(seed)
    BertForPreTraining(BertConfig.from_dict({"vocab_size": len(vocabulary), **sizes})).save_pretrained(folder)
