"""The dynamic convolutional network of Kalchbrenner, Grefenstette and Blunsom 2014."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fewlabel.core import ragged
from fewlabel.models.neural import dcnn_kernel
from fewlabel.models.neural.batches import Texts
from fewlabel.models.neural.layers import Network, on_device


def dynamic_k(layer: int, layers: int, lengths: np.ndarray, top: int) -> np.ndarray:
    """k_l = max(k_top, ⌈(L − l) / L · s⌉), for layer l from 1 and each text's length s."""
    return np.maximum(top, -(-(layers - layer) * lengths // layers))


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().contiguous().numpy()


class _PooledConvolution(torch.autograd.Function):
    """The compiled layer, as a step that torch can differentiate. It always runs on the CPU."""

    @staticmethod
    def forward(
        context: Any, values: Tensor, filters: Tensor, bias: Tensor, *texts: np.ndarray
    ) -> Tensor:
        inputs = _array(values), _array(filters)
        pooled, places = dcnn_kernel.forward(*inputs, _array(bias), *texts)
        context.kept = (*inputs, *texts, places)
        return on_device(pooled, values)

    @staticmethod
    def backward(context: Any, by_pooled: Tensor) -> tuple[Tensor | None, ...]:
        gradients = dcnn_kernel.backward(*context.kept, _array(by_pooled))
        return (*(on_device(gradient, by_pooled) for gradient in gradients), None, None, None)


class DynamicNetwork(Network):
    """Layers of wide row-wise convolution, folding, dynamic k-max pooling and tanh."""

    def __init__(
        self,
        embeddings: np.ndarray,
        classes: int,
        *,
        update: bool,
        dropout_rate: float,
        maps: Sequence[int],
        widths: Sequence[int],
        top: int,
    ) -> None:
        super().__init__(embeddings, update, dropout_rate)
        self.top = top
        # Zeros fill the rows up, so that each layer can halve them.
        self.filling = -embeddings.shape[1] % 2 ** len(maps)
        rows, inputs = embeddings.shape[1] + self.filling, 1
        # These only hold the weights. Their channels are ordered by row, then by feature map.
        self.convolutions = nn.ModuleList()
        for outputs, width in zip(maps, widths, strict=True):
            self.convolutions.append(nn.Conv1d(rows * inputs, rows * outputs, width, groups=rows))
            rows, inputs = rows // 2, outputs
        self.output = nn.Linear(rows * inputs * top, classes)

    def classify(self, vectors: Tensor, batch: Texts) -> Tensor:
        values = functional.pad(vectors, (0, self.filling)).unsqueeze(1)
        tokens, bounds, lengths = batch.tokens, batch.bounds, np.diff(batch.bounds)
        layer: Any
        for number, layer in enumerate(self.convolutions, 1):
            filters = layer.weight.unflatten(0, (layer.groups, -1)).permute(1, 2, 3, 0)
            bias = layer.bias.view(layer.groups // 2, 2, -1).sum(1).T
            pooled = ragged.bounds_of(dynamic_k(number, len(self.convolutions), lengths, self.top))
            values = _PooledConvolution.apply(values, filters, bias, tokens, bounds, pooled).tanh()
            tokens, bounds = np.arange(pooled[-1], dtype=np.int32), pooled
        features = values.unflatten(0, (len(batch), self.top)).permute(0, 3, 2, 1).flatten(1)
        return self.output(features)
