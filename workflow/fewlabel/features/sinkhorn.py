"""The earth mover's distance, approximated by Sinkhorn's iterations (Cuturi 2013)."""

import numba
import numpy as np

EPSILON = 0.03
ITERATIONS = 10
# The first iterations have four times the epsilon. They move further, which a word needs when it
# is in both the text and the class.
COARSE_ITERATIONS = 4


def sinkhorn_distances(
    costs: np.ndarray,
    target: np.ndarray,
    words: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
) -> np.ndarray:
    """The cost of moving each text, a run of `words` with their `weights`, onto `target`.

    `costs` has a row for each word and a column for each of the target's words. The kernels are
    computed from it once, for all texts. The result is the value of the exact problem's dual at
    Sinkhorn's potentials, which is nearer the truth than the cost of the blurred plan.
    """
    # Scaling a row changes no plan. The floor keeps float32 clear of slow subnormal numbers.
    nearest = costs.min(1)
    coarse = np.exp(np.maximum((nearest[:, None] - costs) / np.float32(4 * EPSILON), -12))
    kernels = coarse, np.square(np.square(coarse))
    return _transport(kernels, costs, nearest, target, words, weights, bounds)


# No approximate division: whether a loop got it would depend on where its arrays lie in memory.
@numba.njit(cache=True, fastmath={"reassoc", "contract", "nnan", "nsz"}, error_model="numpy")
def _transport(
    kernels: tuple[np.ndarray, np.ndarray],
    costs: np.ndarray,
    nearest: np.ndarray,
    target: np.ndarray,
    words: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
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
        for iteration in range(ITERATIONS):
            kernel = kernels[0] if iteration < COARSE_ITERATIONS else kernels[1]
            if iteration == COARSE_ITERATIONS:  # the same potentials, at the finer epsilon
                middle = np.float32(1) / np.sqrt((v / target).max() * (v / target).min())
                v[:] = target * np.square(np.square(v / target * middle))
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
        # Each source word's potential, and the best that each target word's can then be.
        received[:] = 1e30
        for i in range(first, end):
            cost = costs[words[i]]
            potential = nearest[words[i]] + np.float32(EPSILON) * np.log(u[i])
            distances[text] += weights[i] * potential
            for j in range(size):
                received[j] = min(received[j], cost[j] - potential)
        distances[text] += (received * target).sum()
    return distances
