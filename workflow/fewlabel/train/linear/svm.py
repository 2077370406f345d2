"""A linear SVM for each class."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from fewlabel.metrics import Task

# One matrix for all classes, or one for each. Sparse or dense.
Design = Sequence[Any]
# liblinear's own defaults. scikit-learn's, a thousand times tighter, change no prediction.
_TOLERANCE = {"l2": 0.1, "l1": 0.01}
_MAX_ITERATIONS = 100


@dataclass
class Hyperplanes:
    """Weights, classes by features, and a bias for each class."""

    weights: np.ndarray
    biases: np.ndarray


def margins(design: Design, weights: np.ndarray, biases: np.ndarray) -> np.ndarray:
    """Each row's signed distance from each class's hyperplane."""
    if len(design) == 1:
        return np.asarray(design[0] @ weights.T) + biases
    return np.column_stack([own @ row for own, row in zip(design, weights, strict=True)]) + biases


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
    import sklearn
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    planes = Hyperplanes(
        np.zeros((gold.shape[1], design[0].shape[1]), np.float32),
        np.zeros(gold.shape[1], np.float32),
    )
    design = [_for_liblinear(matrix) for matrix in design]
    mirrored = len(design) == 1 and gold.shape[1] == 2 and not task.multi_label
    for column, wanted in enumerate(gold.T):
        if mirrored and column:
            planes.weights[1], planes.biases[1] = -planes.weights[0], -planes.biases[0]
        elif wanted.all() or not wanted.any() or not planes.weights.size:
            planes.biases[column] = 2 * wanted.mean() - 1
        else:
            balanced = {side: 0.5 / np.mean(wanted == side) for side in (False, True)}
            svm = LinearSVC(
                C=c,
                penalty=penalty,
                dual=penalty == "l2",
                class_weight=balanced if class_weight == "balanced" else None,
                tol=_TOLERANCE[penalty],
                max_iter=_MAX_ITERATIONS,
                random_state=0,
            )
            with warnings.catch_warnings(), sklearn.config_context(assume_finite=True):
                # A large C may stop early. Inner folds judge the result like any other.
                warnings.simplefilter("ignore", ConvergenceWarning)
                svm.fit(design[column % len(design)], wanted)
            planes.weights[column], planes.biases[column] = svm.coef_[0], svm.intercept_[0]
    return planes


def _for_liblinear(matrix: Any) -> Any:
    if not sparse.issparse(matrix):
        return matrix.astype(float)
    parts = (
        matrix.data.astype(float),
        matrix.indices.astype(np.int32),
        matrix.indptr.astype(np.int32),
    )
    return sparse.csr_array(parts, matrix.shape)
