"""A transformer on ONNX Runtime, built from its weights alone.

In 8 bits, weights have a scale for each output, and inputs one for each token. Integer sums are
exact, so a text gets the same vector in any batch. Channels with outlying inputs are evened out
first, as in SmoothQuant (Xiao et al. 2023).
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from fewlabel.text.encoders.architectures import (
    DISTANCE_BIASES,
    EMBEDDING_NORM,
    Architecture,
    inner_block,
)
from fewlabel.text.encoders.graph import Graph, Session
from fewlabel.text.encoders.onnx_format import TYPE_NUMBERS

_LARGEST_INTEGER = np.float32(127)
# Inputs are unsigned bytes, for which the runtime has its fastest kernels. This one stands for 0.
_ZERO = np.uint8(128)
_LAST_AXIS = np.array([-1])
# MPNet's buckets in each direction. Half are for exact distances, and the rest reach this far.
_BUCKETS, _FARTHEST = 16, 128


@dataclass(eq=False)
class OnnxTransformer:
    """Gives the token states of batches of ids."""

    architecture: Architecture
    config: Mapping[str, Any]
    weights: Mapping[str, np.ndarray]
    # What fine-tuning adds to the weights of the named layers.
    changes: Mapping[str, np.ndarray]
    # The ids of a text that shows each layer's range of inputs. Without one, it runs in float32.
    calibration: np.ndarray | None = None

    # The states of this many tokens stay in the CPU's cache.
    batch_tokens = 256

    def states(self, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The states of the inner block and of the last, for rows of ids with no padding."""
        found = self._session.run(None, self._inputs(ids))
        return found[0], found[-1]

    @cached_property
    def _session(self) -> Session:
        ranges = {} if self.calibration is None else self._input_ranges(self.calibration)
        layers = _Layers(self, ranges)
        states = layers.write()
        outputs = [states[inner_block(len(states)) - 1], states[-1]]
        return layers.graph.start(self._input_names, outputs)

    def __getstate__(self) -> dict[str, Any]:
        """For pickle, with which scikit-learn sends models to other processes."""
        return {name: value for name, value in vars(self).items() if name != "_session"}

    def _input_ranges(self, ids: np.ndarray) -> dict[str, np.ndarray]:
        """For each linear layer, the largest input of each channel."""
        layers = _Layers(self, {})
        layers.write()
        names = list(dict.fromkeys(layers.inputs.values()))
        session = layers.graph.start(self._input_names, names, optimise=False)
        found = dict(zip(names, session.run(names, self._inputs(ids[None])), strict=True))
        return {layer: np.abs(found[name][0]).max(0) for layer, name in layers.inputs.items()}

    @property
    def _input_names(self) -> list[str]:
        return (
            ["embeddings", "distance_bias"] if self.architecture.distance_bias else ["embeddings"]
        )

    def _inputs(self, ids: np.ndarray) -> dict[str, np.ndarray]:
        def look_up(table: str, rows: Any) -> np.ndarray:
            return self.weights[f"embeddings.{table}_embeddings.weight"][rows].astype(np.float32)

        places = positions = np.arange(ids.shape[1])
        if self.architecture.counts_from_padding:
            padding = self.config.get("pad_token_id", 1)
            positions = (ids != padding).cumsum(1) * (ids != padding) + padding
        inputs = {"embeddings": look_up("word", ids)}
        if self.architecture.token_types:
            inputs["embeddings"] += look_up("token_type", 0)
        inputs["embeddings"] += look_up("position", positions)
        if self.architecture.distance_bias:
            biases = self.weights[DISTANCE_BIASES].T[:, _bucket(places - places[:, None])]
            inputs["distance_bias"] = np.ascontiguousarray(biases[None], np.float32)
        return inputs


def _bucket(offsets: np.ndarray) -> np.ndarray:
    """MPNet's bucket for each offset of a key from a query (Raffel et al. 2020)."""
    distances, exact = np.abs(offsets), _BUCKETS // 2
    far = exact * (1 + np.log2(np.maximum(distances, exact) / exact) / np.log2(_FARTHEST / exact))
    buckets = np.where(distances < exact, distances, np.minimum(far.astype(int), _BUCKETS - 1))
    return buckets + _BUCKETS * (offsets > 0)


