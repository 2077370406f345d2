"""liblinear's dual coordinate descent (Hsieh et al. 2008), for rows that are mostly dense.

liblinear keeps an index beside each value and reads them one by one. On word vectors and
embeddings, plain float32 rows are several times faster.
"""

import numba
import numpy as np
from scipy import sparse


def solve(
    sparse_columns: sparse.csr_array,
    dense: np.ndarray,
    wanted: np.ndarray,
    costs: np.ndarray,
    tolerance: float,
    max_epochs: int,
) -> tuple[np.ndarray, float]:
    """The weights, `own`'s columns first, and the bias. `costs` holds each row's C."""
    dense = np.ascontiguousarray(dense, np.float32)
    squares = np.einsum("ij,ij->i", dense, dense) + sparse_columns.power(2).sum(1) + 1
    sparse_weights, weights = (
        np.zeros(sparse_columns.shape[1], np.float32),
        np.zeros(dense.shape[1], np.float32),
    )
    bias = _descend(
        (
            sparse_columns.indptr.astype(np.int64),
            sparse_columns.indices.astype(np.int64),
            sparse_columns.data.astype(np.float32),
        ),
        dense,
        np.where(wanted, 1.0, -1.0),
        0.5 / costs,
        squares.astype(float),
        (sparse_weights, weights),
        tolerance,
        max_epochs,
    )
    return np.concatenate([sparse_weights, weights]), bias


@numba.njit(cache=True, fastmath=True)
def _descend(
    sparse_columns: tuple[np.ndarray, np.ndarray, np.ndarray],
    dense: np.ndarray,
    signs: np.ndarray,
    slack: np.ndarray,
    squares: np.ndarray,
    out: tuple[np.ndarray, np.ndarray],
    tolerance: float,
    max_epochs: int,
) -> float:
    (bounds, columns, values), (sparse_weights, weights) = sparse_columns, out
    np.random.seed(0)  # noqa: NPY002 (numba's own generator, not NumPy's)
    n = active = len(signs)
    alphas, order, bias, ceiling = np.zeros(n), np.arange(n), 0.0, 1e30
    for _ in range(max_epochs):
        np.random.shuffle(order[:active])  # noqa: NPY002
        highest, lowest, step_number = -1e30, 1e30, 0
        while step_number < active:
            i = order[step_number]
            row, margin = dense[i], np.float32(0)
            for j in range(len(row)):
                margin += row[j] * weights[j]
            for j in range(bounds[i], bounds[i + 1]):
                margin += values[j] * sparse_weights[columns[j]]
            gradient = signs[i] * (margin + bias) - 1 + slack[i] * alphas[i]
            if alphas[i] == 0 and gradient > ceiling:  # safely outside the margin: set it aside
                active -= 1
                order[step_number], order[active] = order[active], i
                continue
            step_number += 1
            projected = min(gradient, 0.0) if alphas[i] == 0 else gradient
            highest, lowest = max(highest, projected), min(lowest, projected)
            if projected != 0:
                change = max(-gradient / (squares[i] + slack[i]), -alphas[i])
                alphas[i] += change
                step = np.float32(change * signs[i])
                bias += float(step)
                for j in range(len(row)):
                    weights[j] += step * row[j]
                for j in range(bounds[i], bounds[i + 1]):
                    sparse_weights[columns[j]] += step * values[j]
        ceiling = highest if highest > 0 else 1e30
        if highest - lowest <= tolerance:
            if active == n:
                break
            active, ceiling = n, 1e30
    return bias
