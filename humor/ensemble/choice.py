"""One network of the ensemble, and some of its heads, as a caller names them."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import index

from humor.ensemble.members import Members
from humor.errors import HumorError
from humor.members.encoder.ablation import Head, Trace, trace
from humor.members.encoder.member import Encoder
from humor.members.encoder.network import Network


@dataclass(frozen=True)
class Choice:
    encoder: Encoder
    fold: int
    without: tuple[Head, ...] = ()  # the heads that are switched off

    @property
    def member(self) -> str:
        return self.encoder.entry.name

    @property
    def network(self) -> Network:
        return self.encoder.networks[self.fold]

    def trace(self, prepared: str) -> Trace:
        return trace(self.network, self.encoder.encode(prepared).ids, self.without)


def _checked_heads(heads: Iterable[Head], network: Network) -> tuple[Head, ...]:
    try:
        pairs = tuple((index(layer), index(head)) for layer, head in heads)
    except (TypeError, ValueError):
        raise HumorError("without_heads takes pairs of indexes, as in [(3, 7)].") from None
    for layer, head in pairs:
        if layer not in range(network.layers) or head not in range(network.heads):
            raise HumorError(
                f"There is no head ({layer}, {head}). Layers run from 0 to {network.layers - 1}, "
                f"and heads from 0 to {network.heads - 1}."
            )
    return pairs


def choose(members: Members, member: str | None, fold: int, without: Iterable[Head] | None = None) -> Choice:
    """The first encoder, unless `member` names another."""
    name = next(iter(members.encoders)) if member is None else member
    if name not in members.encoders:
        raise HumorError(f"There is no encoder {name!r}. Choose from: {', '.join(members.encoders)}.")
    encoder = members.encoders[name]
    if fold not in range(encoder.entry.folds):
        raise HumorError(f"{name} has no fold {fold!r}. Choose from 0 to {encoder.entry.folds - 1}.")
    heads = _checked_heads(() if without is None else without, encoder.networks[int(fold)])
    return Choice(encoder, int(fold), heads)
