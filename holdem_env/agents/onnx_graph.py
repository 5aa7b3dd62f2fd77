"""Reads the graph of an ONNX model, for its checksum and to see whether it is a plain perceptron.

Protobuf comes with onnxruntime, so that playing a file does not need the package `onnx`.
"""

import collections
import hashlib
from typing import Any

import numpy as np

from holdem_env.support.tiled_layers import Layers

# The fields that are read of each message of onnx.proto.
_MODEL = {7: "graph"}
_GRAPH = {1: "nodes", 5: "constants"}
_NODE = {1: "inputs", 2: "outputs", 4: "operator", 5: "attributes", 7: "domain"}
_ATTRIBUTE = {1: "name", 2: "float", 3: "integer"}
_TENSOR = {1: "shape", 2: "type", 8: "name", 9: "bytes"}

_FLOAT32 = 1
_ONE = int(np.float32(1).view(np.uint32))  # Protobuf gives the bits of a float.
# The operators of a perceptron, each with the attributes that it may have. Only the first two change numbers.
_OPERATORS: dict[bytes, dict[bytes, int]] = {
    b"Gemm": {b"alpha": _ONE, b"beta": _ONE, b"transA": 0, b"transB": 1},
    b"Relu": {},
    b"Cast": {b"to": _FLOAT32},
    b"Flatten": {b"axis": 1},
    b"Identity": {},
    b"Reshape": {b"allowzero": 0},
}


def graph_checksum(content: bytes) -> str:
    """Of a model's graph and weights, without its metadata. ONNX itself does not notice a changed weight."""
    return hashlib.sha256(_graph(content)).hexdigest()


def perceptron_layers(content: bytes, inputs: int, outputs: int) -> Layers | None:
    """The layers of a valid model that is only linear layers with a ReLU between each two, or else None."""
    graph = _fields(_graph(content), _GRAPH)
    tensors = [_fields(tensor, _TENSOR) for tensor in graph["constants"]]
    constants = {b"".join(tensor["name"]): _as_array(tensor) for tensor in tensors}
    latest, operators, layers = [b"observation"], [], list[Any]()
    for node in (_fields(node, _NODE) for node in graph["nodes"]):
        operator, settings = b"".join(node["operator"]), dict(map(_setting, node["attributes"]))
        if operator == b"Constant":  # Such as a shape. A layer whose weights are one is not found below.
            continue
        is_known = operator in _OPERATORS and settings.items() <= _OPERATORS[operator].items()
        if not is_known or any(node["domain"]) or node["inputs"][:1] != latest:
            return None
        if operator == b"Gemm":
            layer = tuple(constants.get(name) for name in node["inputs"][1:])
            if b"transB" not in settings or not _is_layer(*layer):
                return None
            layers.append(layer)
        latest = node["outputs"]
        operators.append(operator)
    steps = [operator for operator in operators if operator in (b"Gemm", b"Relu")]
    alternates = [*steps, b"Relu"] == [b"Gemm", b"Relu"] * len(layers)
    # If each layer is as wide as the next takes, no reshaping can have mixed the rows.
    fits = [inputs, *(len(bias) for _, bias in layers)] == [
        *(weight.shape[1] for weight, _ in layers),
        outputs,
    ]
    return layers if latest == [b"output"] and alternates and fits else None


def _is_layer(weight: np.ndarray | None, bias: np.ndarray | None = None) -> bool:
    if weight is None or bias is None:
        return False
    return bias.shape == weight.shape[:1] and bool(np.isfinite(weight).all())


def _graph(content: bytes) -> bytes:
    return b"".join(_fields(content, _MODEL)["graph"])


def _fields(message: bytes, names: dict[int, str]) -> dict[str, list[Any]]:
    from google.protobuf import empty_pb2, unknown_fields

    fields = collections.defaultdict(list)
    for field in unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(message)):
        if field.field_number in names:
            fields[names[field.field_number]].append(field.data)
    return fields


def _setting(attribute: bytes) -> tuple[bytes, int]:
    fields = _fields(attribute, _ATTRIBUTE)
    return b"".join(fields["name"]), sum(fields["float"] + fields["integer"])


def _as_array(tensor: dict[str, list[Any]]) -> np.ndarray | None:
    """None unless it is float32, and stored as PyTorch stores it."""
    shape, content = tensor["shape"], b"".join(tensor["bytes"])
    is_plain = tensor["type"] == [_FLOAT32] and all(isinstance(length, int) for length in shape)
    if not is_plain or len(content) != 4 * np.prod(shape):
        return None
    return np.frombuffer(content, "<f4").reshape(shape)
