"""Runs of items kept in one flat array. Run `i` is `bounds[i]:bounds[i + 1]`."""

import numpy as np
from numpy.typing import ArrayLike


def bounds_of(lengths: ArrayLike) -> np.ndarray:
    """The bounds of consecutive runs with these lengths."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def owners(bounds: np.ndarray) -> np.ndarray:
    """For each item, the run that holds it."""
    return np.repeat(np.arange(len(bounds) - 1, dtype=np.int32), np.diff(bounds))


def gather(bounds: np.ndarray, runs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The items of the given runs, and the bounds of those runs among them."""
    lengths = bounds[runs + 1] - bounds[runs]
    kept = bounds_of(lengths)
    return np.repeat(bounds[runs] - kept[:-1], lengths) + np.arange(kept[-1]), kept


def compress(bounds: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """The bounds after dropping the items where `keep` is false."""
    return bounds_of(keep)[bounds]


def positions(bounds: np.ndarray) -> np.ndarray:
    """For each item, its place in its run, from 0."""
    return np.arange(bounds[-1]) - np.repeat(bounds[:-1], np.diff(bounds))


def reduce_runs(function: np.ufunc, values: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Reduce each run of rows with `function`. An empty run gives zeros."""
    filled = np.diff(bounds) > 0
    result = np.zeros((len(filled), *values.shape[1:]), values.dtype)
    if filled.any():
        result[filled] = function.reduceat(values, bounds[:-1][filled], axis=0)
    return result
