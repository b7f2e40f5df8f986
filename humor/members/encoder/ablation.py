"""Run a network one layer at a time, with some of its heads switched off."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from humor.members.encoder.network import Network
from humor.members.encoder.threads import side_by_side
from humor.tasks import Array

Head = tuple[int, int]  # its layer, and its place there


@dataclass(frozen=True)
class Trace:
    outputs: Array
    attention: Array  # layers × heads × from × to
    queries: Array  # layers × heads × tokens × a head's width
    keys: Array


def trace(network: Network, ids: list[int], without: Iterable[Head] = ()) -> Trace:
    gates = np.ones((network.layers, network.heads), np.float32)
    for head in without:
        gates[head] = 0
    states, runs = network.embed(ids), []
    for layer in range(network.layers):
        runs.append(network.run_layer(layer, states, gates[layer, None]))
        states = runs[-1].states
    return Trace(
        outputs=network.read_out(states)[0],
        attention=np.stack([run.attention for run in runs]),
        queries=np.stack([run.queries for run in runs]),
        keys=np.stack([run.keys for run in runs]),
    )


def without_each_head(network: Network, ids: list[int]) -> tuple[Array, Array]:
    """The outputs with every head, and layers × heads × outputs with each one off in turn.

    The layers below a head, and its own layer's attention, are computed only once.
    """
    all_on = np.ones((1, network.heads), np.float32)
    one_off = 1 - np.eye(network.heads, dtype=np.float32)
    size = max(1, network.batch_tokens // len(ids))
    inputs = [network.embed(ids)]
    for layer in range(network.layers):
        inputs.append(network.run_layer(layer, inputs[-1], all_on).states)

    def outputs(first: Head) -> Array:
        layer, head = first
        states = network.run_layer(layer, inputs[layer], one_off[head : head + size]).states
        for later in range(layer + 1, network.layers):
            states = network.run_layer(later, states, all_on).states
        return network.read_out(states)

    firsts = [(layer, head) for layer in range(network.layers) for head in range(0, network.heads, size)]
    each = np.concatenate(side_by_side(outputs, firsts, network.threads))
    return network.read_out(inputs[-1])[0], each.reshape(network.layers, network.heads, -1)
