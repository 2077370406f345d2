"""Texts as the live model sees them when classifying."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fewlabel.core.stored import Stored
from fewlabel.text.encoders.sample import lowest_hashes

# What the model learns without labels, it learns from this many texts at most.
MAX_REFERENCE = 2000


@dataclass
class Rows:
    """Some texts' stated words, vectors, and mentions of the classes' terms."""

    words: sparse.csr_array
    # Without an encoder, this has no column.
    vectors: np.ndarray
    found: sparse.csr_array

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: np.ndarray) -> "Rows":
        return Rows(self.words[rows], self.vectors[rows], self.found[rows])

    def kernel(self, others: "Rows", word_share: float) -> np.ndarray:
        """Each row's similarity to each of the others. Without vectors, words are all of it."""
        words = (self.words @ others.words.T).toarray()
        if not self.vectors.shape[1]:
            return words
        return word_share * words + (1 - word_share) * (self.vectors @ others.vectors.T)

    def planes(self, duals: np.ndarray, word_share: float) -> "Planes":
        """The weights whose scores are `kernel` with these rows, times `duals`."""
        share = word_share if self.vectors.shape[1] else 1
        return Planes(share * (self.words.T @ duals), (1 - share) * (self.vectors.T @ duals))


@dataclass
class Planes(Stored, tag="live/planes"):
    """A weight for each word and class, and for each of the vectors' dimensions and class."""

    words: np.ndarray
    vectors: np.ndarray

    def scores(self, rows: Rows) -> np.ndarray:
        """A score for each row and class."""
        return rows.words @ self.words + rows.vectors @ self.vectors


def reference_sample(texts: Sequence[str]) -> np.ndarray:
    """The places of the texts that stand for all: the same texts, in whatever order they come."""
    return lowest_hashes(texts, MAX_REFERENCE)
