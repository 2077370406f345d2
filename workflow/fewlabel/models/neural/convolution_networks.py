"""The two convolutional baselines."""

from collections.abc import Sequence

import numba
import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from fewlabel.models.neural.batches import Texts
from fewlabel.models.neural.layers import (
    Network,
    WindowConvolution,
    dropout,
    on_device,
    with_zero_row,
)


class MaxPoolNetwork(Network):
    """Convolution, max pooling, dropout and a dense layer (Baker et al. 2016, section 6)."""

    def __init__(
        self,
        embeddings: np.ndarray,
        classes: int,
        *,
        update: bool,
        dropout_rate: float,
        filters: int,
        window: int,
        dense: int,
    ) -> None:
        super().__init__(embeddings, update, 0)
        self.pooled_dropout = dropout_rate
        self.convolution = WindowConvolution(embeddings.shape[1], filters, window)
        self.dense = nn.Linear(filters, dense)
        self.output = nn.Linear(dense, classes)

    def classify(self, vectors: Tensor, batch: Texts) -> Tensor:
        features = self.convolution(vectors, batch)
        # Each token's place, padded with the row's last, which changes no maximum.
        longest = np.diff(batch.bounds).max()
        places = on_device(
            np.minimum(batch.bounds[:-1, None] + np.arange(longest), batch.bounds[1:, None] - 1),
            features,
        )
        best = functional.max_pool2d(
            features.detach()[places].unsqueeze(1).permute(0, 3, 1, 2),
            (1, longest),
            return_indices=True,
        )[1].flatten(1)
        pooled = features.gather(0, places.gather(1, best)).relu()
        return self.output(self.dense(dropout(pooled, self.pooled_dropout, self.training)).relu())


def dynamic_k(layer: int, layers: int, lengths: np.ndarray, top: int) -> np.ndarray:
    """k_l = max(k_top, ⌈(L − l) / L · s⌉), for layer l from 1 and each text's length s."""
    return np.maximum(top, -(-(layers - layer) * lengths // layers))


def k_max_pool(values: Tensor, lengths: np.ndarray, k: np.ndarray) -> Tensor:
    """The `k` largest of the first `lengths` values on the last axis, in order, then zeros."""
    array = values.detach().cpu().numpy()
    places = np.full((*array.shape[:2], int(k.max())), array.shape[2])
    for row, length, row_k, chosen in zip(
        array, lengths, np.minimum(k, lengths), places, strict=True
    ):
        # NumPy's vectorised sort finds the cutoff several times faster than `torch.topk`.
        _pick(row, length, np.sort(row[:, :length])[:, length - row_k :], chosen)
    return functional.pad(values, (0, 1)).gather(2, on_device(places, values))


@numba.njit(cache=True)
def _pick(values: np.ndarray, length: int, largest: np.ndarray, places: np.ndarray) -> None:
    """The places of each channel's `largest` values, which are sorted. Of ties, the first."""
    picked = np.zeros(length + 1, np.int64)
    for channel in range(len(values)):
        cutoff, count, ties = largest[channel, 0], 0, 0
        while ties < largest.shape[1] and largest[channel, ties] == cutoff:
            ties += 1
        for place in range(length):
            tied = (values[channel, place] == cutoff) & (ties > 0)
            picked[count] = place
            count += (values[channel, place] > cutoff) | tied
            ties -= tied
        for rank in range(min(count, largest.shape[1])):
            places[channel, rank] = picked[rank]


def fold(values: Tensor, maps: int) -> Tensor:
    """Add each two neighbouring rows. Channels are ordered by row, then by feature map."""
    return values.unflatten(1, (-1, 2, maps)).sum(2).flatten(1, 2)


class DynamicNetwork(Network):
    """Wide row-wise convolution, folding, dynamic k-max pooling (Kalchbrenner et al. 2014)."""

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
        self.maps, self.widths, self.top = maps, widths, top
        # Zeros fill the rows up, so that each layer can halve them.
        self.filling = -embeddings.shape[1] % 2 ** len(maps)
        rows, inputs = embeddings.shape[1] + self.filling, 1
        self.convolutions = nn.ModuleList()
        for outputs, width in zip(maps, widths, strict=True):
            self.convolutions.append(
                nn.Conv1d(rows * inputs, rows * outputs, width, padding=width - 1, groups=rows)
            )
            rows, inputs = rows // 2, outputs
        self.output = nn.Linear(rows * inputs * top, classes)

    def classify(self, vectors: Tensor, batch: Texts) -> Tensor:
        vectors = with_zero_row(functional.pad(vectors, (0, self.filling)))
        values = functional.embedding(on_device(batch.padded(), vectors), vectors).transpose(1, 2)
        lengths = text_lengths = np.diff(batch.bounds)
        for layer, convolution in enumerate(self.convolutions):
            k = dynamic_k(layer + 1, len(self.maps), text_lengths, self.top)
            folded = fold(convolution(values), self.maps[layer])
            values, lengths = k_max_pool(folded, lengths + self.widths[layer] - 1, k).tanh(), k
        return self.output(values.flatten(1))
