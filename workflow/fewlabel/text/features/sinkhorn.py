"""The earth mover's distance, approximated by Sinkhorn's iterations (Cuturi 2013)."""

import numba
import numpy as np

EPSILON = 0.03
# This share of the iterations, the first, has four times the epsilon. They move further, which a
# word needs when it is in both the text and the class.
COARSE_SHARE = 0.4
# This floor on the coarse kernel keeps float32 clear of slow subnormal numbers.
_FLOOR = np.float32(np.exp(-12))
# Words, or texts, that are worked on at once. Their rows then stay in the processor's cache.
_CHUNK = 128
# A smaller squared distance is float32's rounding of that between a word and itself.
_SAME_WORD = np.float32(1e-5)
# No approximate division: whether a loop got it would depend on where its arrays lie in memory.
_compiled = numba.njit(
    cache=True, nogil=True, fastmath={"reassoc", "contract", "nnan", "nsz"}, error_model="numpy"
)


def sinkhorn_distances(
    vectors: np.ndarray,
    class_vectors: np.ndarray,
    target: np.ndarray,
    words: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
    iterations: int,
) -> np.ndarray:
    """The cost of moving each text, a run of `words` with their `weights`, onto `target`.

    One kernel, with a row for each of `vectors` and a column for each of the target's words,
    serves all texts. The result is the value of the exact problem's dual at Sinkhorn's potentials,
    which is nearer the truth than the cost of the blurred plan.
    """
    kernel, nearest = _coarse_kernel(vectors, class_vectors)
    distances = np.zeros(len(bounds) - 1, np.float32)
    for first in range(0, len(distances), _CHUNK):
        own = bounds[first : first + _CHUNK + 1]
        longest = int(np.diff(own).max())  # here, since `np.diff` is slow to compile
        sources, reach = _transport(
            kernel, nearest, target, words, weights, own, longest, iterations
        )
        targets = np.einsum("ij,j->i", np.log(reach, out=reach), target)
        distances[first : first + _CHUNK] = sources - 4 * EPSILON * targets
    return distances


def _coarse_kernel(vectors: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """exp((a row's least cost − cost) / 4ε), and those least costs. Scaling a row moves no plan."""
    kernel = np.empty((len(vectors), len(columns)), np.float32)
    nearest = np.empty(len(vectors), np.float32)
    squares, scaled = np.square(columns).sum(1), np.ascontiguousarray(-2 * columns.T)
    for first in range(0, len(vectors), _CHUNK):
        own = slice(first, first + _CHUNK)
        np.matmul(vectors[own], scaled, out=kernel[own])
        _exponents(kernel[own], np.square(vectors[own]).sum(1), squares)
        nearest[own] = kernel[own].max(1)
        kernel[own] -= nearest[own, None]
        np.exp(kernel[own], out=kernel[own])
    return kernel, nearest * np.float32(-4 * EPSILON)


@_compiled
def _exponents(products: np.ndarray, row_squares: np.ndarray, column_squares: np.ndarray) -> None:
    """Turn −2 x·y into −‖x − y‖ / 4ε, in place."""
    for i in range(len(products)):
        row, own = products[i], row_squares[i]
        for j in range(len(row)):
            square = row[j] + own + column_squares[j]
            square = square if square > _SAME_WORD else np.float32(0)
            row[j] = np.sqrt(square) * np.float32(-1 / (4 * EPSILON))


@_compiled
def _transport(
    kernel: np.ndarray,
    nearest: np.ndarray,
    target: np.ndarray,
    words: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
    longest: int,
    iterations: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's mean potential, and exp(−potential / 4ε) of each target word at its best."""
    size, most = len(target), longest + 3
    sources, reach = (
        np.zeros(len(bounds) - 1, np.float32),
        np.ones((len(bounds) - 1, size), np.float32),
    )
    v, received = np.empty(size, np.float32), np.empty(size, np.float32)
    rows, mass, u = (
        np.ones((most, size), np.float32),
        np.zeros(most, np.float32),
        np.zeros(most, np.float32),
    )
    for text in range(len(sources)):
        first, count = bounds[text], bounds[text + 1] - bounds[text]
        if not count:
            continue
        mass[count : count + 3], rows[count : count + 3] = 0, 1
        for i in range(count):
            mass[i], row, stored = weights[first + i], rows[i], kernel[words[first + i]]
            for j in range(size):
                row[j] = max(stored[j], _FLOOR)
        for j in range(size):
            v[j] = target[j]
        for iteration in range(iterations):
            if iteration == round(COARSE_SHARE * iterations):
                _refine(rows[:count], v, target)
            _scale_rows(rows[: count + 3], mass, v, u, received)
            for j in range(size):
                v[j] = target[j] / received[j]
        best = reach[text]
        best[:] = 0
        for i in range(count):
            word, root = words[first + i], np.sqrt(np.sqrt(u[i]))
            sources[text] += mass[i] * (nearest[word] + np.float32(EPSILON) * np.log(u[i]))
            stored = kernel[word]
            for j in range(size):
                best[j] = max(best[j], stored[j] * root)
    return sources, reach


@_compiled
def _refine(rows: np.ndarray, v: np.ndarray, target: np.ndarray) -> None:
    """The same kernel and potentials, at the finer epsilon."""
    values = rows.ravel()
    for j in range(len(values)):
        values[j] = np.square(np.square(values[j]))
    for j in range(len(v)):
        v[j] /= target[j]
    # Positive floats are ordered as their bits are, and a search among integers is vectorised.
    bits = v.view(np.int32)
    low, high = bits[0], bits[0]
    for j in range(len(bits)):
        low, high = min(low, bits[j]), max(high, bits[j])
    ends = np.array([low, high], np.int32).view(np.float32)
    middle = np.float32(1) / np.sqrt(ends[0] * ends[1])
    for j in range(len(v)):
        v[j] = target[j] * np.square(np.square(v[j] * middle))


@_compiled
def _scale_rows(
    rows: np.ndarray, mass: np.ndarray, v: np.ndarray, u: np.ndarray, received: np.ndarray
) -> None:
    """u = mass / Kv, and Kᵀu. Four rows at a time read `v` and write `received` only once."""
    received[:] = 0
    for i in range(0, len(rows) - 3, 4):
        a, b, c, d = rows[i], rows[i + 1], rows[i + 2], rows[i + 3]
        sa = sb = sc = sd = np.float32(0)
        for j in range(len(v)):
            sa, sb, sc, sd = sa + a[j] * v[j], sb + b[j] * v[j], sc + c[j] * v[j], sd + d[j] * v[j]
        sa, sb, sc, sd = mass[i] / sa, mass[i + 1] / sb, mass[i + 2] / sc, mass[i + 3] / sd
        u[i], u[i + 1], u[i + 2], u[i + 3] = sa, sb, sc, sd
        for j in range(len(v)):
            received[j] += sa * a[j] + sb * b[j] + sc * c[j] + sd * d[j]
