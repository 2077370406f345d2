"""One layer of DCNN, compiled: wide convolution, folding and k-max pooling, a text at a time.

Nothing is padded to a batch's longest text. Arrays are ordered by place in the text, then by
feature map, then by row, so that every inner loop runs along the rows and is vectorised.
"""

from typing import Any

import numba
import numpy as np

_OPTIONS: Any = {"cache": True, "fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy"}
_compiled = numba.njit(**_OPTIONS)
# Channels that are pooled together, few enough to stay in the processor's nearest cache.
_BLOCK = 64
_LOWEST = -(2**31)


@_compiled
def forward(
    values: np.ndarray,
    filters: np.ndarray,
    bias: np.ndarray,
    tokens: np.ndarray,
    bounds: np.ndarray,
    pooled_bounds: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's pooled values, and the places that they came from.

    A text is `values[tokens[start:end]]`. `filters` is ordered by output map, input map, place in
    the window and row. A text with too few values is filled up with zeros, whose place is -1.
    """
    outputs, inputs, width, rows = filters.shape
    pooled = np.zeros((pooled_bounds[-1], bias.size), np.float32)
    places, summed = np.full(pooled.shape, -1, np.int32), np.empty(rows, np.float32)
    for text in range(len(bounds) - 1):
        own = tokens[bounds[text] : bounds[text + 1]]
        folded = np.empty((len(own) + width - 1, outputs, rows // 2), np.float32)
        for place in range(len(folded)):
            for output in range(outputs):
                summed[:] = 0
                for tap in range(max(width - 1 - place, 0), min(len(folded) - place, width)):
                    token = own[place + tap - width + 1]
                    for given in range(inputs):
                        for row in range(rows):
                            summed[row] += (
                                filters[output, given, tap, row] * values[token, given, row]
                            )
                for row in range(rows // 2):
                    pair = summed[2 * row] + summed[2 * row + 1]
                    folded[place, output, row] = pair + bias[output, row]
        first = pooled_bounds[text]
        last = min(pooled_bounds[text + 1], first + len(folded))
        _k_max(folded.reshape(len(folded), -1), pooled[first:last], places[first:last])
    return pooled.reshape(len(pooled), outputs, -1), places


@_compiled
def _k_max(values: np.ndarray, pooled: np.ndarray, places: np.ndarray) -> None:
    """Fill `pooled` with each column's largest values in their order. Of ties, the first."""
    k, bits = len(pooled), values.view(np.int32)
    keys = np.full((-(-len(values) // 4) * 4, _BLOCK), _LOWEST, np.int32)
    picked = np.empty((k + 1, _BLOCK), np.int32)
    for start in range(0, values.shape[1], _BLOCK):
        size = min(_BLOCK, values.shape[1] - start)
        for place in range(len(values)):
            block = bits[place, start : start + size]
            for column in range(size):  # integers that are ordered as the floats are
                keys[place, column] = block[column] ^ ((block[column] >> 31) & 0x7FFFFFFF)
        cutoffs = _kth_largest(keys, k)
        ties, taken = k - _count_above(keys, cutoffs), np.zeros(_BLOCK, np.uint32)
        for place in range(len(values)):
            for column in range(size):
                tied = (keys[place, column] == cutoffs[column]) & (ties[column] > 0)
                picked[taken[column], column] = place
                taken[column] += (keys[place, column] > cutoffs[column]) | tied
                ties[column] -= tied
        for rank in range(k):
            chosen, kept = places[rank, start:], pooled[rank, start:]
            for column in range(size):
                chosen[column] = picked[rank, column]
                kept[column] = values[np.uint32(picked[rank, column]), np.uint32(start + column)]


@_compiled
def _kth_largest(keys: np.ndarray, k: int) -> np.ndarray:
    """Of each column, found bit by bit. Unlike a sort, that treats all columns alike."""
    cutoffs, tried = np.full(_BLOCK, _LOWEST, np.int32), np.empty(_BLOCK, np.int32)
    for bit in range(31, -1, -1):
        for column in range(_BLOCK):
            tried[column] = cutoffs[column] + (1 << bit) - 1
        counts = _count_above(keys, tried)
        for column in range(_BLOCK):
            cutoffs[column] = tried[column] + 1 if counts[column] >= k else cutoffs[column]
    return cutoffs


@_compiled
def _count_above(keys: np.ndarray, cutoffs: np.ndarray) -> np.ndarray:
    """Takes four places at a time, which halves the time. `keys` is filled up for that."""
    counts = np.zeros(_BLOCK, np.int32)
    for place in range(0, len(keys), 4):
        a, b, c, d = keys[place], keys[place + 1], keys[place + 2], keys[place + 3]
        for column, cutoff in enumerate(cutoffs):
            above = np.int32(a[column] > cutoff) + np.int32(b[column] > cutoff)
            counts[column] += above + np.int32(c[column] > cutoff) + np.int32(d[column] > cutoff)
    return counts


@_compiled
def backward(
    values: np.ndarray,
    filters: np.ndarray,
    tokens: np.ndarray,
    bounds: np.ndarray,
    pooled_bounds: np.ndarray,
    places: np.ndarray,
    by_pooled: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The gradients of the values, the filters and the bias, given those of the pooled values."""
    outputs, inputs, width, rows = filters.shape
    by_values, by_filters = np.zeros_like(values), np.zeros_like(filters)
    by_bias, by_sum = np.zeros((outputs, rows // 2), np.float32), np.empty(rows, np.float32)
    by_channel = by_pooled.reshape(places.shape)
    for text in range(len(bounds) - 1):
        own = tokens[bounds[text] : bounds[text + 1]]
        count = len(own) + width - 1
        spread = np.zeros((count, places.shape[1]), np.float32)
        for rank in range(
            pooled_bounds[text], min(pooled_bounds[text + 1], pooled_bounds[text] + count)
        ):
            for channel in range(places.shape[1]):
                spread[np.uint32(places[rank, channel]), channel] = by_channel[rank, channel]
        by_folded = spread.reshape(count, outputs, -1)
        for place in range(count):
            for output in range(outputs):
                for row in range(rows // 2):
                    by_sum[2 * row] = by_sum[2 * row + 1] = by_folded[place, output, row]
                    by_bias[output, row] += by_folded[place, output, row]
                for tap in range(max(width - 1 - place, 0), min(count - place, width)):
                    token = own[place + tap - width + 1]
                    for given in range(inputs):
                        for row in range(rows):
                            by_filters[output, given, tap, row] += (
                                by_sum[row] * values[token, given, row]
                            )
                            by_values[token, given, row] += (
                                by_sum[row] * filters[output, given, tap, row]
                            )
    return by_values, by_filters, by_bias
