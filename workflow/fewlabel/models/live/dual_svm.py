"""The screening SVM's solver. It stands apart, so that predicting needs no numba."""

import numba
import numpy as np


@numba.njit(cache=True, fastmath=True, nogil=True)
def solve(gram: np.ndarray, signs: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """The signed duals of a squared-hinge SVM with a penalised bias, by coordinate descent."""
    duals, margins = np.zeros(len(signs)), np.zeros(len(signs), np.float32)
    for _ in range(100):
        largest = 0.0
        for i in range(len(signs)):
            slack = 0.5 / costs[i]
            gradient = signs[i] * margins[i] - 1 + slack * duals[i]
            change = max(-gradient / (gram[i, i] + 1 + slack), -duals[i])
            if change == 0:
                continue
            duals[i] += change
            largest = max(largest, abs(change) / costs[i])
            step = np.float32(change * signs[i])
            for j in range(len(signs)):
                margins[j] += step * (gram[i, j] + np.float32(1))
        if largest < 0.01:
            break
    return duals * signs
