"""Train an `NbowNetwork` with the compiled step, which updates its parameters in place."""

import threading
from collections.abc import Sequence
from typing import Any

import numba
import numpy as np
import torch
from scipy.special import expit, log_expit, log_softmax
from threadpoolctl import ThreadpoolController
from torch import nn

from fewlabel.core import ragged
from fewlabel.models.neural import nbow_kernel
from fewlabel.models.neural.batches import Examples
from fewlabel.models.neural.nbow_network import GatedMapping, NbowNetwork

# Dropout masks are stretches of one random array, from a start among this many.
_MASKS = 8192
# Without OpenMP, numba ends the process if two threads run parallel code at once.
_ONE_AT_A_TIME = threading.Lock()
_POOLS = ThreadpoolController()


class CompiledEpochs:
    """What `optimise.TorchEpochs` does, for a network with no context and no hidden layers."""

    def __init__(self, network: NbowNetwork, rate: float, start: float, multi_label: bool) -> None:
        self.rate, self.multi_label = np.float32(rate), multi_label
        self.dropout_rate = network.dropout_rate
        self.weights, self.source_bounds = _share_weights(network)
        self.squares = nbow_kernel.Weights(*(np.full_like(array, start) for array in self.weights))
        if not network.embeddings.requires_grad:
            self.squares = self.squares._replace(embeddings=self.squares.embeddings[:0].copy())

    def run(
        self, train: Examples, order: np.ndarray, size: int, random: np.random.Generator
    ) -> float:
        """One pass over the rows in `order`. Returns the mean training loss."""
        texts, weights, total = train.texts, self.weights, 0.0
        types, lengths = texts.types + np.append(0, self.source_bounds[:-1]), np.diff(texts.bounds)
        kept = random.random(_MASKS + weights.embeddings.shape[1]) >= self.dropout_rate
        noise = (kept / (1 - self.dropout_rate)).astype(np.float32)
        threads = min(torch.get_num_threads(), numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
        with _ONE_AT_A_TIME, _POOLS.limit(limits=1, user_api="blas"):
            numba.set_num_threads(threads)
            for first in range(0, len(order), size):
                rows = order[first : first + size]
                draws = random.integers(_MASKS, size=lengths[rows].sum(), dtype=np.int16)
                batch = nbow_kernel.gather(
                    types, texts.tokens, texts.bounds, rows, self.source_bounds, noise, draws
                )
                activations = nbow_kernel.forward(weights, batch)
                logits = activations[-1] @ weights.output.T + weights.output_bias
                loss, errors = self._loss(logits, train.gold[rows])
                nbow_kernel.backward(weights, self.squares, batch, activations, errors, self.rate)
                total += loss
        return total / len(order)

    def _loss(self, logits: np.ndarray, gold: np.ndarray) -> tuple[float, np.ndarray]:
        """The rows' summed cross-entropy, and the gradient of its mean."""
        if self.multi_label:
            loss, errors = -log_expit(np.where(gold, logits, -logits)).sum(), expit(logits) - gold
        else:
            logarithms = log_softmax(logits, 1)
            loss = -logarithms[gold].sum()
            errors = np.exp(logarithms) * gold.any(1, keepdims=True) - gold
        # Smaller errors move nothing, and their products would be slow subnormal numbers.
        errors[np.abs(errors) < 1e-7] = 0
        return float(loss), (errors / len(gold)).astype(np.float32, copy=False)


def _share_weights(network: NbowNetwork) -> tuple[nbow_kernel.Weights, np.ndarray]:
    """The parameters as arrays, and the bounds of each source's concepts among their rows."""
    mappings: list[Any] = list(network.mappings)
    nothing, sizes = np.empty(0, np.float32), list[int]()
    if not mappings:
        gates, biases = nothing.reshape(0, 0, 0), nothing.reshape(0, 0)
    elif isinstance(mappings[0], GatedMapping):
        # With a gate's long side last, its products are twice as fast.
        gates, sizes = _joined([mapping.weight for mapping in mappings], transposed=True)
        biases = _joined([mapping.bias for mapping in mappings])[0].reshape(len(gates), -1)
    else:
        biases, sizes = _joined([mapping.vectors for mapping in mappings])
        gates = nothing.reshape(*biases.shape, 0)
    attention = [nothing.reshape(0, 0), nothing, nothing]
    if (layer := network.attention) is not None:
        attention = _arrays(layer.project.weight, layer.project.bias, layer.query)
    embeddings, *output = _arrays(network.embeddings, network.output.weight, network.output.bias)
    weights = nbow_kernel.Weights(embeddings, gates, biases, *attention, *output)
    return weights, ragged.bounds_of(sizes)


def _arrays(*parameters: torch.Tensor) -> list[np.ndarray]:
    return [parameter.detach().numpy() for parameter in parameters]


def _joined(
    parameters: Sequence[nn.Parameter], transposed: bool = False
) -> tuple[np.ndarray, list[int]]:
    """Move parameters into one array, one after another. Returns it, and their lengths."""
    joined, sizes = (
        torch.cat([tensor.detach() for tensor in parameters]),
        list(map(len, parameters)),
    )
    joined = joined.mT.contiguous() if transposed else joined
    for parameter, part in zip(parameters, joined.split(sizes), strict=True):
        parameter.data = part.mT if transposed else part
    return joined.numpy(), sizes
