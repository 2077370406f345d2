"""A linear SVM for each class."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from fewlabel.core.metrics import Task

# One matrix for all classes, or one for each. Sparse, dense or `Mixed`.
Design = Sequence[Any]
# liblinear's own defaults. scikit-learn's, a thousand times tighter, change no prediction.
_TOLERANCE = {"l2": 0.1, "l1": 0.01}
_MAX_ITERATIONS = 100


@dataclass
class Hyperplanes:
    """Weights, classes by features, and a bias for each class."""

    weights: np.ndarray
    biases: np.ndarray


@dataclass
class Mixed:
    """A matrix whose sparse columns are followed by dense ones."""

    sparse_columns: sparse.csr_array
    dense: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""
        return len(self.dense), self.sparse_columns.shape[1] + self.dense.shape[1]

    def __getitem__(self, rows: np.ndarray) -> "Mixed":
        return Mixed(self.sparse_columns[rows], self.dense[rows])

    def __matmul__(self, weights: np.ndarray) -> np.ndarray:
        first = self.sparse_columns.shape[1]
        return self.sparse_columns @ weights[:first] + self.dense @ weights[first:]


def margins(design: Design, weights: np.ndarray, biases: np.ndarray) -> np.ndarray:
    """Each row's signed distance from each class's hyperplane."""
    if len(design) == 1:
        return np.asarray(design[0] @ weights.T) + biases
    return (
        np.column_stack([matrix @ row for matrix, row in zip(design, weights, strict=True)])
        + biases
    )


def side_by_side(blocks: Sequence[Any]) -> Any:
    """Blocks of features as one matrix, which is sparse if any block is."""
    if len(blocks) == 1:
        return blocks[0]
    if any(map(sparse.issparse, blocks)):
        return sparse.hstack([sparse.csr_array(block) for block in blocks], "csr")
    return np.hstack(blocks)


def fit_svms(
    design: Design, gold: np.ndarray, task: Task, c: float, penalty: str, class_weight: str
) -> Hyperplanes:
    """Separate each class from the rest, with squared hinge loss."""
    planes = Hyperplanes(
        np.zeros((gold.shape[1], design[0].shape[1]), np.float32),
        np.zeros(gold.shape[1], np.float32),
    )
    design = [_for_solver(matrix, penalty) for matrix in design]
    mirrored = len(design) == 1 and gold.shape[1] == 2 and not task.multi_label
    for column, wanted in enumerate(gold.T):
        if mirrored and column:
            planes.weights[1], planes.biases[1] = -planes.weights[0], -planes.biases[0]
        elif wanted.all() or not wanted.any() or not planes.weights.size:
            planes.biases[column] = 2 * wanted.mean() - 1
        else:
            balanced = class_weight == "balanced"
            sides = {side: 0.5 / np.mean(wanted == side) if balanced else 1 for side in (0, 1)}
            found = _fit_one(design[column % len(design)], wanted, c, penalty, sides)
            planes.weights[column], planes.biases[column] = found
    return planes


def _fit_one(
    matrix: Any, wanted: np.ndarray, c: float, penalty: str, sides: dict[int, Any]
) -> tuple[np.ndarray, float]:
    if isinstance(matrix, Mixed):
        from fewlabel.models.linear.dense_svm import solve

        costs = c * np.where(wanted, sides[1], sides[0])
        return solve(
            matrix.sparse_columns, matrix.dense, wanted, costs, _TOLERANCE["l2"], _MAX_ITERATIONS
        )

    import sklearn
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    svm = LinearSVC(
        C=c,
        penalty=penalty,
        dual=penalty == "l2",
        class_weight=sides,
        tol=_TOLERANCE[penalty],
        max_iter=_MAX_ITERATIONS,
        random_state=0,
    )
    with warnings.catch_warnings(), sklearn.config_context(assume_finite=True):
        # A large C may stop early. Inner folds judge the result like any other.
        warnings.simplefilter("ignore", ConvergenceWarning)
        svm.fit(matrix, wanted)
    return svm.coef_[0], svm.intercept_[0]


def _for_solver(matrix: Any, penalty: str) -> Any:
    """`Mixed` for the dense solver, which knows L2 alone, or a sparse matrix for liblinear."""
    if isinstance(matrix, np.ndarray):
        matrix = Mixed(sparse.csr_array((len(matrix), 0), dtype=np.float32), matrix)
    if isinstance(matrix, Mixed):
        if penalty == "l2":
            return matrix
        matrix = side_by_side([matrix.sparse_columns, matrix.dense])
    parts = (
        matrix.data.astype(float),
        matrix.indices.astype(np.int32),
        matrix.indptr.astype(np.int32),
    )
    return sparse.csr_array(parts, matrix.shape)
