"""SVMs on a text's word vectors, composed into one: the SGNS and CBoW rows of Baker et al."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus
from fewlabel.core.fitting import FitContext
from fewlabel.models.classifier import Credit
from fewlabel.models.linear.svm import Design
from fewlabel.models.linear.tuned import TunedSvm
from fewlabel.models.search import Axes, Choice
from fewlabel.text.vectors.words import WordVectors

Compositions = Annotated[tuple[Literal["add", "avg", "max"], ...], Field(min_length=1)]
_CHUNK_ROWS = 1000


class ComposedSvm(TunedSvm, tag="family/composed"):
    """A linear SVM for each class over the sum, the mean or the maximum of the word vectors."""

    vectors: WordVectors
    """The word vectors, by name. By default, the dataset's."""
    compose: Compositions = ("avg", "add", "max")
    """The compositions to try."""

    def fit_features(self, context: FitContext) -> Axes:
        self.vectors_ = context.fitted(self.vectors)
        # One shift and one scale for all rows, so that the sum stays different from the mean.
        self.standard_ = {}
        for name, rows in self.extract(context.training.labelled.corpus).items():
            centre = rows.mean(0)
            self.standard_[name] = (
                centre,
                float(np.linalg.norm(rows - centre, axis=1).mean()) or 1.0,
            )
        return {"compose": self.compose}

    def extract(self, corpus: Corpus) -> dict[str, np.ndarray]:
        words = self._words(corpus)
        bounds = ragged.compress(corpus.bounds(self.level_), words >= 0)
        words, sums, maxima = words[words >= 0], [], []
        for first in range(0, len(bounds) - 1, _CHUNK_ROWS):
            chunk = bounds[first : first + _CHUNK_ROWS + 1]
            vectors = self.vectors_.matrix_[words[chunk[0] : chunk[-1]]]
            sums.append(ragged.reduce_runs(np.add, vectors, chunk - chunk[0]))
            maxima.append(ragged.reduce_runs(np.maximum, vectors, chunk - chunk[0]))
        lengths = np.maximum(np.diff(bounds), 1).astype(np.float32)[:, None]
        return {"add": np.vstack(sums), "avg": np.vstack(sums) / lengths, "max": np.vstack(maxima)}

    def design(self, extracted: dict[str, np.ndarray], choice: Choice) -> Design:
        centre, scale = self.standard_[choice["compose"]]
        return [(extracted[choice["compose"]] - centre) / scale]

    def explain(self, corpus: Corpus, wanted: np.ndarray) -> Credit:
        words = self._words(corpus)
        known = np.flatnonzero(words >= 0)
        rows = ragged.owners(corpus.bounds(self.level_))[known]
        credit = np.zeros(len(words), np.float32)
        by_class = (self.vectors_.matrix_ @ self.weights_.T)[words[known]]
        credit[known] = np.einsum("ij,ij->i", by_class, wanted[rows])
        return Credit(credit)

    def _words(self, corpus: Corpus) -> np.ndarray:
        return np.where(
            corpus.words.stop[corpus.forms], -1, self.vectors_.index_.find_tokens(corpus)
        )
