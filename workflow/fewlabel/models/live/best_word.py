"""A text's most telling word for each class.

One word can give a long text a class. A sum over all its words, or its vector, drowns that word.
"""

from collections.abc import Callable
from typing import Self

import numpy as np
from scipy import sparse

from fewlabel.core import ragged
from fewlabel.core.stored import Stored
from fewlabel.text.features.occurrences import binarise

# A word's lift starts from a guess, which counts for this many labelled texts.
GUESS_WEIGHT = 6
# The guess is this times the mean score of the unlabelled texts with the word, and of this many
# further texts that score 0.
GUESS_SCALE, GUESS_SMOOTHING = 0.3, 2


def guess_lifts(words: sparse.csr_array, scores: np.ndarray) -> np.ndarray:
    """Words by classes: a guess at each lift, from some texts' words and standardised scores."""
    present = binarise(words)
    means = (present.T @ scores) / (present.sum(0)[:, None] + GUESS_SMOOTHING)
    return (GUESS_SCALE * means).astype(np.float32)


class BestWord(Stored, tag="live/best-word"):
    """Each word's lift for each class: how much likelier the class is in a text with the word."""

    def fit(self, words: sparse.csr_array, targets: np.ndarray, guesses: np.ndarray) -> Self:
        """From labelled texts' words, their class flags less each class's share, and guesses."""
        present = binarise(words)
        self.texts_ = present.sum(0) + np.float32(GUESS_WEIGHT)
        self.lifts_ = (present.T @ targets + GUESS_WEIGHT * guesses) / self.texts_[:, None]
        return self

    def scores(self, words: sparse.csr_array) -> np.ndarray:
        """For each text and class, the highest lift among its words, or 0."""
        return self._highest(words, lambda column: self.lifts_[:, column][words.indices])

    def held_out(self, words: sparse.csr_array, targets: np.ndarray) -> np.ndarray:
        """The scores of the texts that `fit` was given, each without its own label."""
        rows, texts = ragged.owners(words.indptr), self.texts_[words.indices]

        def lifts(column: int) -> np.ndarray:
            totals = self.lifts_[:, column][words.indices] * texts
            return (totals - targets[rows, column]) / (texts - 1)

        return self._highest(words, lifts)

    def credit(self, columns: np.ndarray, bounds: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """For each token, its lift for those wanted classes of which it is its row's best word.

        Args:
            columns: Each token's word, or ABSENT.
            bounds: The tokens of each row.
            wanted: A weight for each row and class.
        """
        total, rows = np.zeros(len(columns), np.float32), ragged.owners(bounds)
        for column in np.flatnonzero(wanted.any(0)):
            # The last entry serves ABSENT.
            lifts = np.append(np.maximum(self.lifts_[:, column], 0), np.float32(0))[columns]
            best = ragged.reduce_runs(np.maximum, lifts, bounds)
            total += (lifts == best[rows]) * lifts * wanted[rows, column]
        return total

    def _highest(self, words: sparse.csr_array, lifts: Callable[[int], np.ndarray]) -> np.ndarray:
        """A class at a time, which keeps memory to that of `words`."""
        columns = range(self.lifts_.shape[1])
        best = [ragged.reduce_runs(np.maximum, lifts(column), words.indptr) for column in columns]
        return np.maximum(np.column_stack(best), 0)
