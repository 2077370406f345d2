"""Sparse features that are anchored to tokens, so that a weight can be traced to its words.

An *occurrence* array has an entry for each token: the column of the feature there, or -1.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy import sparse

from fewlabel.core import ragged
from fewlabel.core.stored import Stored

ABSENT = -1


def count(occurrences: Sequence[np.ndarray], bounds: np.ndarray, width: int) -> sparse.csr_array:
    """How often each row of tokens has each feature."""
    columns = np.column_stack(occurrences).astype(np.int32, copy=False)
    present = columns >= 0
    pointers = ragged.bounds_of(present.sum(1))[bounds].astype(np.int32)
    ones = np.ones(pointers[-1], np.float32)
    counts = sparse.csr_array((ones, columns[present], pointers), (len(bounds) - 1, width))
    # Changing the layout twice sorts each row in linear time.
    by_column = counts.tocsc()
    by_column.sum_duplicates()
    return by_column.tocsr()


def normalise(matrix: sparse.csr_array, order: int = 2) -> sparse.csr_array:
    """Scale each row to an L1 or L2 norm of 1."""
    norms = ragged.reduce_runs(np.add, np.abs(matrix.data) ** order, matrix.indptr) ** (1 / order)
    scaled = matrix.data / np.repeat(np.maximum(norms, np.float32(1e-12)), np.diff(matrix.indptr))
    return sparse.csr_array((scaled, matrix.indices, matrix.indptr), matrix.shape)


def binarise(matrix: sparse.csr_array) -> sparse.csr_array:
    """Ones in place of counts."""
    return sparse.csr_array(
        (np.ones_like(matrix.data), matrix.indices, matrix.indptr), matrix.shape
    )


def credit(
    occurrence: np.ndarray,
    rows: np.ndarray,
    values: sparse.csr_array,
    weights: np.ndarray,
    wanted: np.ndarray,
) -> np.ndarray:
    """For each token, value times weight of its feature, over the classes wanted in its row."""
    found = np.flatnonzero(occurrence >= 0)
    result = np.zeros(len(occurrence), np.float32)
    if len(found):
        token_rows, columns = rows[found], occurrence[found]
        result[found] = values[token_rows, columns] * np.einsum(
            "ij,ji->i", wanted[token_rows], weights[:, columns]
        )
    return result


class KeyIndex(Stored, tag="key-index"):
    """Columns for the integer keys that were seen often enough in training."""

    def fit(self, keys: np.ndarray, min_count: int = 1, most: int | None = None) -> Self:
        """Keep up to `most` of the keys, apart from ABSENT, that occur `min_count` times."""
        distinct, counts = np.unique(keys[keys != ABSENT], return_counts=True)
        if most is not None and len(counts) > most:
            min_count = max(min_count, np.partition(counts, -most - 1)[-most - 1] + 1)
        self.keys_ = distinct[counts >= min_count]
        return self

    def __len__(self) -> int:
        return len(self.keys_)

    def transform(self, keys: np.ndarray) -> np.ndarray:
        """Each key's column, or ABSENT."""
        columns = np.full(len(keys), ABSENT, np.int32)
        present = np.flatnonzero(keys != ABSENT)
        if len(self) and len(present):
            # Searching in sorted order spares the cache misses.
            order = present[np.argsort(keys[present])]
            places = np.minimum(self.keys_.searchsorted(keys[order]), len(self) - 1)
            columns[order] = np.where(self.keys_[places] == keys[order], places, ABSENT)
        return columns


def idf(frequency: np.ndarray, rows: int) -> np.ndarray:
    """The smoothed inverse document frequency of features that this many of the rows have."""
    return (np.log((1 + rows) / (1 + frequency)) + 1).astype(np.float32)