class _Layers:
    """Writes a transformer's layers into a graph. Those with input `ranges` run in 8 bits."""

    def __init__(self, transformer: OnnxTransformer, ranges: Mapping[str, np.ndarray]) -> None:
        self.transformer, self.ranges, self.graph = transformer, ranges, Graph()
        # The value that goes into each linear layer.
        self.inputs: dict[str, str] = {}

    def write(self) -> list[str]:
        """Write all blocks, and give the states after each."""
        names, states = self.transformer.architecture, [self._norm("embeddings", EMBEDDING_NORM)]
        for number in range(self.transformer.config[names.depth]):
            block = names.block.format(number)
            states.append(self._feed_forward(self._attention(states[-1], block), block))
        return states[1:]

    def _attention(self, states: str, block: str) -> str:
        names = self.transformer.architecture
        projections = [block + name for name in names.projections]
        mixed = self.graph.add(
            "MultiHeadAttention",
            *(self._product(states, layer) for layer in projections),
            np.concatenate([self._vector(f"{layer}.bias") for layer in projections]),
            *(["", "distance_bias"] if names.distance_bias else []),
            num_heads=self.transformer.config[names.heads],
        )
        summed = self.graph.add("Add", self._linear(mixed, block + names.attention_output), states)
        return self._norm(summed, block + names.attention_norm)

    def _feed_forward(self, states: str, block: str) -> str:
        names = self.transformer.architecture
        layer = block + names.widening
        wide = self.graph.add(
            "BiasGelu", self._product(states, layer), self._vector(f"{layer}.bias")
        )
        summed = self.graph.add("Add", self._linear(wide, block + names.narrowing), states)
        return self._norm(summed, block + names.output_norm)

    def _norm(self, states: str, layer: str) -> str:
        scale, bias = self._vector(f"{layer}.weight"), self._vector(f"{layer}.bias")
        epsilon = self.transformer.config.get("layer_norm_eps", 1e-12)
        return self.graph.add("LayerNormalization", states, scale, bias, epsilon=float(epsilon))

    def _linear(self, states: str, layer: str) -> str:
        return self.graph.add("Add", self._product(states, layer), self._vector(f"{layer}.bias"))

    def _product(self, states: str, layer: str) -> str:
        """The states times a layer's weights."""
        self.inputs[layer], add = states, self.graph.add
        weight = self.transformer.weights[f"{layer}.weight"]
        if layer in self.transformer.changes:
            weight = weight + self.transformer.changes[layer].astype(np.float32, copy=False)
        if layer not in self.ranges:
            return add(
                "MatMul", states, add("Transpose", add("Cast", weight, to=TYPE_NUMBERS["float32"]))
            )
        smoothing, integers, scales = _quantised(weight, self.ranges[layer])
        states = add("Mul", states, 1 / smoothing)
        largest = add("Max", add("ReduceMax", add("Abs", states), _LAST_AXIS), np.float32(1e-9))
        fractions = add("Mul", states, add("Reciprocal", largest))
        sums = _rounded_product(self.graph, fractions, integers, scales, signed_weights_are_exact())
        return add("Mul", sums, largest)

    def _vector(self, name: str) -> np.ndarray:
        return self.transformer.weights[name].astype(np.float32)


def _rounded_product(
    graph: Graph, fractions: str, integers: np.ndarray, scales: np.ndarray, signed: bool
) -> str:
    """Round values between -1 and 1 to bytes, and multiply them by the weights."""
    step = 1 / _LARGEST_INTEGER
    rounded = graph.add("QuantizeLinear", fractions, step, _ZERO)
    weights, zero = (integers, np.int8(0)) if signed else (integers.view(np.uint8) + _ZERO, _ZERO)
    return graph.add("MatMulIntegerToFloat", rounded, weights, step, scales, _ZERO, zero)


@cache
def signed_weights_are_exact() -> bool:
    """Whether the fastest kernel can be used here, by a trial with the largest values.

    On x86 CPUs without VNNI it adds products in 16 bits, which overflow. With unsigned weights they
    get the right sums, more slowly. The runtime's own switch for that would slow every x86 CPU.
    """
    graph, size = Graph(), 64
    integers = np.full((size, size), _LARGEST_INTEGER, np.int8)
    sums = _rounded_product(graph, "ones", integers, np.ones(size, np.float32), signed=True)
    found = graph.start(["ones"], [sums]).run(None, {"ones": np.ones((size, size), np.float32)})
    return bool(np.allclose(found[0], size * _LARGEST_INTEGER))


def _quantised(weight: np.ndarray, ranges: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What to divide each input by, the weights as integers, and each output's scale."""
    weight = weight.astype(np.float32)
    ranges = np.maximum(ranges, max(np.quantile(ranges, 0.5, method="lower"), 1e-3))
    smoothing = np.sqrt(ranges / np.maximum(np.abs(weight).max(0), 1e-5))
    weight *= smoothing
    scales = np.maximum(np.abs(weight).max(1), 1e-9) / _LARGEST_INTEGER
    return smoothing, np.rint(weight / scales[:, None]).astype(np.int8).T, scales
