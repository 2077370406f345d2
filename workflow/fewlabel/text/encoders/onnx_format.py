"""The few messages of ONNX's file format that a graph takes, as bytes.

The `onnx` package writes the same, but importing it takes a second, which would be a third of the
time to a first prediction. The numbers are those of the fields in ONNX's `onnx.proto`.
"""

import struct
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

TYPE_NUMBERS = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7, "float16": 10}
_FLOAT_ATTRIBUTE, _INTEGER_ATTRIBUTE, _EXTERNAL = 1, 2, 1
# Older releases of the runtime refuse a newer version of the format.
_FORMAT_VERSION = 9

Value = int | float | str | bytes


def node(
    operator: str, domain: str, inputs: Sequence[str], output: str, attributes: Mapping[str, float]
) -> bytes:
    """A NodeProto."""
    settings = [
        _message({1: name, 2: value, 20: _FLOAT_ATTRIBUTE})
        if isinstance(value, float)
        else _message({1: name, 3: value, 20: _INTEGER_ATTRIBUTE})
        for name, value in attributes.items()
    ]
    return _message({1: list(inputs), 2: output, 4: operator, 5: settings, 7: domain})


def tensor(name: str, array: np.ndarray, external: bool) -> bytes:
    """A TensorProto. An `external` one has no data, which the session is then given apart."""
    head = _message({1: list(array.shape), 2: TYPE_NUMBERS[array.dtype.name], 8: name})
    if external:
        return head + _message({13: _message({1: "location", 2: name}), 14: _EXTERNAL})
    return head + _message({9: array.astype(array.dtype.newbyteorder("<")).tobytes()})


def model(
    nodes: Sequence[bytes],
    tensors: Sequence[bytes],
    inputs: Iterable[str],
    outputs: Iterable[str],
    operator_sets: Mapping[str, int],
) -> bytes:
    """A ModelProto, whose inputs and outputs are float32 of any shape."""
    floats = _message({1: _message({1: TYPE_NUMBERS["float32"]})})
    taken, given = ([_message({1: name, 2: floats}) for name in own] for own in (inputs, outputs))
    graph = _message({1: nodes, 2: "encoder", 5: tensors, 11: taken, 12: given})
    versions = [_message({1: domain, 2: version}) for domain, version in operator_sets.items()]
    return _message({1: _FORMAT_VERSION, 7: graph, 8: versions})


def _message(fields: Mapping[int, Value | Sequence[Value]]) -> bytes:
    """Protocol Buffers' encoding of fields by their numbers. A list is a repeated field."""
    return b"".join(
        _field(number, value)
        for number, values in fields.items()
        for value in ([values] if isinstance(values, Value) else values)
    )


def _field(number: int, value: Value) -> bytes:
    """A key, whose last three bits say how the value is written, and then the value."""
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    if isinstance(value, float):
        return _varint(number << 3 | 5) + struct.pack("<f", value)
    content = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(content)) + content


def _varint(number: int) -> bytes:
    """A number from 0 up, seven bits at a time. A byte's top bit says that more follow."""
    rest, lowest = divmod(number, 128)
    return bytes([lowest + 128]) + _varint(rest) if rest else bytes([lowest])
