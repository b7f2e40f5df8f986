"""Why one piece of a text looks at another: its query against each key."""

from dataclasses import dataclass

from humor.members.encoder.ablation import Head, Trace
from humor.tasks import Array


@dataclass(frozen=True)
class Neurons:
    query: Array  # a head's width
    keys: Array  # pieces × that width
    attention: Array  # for each piece: the softmax of `scores`

    @property
    def products(self) -> Array:
        return self.query * self.keys

    @property
    def scores(self) -> Array:
        return self.products.sum(axis=1) * len(self.query) ** -0.5


def read_neurons(trace: Trace, head: Head, piece: int) -> Neurons:
    return Neurons(trace.queries[head][piece], trace.keys[head], trace.attention[head][piece])
