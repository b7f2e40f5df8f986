"""Write an ONNX model's bytes. The numbers are the field numbers of onnx.proto.

The onnx package would do it, but importing it and its copies of the weights double the start-up time.
"""

import struct
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

CONTRIB = "com.microsoft"
_IR_VERSION, _OPSETS = 9, {"": 17, CONTRIB: 1}
_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7}

Chunks = list[bytes]  # joined only once, at the end
Attribute = int | float | list[int]


def _varint(number: int) -> bytes:
    number, written = number % 2**64, bytearray()
    while number > 127:
        written.append(number & 127 | 128)
        number >>= 7
    return bytes([*written, number])


def _field(number: int, value: int | float | str | Chunks) -> Chunks:
    if isinstance(value, int):
        return [_varint(number << 3) + _varint(value)]
    if isinstance(value, float):
        return [_varint(number << 3 | 5) + struct.pack("<f", value)]
    chunks = [value.encode()] if isinstance(value, str) else value
    return [_varint(number << 3 | 2) + _varint(sum(map(len, chunks))), *chunks]


def _repeated(number: int, values: Iterable[int | str | Chunks]) -> Chunks:
    return [chunk for value in values for chunk in _field(number, value)]


def _attribute(name: str, value: Attribute) -> Chunks:
    if isinstance(value, list):
        return _field(1, name) + _repeated(8, value) + _field(20, 7)
    number, kind = (2, 1) if isinstance(value, float) else (3, 2)
    return _field(1, name) + _field(number, value) + _field(20, kind)


def node(
    kind: str, inputs: Sequence[str], outputs: Sequence[str], domain: str, attributes: Mapping[str, Attribute]
) -> Chunks:
    written = _repeated(5, (_attribute(*pair) for pair in attributes.items()))
    return _repeated(1, inputs) + _repeated(2, outputs) + _field(4, kind) + written + _field(7, domain)


def constant(name: str, array: np.ndarray) -> Chunks:
    return (
        _repeated(1, array.shape)
        + _field(2, _TYPES[array.dtype.name])
        + _field(8, name)
        + _field(9, [array.tobytes()])
    )


def value(name: str, dtype: str = "float32") -> Chunks:
    """An input or an output, of any shape."""
    return _field(1, name) + _field(2, _field(1, _field(1, _TYPES[dtype])))


def model(nodes: list[Chunks], constants: list[Chunks], inputs: list[Chunks], outputs: list[Chunks]) -> bytes:
    graph = _repeated(1, nodes) + _field(2, "graph") + _repeated(5, constants)
    graph += _repeated(11, inputs) + _repeated(12, outputs)
    opsets = (_field(1, domain) + _field(2, version) for domain, version in _OPSETS.items())
    return b"".join(_field(1, _IR_VERSION) + _field(7, graph) + _repeated(8, opsets))
