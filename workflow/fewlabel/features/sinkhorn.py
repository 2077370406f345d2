"""The earth mover's distance, approximated by Sinkhorn's iterations (Cuturi 2013)."""

import numba
import numpy as np

EPSILON = 0.03
ITERATIONS = 20


def sinkhorn_distances(
    costs: np.ndarray,
    target: np.ndarray,
    words: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
) -> np.ndarray:
    """The cost of moving each text, a run of `words` with their `weights`, onto `target`.

    `costs` has a row for each word and a column for each of the target's words. The kernel is
    computed from it once, for all texts.
    """
    # Scaling a row changes no plan. The floor keeps float32 clear of slow subnormal numbers.
    kernel = np.exp(np.maximum((costs.min(1, keepdims=True) - costs) / np.float32(EPSILON), -40))
    return _transport(kernel, costs, target, words, weights, bounds, ITERATIONS)


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _transport(
    kernel: np.ndarray,
    costs: np.ndarray,
    target: np.ndarray,
    words: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
    iterations: int,
) -> np.ndarray:
    size = len(target)
    distances = np.zeros(len(bounds) - 1, np.float32)
    v, received = np.empty(size, np.float32), np.empty(size, np.float32)
    u = np.empty(len(words), np.float32)
    for text in range(len(distances)):
        first, end = bounds[text], bounds[text + 1]
        if first == end:
            continue
        v[:] = target
        for _ in range(iterations):
            received[:] = 0
            for i in range(first, end):
                row = kernel[words[i]]
                sent = np.float32(0)
                for j in range(size):
                    sent += row[j] * v[j]
                u[i] = scale = weights[i] / sent
                for j in range(size):
                    received[j] += scale * row[j]
            for j in range(size):
                v[j] = target[j] / received[j]
        for i in range(first, end):
            row, cost = kernel[words[i]], costs[words[i]]
            moved = np.float32(0)
            for j in range(size):
                moved += row[j] * v[j] * cost[j]
            distances[text] += u[i] * moved
    return distances
