"""What a transformer offers, on either runtime."""

from typing import NamedTuple, Protocol

from humor.tasks import Array

WIDE = 768  # BERT's width, at which a network costs four times what MiniLM does


class LayerRun(NamedTuple):
    states: Array  # variants × tokens × width
    attention: Array  # heads × from × to
    queries: Array  # heads × tokens × a head's width
    keys: Array


class Network(Protocol):
    """Every list of ids in one call has the same length."""

    layers: int
    heads: int
    width: int
    threads: int  # calls that are worth making at once
    batch_tokens: int  # in one call

    def outputs(self, ids: list[list[int]]) -> Array:
        """Texts × outputs."""

    def pooled(self, ids: list[list[int]]) -> Array:
        """Texts × width: what the last linear layer reads."""

    def layer_means(self, ids: list[list[int]]) -> Array:
        """Texts × (embeddings and layers) × width, averaged over tokens."""

    def embed(self, ids: list[int]) -> Array:
        """The first layer's input: 1 × tokens × width."""

    def run_layer(self, layer: int, states: Array, gates: Array) -> LayerRun:
        """`gates` are variants × heads: 1, or 0 to zero a head's output.

        Either argument may have one row for all variants. The attention is the first variant's.
        """

    def read_out(self, states: Array) -> Array:
        """From the last layer's states to variants × outputs."""
