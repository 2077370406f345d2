"""The base class of word vectors."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from fewlabel.core.fitting import Stage
from fewlabel.text.preprocess.vocabulary import WordIndex


class WordVectors(Stage):
    """A vector for each of a list of normal forms, the commonest first."""

    rule: ClassVar[str] = "vectors"

    def keep(self, words: Sequence[str], matrix: np.ndarray) -> None:
        """Store the words and their vectors. A subclass calls this from `fit`."""
        self.index_ = WordIndex(words)
        self.matrix_ = matrix.astype(np.float32, copy=False)

    def initial_embeddings(self, words: Sequence[str], seed: int) -> np.ndarray:
        """A row for each word: its vector or, without one, a small random one."""
        rows = self.index_.find(words)
        known = self.matrix_[rows[rows >= 0]]
        scale = 0.25 * known.std() if len(known) else 0.1
        random = np.random.default_rng(seed)
        matrix = random.normal(0, scale, (len(words), self.matrix_.shape[1])).astype(np.float32)
        matrix[rows >= 0] = known
        return matrix


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """Each row scaled to length 1. Rows of zeros stay."""
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), np.float32(1e-12))
