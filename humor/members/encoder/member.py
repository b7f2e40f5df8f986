"""A fine-tuned transformer: its tokenizer and one network for each fold."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from tokenizers import Encoding, Tokenizer

from humor.bundle.manifest import MemberEntry
from humor.members.encoder.network import Network
from humor.members.encoder.threads import side_by_side
from humor.members.features import TextBatch
from humor.tasks import Array


def _open_network(folder: Path, entry: MemberEntry, device: str) -> Network:
    # Imported on demand: an 8-bit bundle starts seconds sooner without torch.
    if entry.storage == "int8":
        from humor.members.encoder.int8 import Int8Network

        return Int8Network(folder, entry)
    from humor.members.encoder.checkpoint import CheckpointNetwork

    return CheckpointNetwork(folder, entry, device)


def _by_length(network: Network, compute: Callable[[list[list[int]]], Array], ids: list[list[int]]) -> Array:
    """Run on batches of one length each, so that nothing is spent on padding."""
    groups = defaultdict(list)
    for row, tokens in enumerate(ids):
        groups[len(tokens)].append(row)
    order, batches = [], []
    for length, rows in sorted(groups.items(), reverse=True):
        step = max(1, network.batch_tokens // length)
        order += rows
        batches += [[ids[row] for row in rows[start : start + step]] for start in range(0, len(rows), step)]
    return np.concatenate(side_by_side(compute, batches, network.threads))[np.argsort(order)]


class Encoder:
    def __init__(self, folder: Path, entry: MemberEntry, device: str = "cpu") -> None:
        self.entry, self.folder = entry, folder
        self._tokenizer = Tokenizer.from_file(str(folder / "fold-0" / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(entry.max_tokens)
        self.networks = [_open_network(folder / f"fold-{k}", entry, device) for k in range(entry.folds)]

    def _ids(self, texts: Sequence[str]) -> list[list[int]]:
        return [self._tokenizer.encode(text).ids for text in texts]

    def reads_to(self, text: str) -> int:
        """How many characters of a prepared text fit."""
        encoding = self._tokenizer.encode(text)
        return max(end for _, end in encoding.offsets) if encoding.overflowing else len(text)

    def raw(self, batch: TextBatch, first_fold_only: bool = False) -> Array:
        """Folds × texts × outputs."""
        ids = self._ids(batch.texts)
        networks = self.networks[:1] if first_fold_only else self.networks
        return np.stack([_by_length(network, network.outputs, ids) for network in networks])

    def layer_means(self, texts: Sequence[str], fold: int) -> Array:
        return _by_length(self.networks[fold], self.networks[fold].layer_means, self._ids(texts))

    def pooled(self, texts: Sequence[str], fold: int) -> Array:
        return _by_length(self.networks[fold], self.networks[fold].pooled, self._ids(texts))

    def embed(self, texts: Sequence[str], fold: int) -> Array:
        """Texts × width: the last layer's means."""
        network = self.networks[fold]
        ids = self._ids(texts or [""])  # so that no texts still give a width
        return _by_length(network, lambda batch: network.layer_means(batch)[:, -1], ids)[: len(texts)]

    def encode(self, text: str) -> Encoding:
        return self._tokenizer.encode(text)
