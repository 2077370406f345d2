"""CLASS-SIM: the earth mover's distance from a text to each class (Baker et al., equation 4)."""

import warnings
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from fewlabel.core.progress import progress

if TYPE_CHECKING:
    from scipy import sparse

# Words found in more than this share of the classes tell them apart too little.
MAX_CLASS_SHARE = 0.8
MAX_SIMPLEX_STEPS = 10_000_000
ITERATIONS = 10


def discriminating(class_counts: np.ndarray) -> np.ndarray:
    """Which words are in at most 80% of the classes. `class_counts` is classes by words."""
    return (class_counts > 0).mean(0) <= MAX_CLASS_SHARE


def class_word_lists(
    class_counts: np.ndarray, max_words: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each class's commonest discriminating words, with weights that sum to 1."""
    lists = []
    for counts in class_counts:
        kept = counts * discriminating(class_counts)
        kept = kept if kept.any() else counts
        words = np.argsort(-kept, kind="stable")[: min(max_words, np.count_nonzero(kept))]
        lists.append((words, (kept[words] / max(kept[words].sum(), 1)).astype(np.float32)))
    return lists


def class_distances(
    texts: "sparse.csr_array",
    vectors: np.ndarray,
    lists: list[tuple[np.ndarray, np.ndarray]],
    exact: bool,
    iterations: int = ITERATIONS,
) -> np.ndarray:
    """A distance for each text and class. `texts` holds word counts; an empty one gets zeros."""
    from fewlabel.text.features.sinkhorn import sinkhorn_distances

    used, words = np.unique(texts.indices, return_inverse=True)
    weights = (texts.data / np.repeat(texts.sum(1), np.diff(texts.indptr))).astype(np.float32)
    solve: Callable[..., np.ndarray]
    solve = exact_distances if exact else partial(sinkhorn_distances, iterations=iterations)
    bounds = texts.indptr.astype(np.int64)
    distances = np.zeros((texts.shape[0], len(lists)), np.float32)
    for column, (class_words, target) in enumerate(progress(lists, "CLASS-SIM, classes")):
        if len(class_words) and len(used):
            distances[:, column] = solve(
                vectors[used], vectors[class_words], target, words, weights, bounds
            )
    return distances


def euclidean(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """All distances between rows. Double precision keeps a word at distance 0 from itself."""
    left, right = left.astype(float), right.astype(float)
    squares = (-2 * left) @ right.T
    squares += np.square(left).sum(1)[:, None]
    squares += np.square(right).sum(1)
    return np.sqrt(np.maximum(squares, 0, dtype=np.float32))


def exact_distances(
    vectors: np.ndarray,
    class_vectors: np.ndarray,
    target: np.ndarray,
    words: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
) -> np.ndarray:
    """Solve the linear program for each text, with POT."""
    import ot

    def unit(mass: np.ndarray) -> np.ndarray:
        return mass / mass.sum(dtype=float)

    costs = euclidean(vectors, class_vectors)
    distances = np.zeros(len(bounds) - 1, np.float32)
    with warnings.catch_warnings():
        # POT only warns when it stops short of the optimum.
        warnings.filterwarnings("error", "numItermax reached")
        for text, (first, end) in enumerate(pairwise(bounds)):
            if first < end:
                source, cost = (
                    weights[first:end].astype(float),
                    costs[words[first:end]].astype(float),
                )
                distances[text] = ot.emd2(
                    unit(source), unit(target.astype(float)), cost, numItermax=MAX_SIMPLEX_STEPS
                )
    return distances
