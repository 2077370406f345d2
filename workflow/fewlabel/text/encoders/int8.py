"""Linear layers in 8-bit integers, whose result for a token depends on no other token.

Weights have a scale for each output, and inputs one for each token. Integer sums are exact, so a
text gets the same vector in any batch. Channels with outlying inputs are evened out first, as in
SmoothQuant (Xiao et al. 2023).
"""

import numba
import numpy as np
import torch
from torch import Tensor, nn


class Int8Linear(nn.Module):
    """Stands in for `linear`. `ranges` holds the typical largest input of each channel."""

    def __init__(self, linear: nn.Linear, ranges: Tensor) -> None:
        super().__init__()
        weight = linear.weight.detach()
        ranges = ranges.clamp(min=max(float(ranges.median()), 1e-3))
        smoothing = (ranges / weight.abs().amax(0).clamp(min=1e-5)).sqrt()
        weight = weight * smoothing
        scales = weight.abs().amax(1).clamp(min=1e-9) / 127
        self.integers = (weight / scales[:, None]).round().to(torch.int8).T.contiguous()
        # Some architectures look at a layer's `weight` for its type.
        self.weight = torch.empty(0)
        bias = torch.zeros_like(scales) if linear.bias is None else linear.bias.detach()
        self.factors, self.scales, self.bias = (1 / smoothing).numpy(), scales.numpy(), bias.numpy()

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1]).contiguous().numpy()
        integers, steps = _quantise(rows, self.factors)
        sums = torch._int_mm(torch.from_numpy(integers), self.integers).numpy()
        outputs = _rescale(sums, steps, self.scales, self.bias)
        return torch.from_numpy(outputs).view(*inputs.shape[:-1], -1)


@numba.njit(cache=True, fastmath=True, nogil=True)
def _quantise(rows: np.ndarray, factors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row times `factors`, as integers from -127 to 127, and each row's step."""
    integers, steps = np.empty(rows.shape, np.int8), np.empty(len(rows), np.float32)
    row = np.empty(len(factors), np.float32)
    bits = row.view(np.int32)
    for i in range(len(rows)):
        for j in range(len(row)):
            row[j] = rows[i, j] * factors[j]
        # Without their sign, floats order as their bits do, and an integer maximum vectorises.
        largest_bits = np.int32(0)
        for j in range(len(row)):
            largest_bits = max(largest_bits, np.int32(bits[j] & 0x7FFFFFFF))
        largest = np.float32(max(np.int32(largest_bits).view(np.float32), np.float32(1e-9)))
        steps[i], inverse = largest / np.float32(127), np.float32(127) / largest
        for j in range(len(row)):
            integers[i, j] = np.int8(np.rint(row[j] * inverse))
    return integers, steps


@numba.njit(cache=True, fastmath=True, nogil=True)
def _rescale(
    sums: np.ndarray, steps: np.ndarray, scales: np.ndarray, bias: np.ndarray
) -> np.ndarray:
    outputs = np.empty(sums.shape, np.float32)
    for i in range(len(sums)):
        step = steps[i]
        for j in range(len(scales)):
            outputs[i, j] = np.float32(sums[i, j]) * step * scales[j] + bias[j]
    return outputs
