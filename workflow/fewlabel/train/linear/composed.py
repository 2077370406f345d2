"""SVMs on a text's word vectors, composed into one: the SGNS and CBoW rows of Baker et al."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from fewlabel import ragged
from fewlabel.fitting import Bench
from fewlabel.preprocess.corpus import Corpus
from fewlabel.train.classifier import Credit
from fewlabel.train.linear.svm import Design
from fewlabel.train.linear.tuned import TunedSvm
from fewlabel.train.search import Axes, Choice
from fewlabel.vectors.words import WordVectors

Compositions = Annotated[tuple[Literal["add", "avg", "max"], ...], Field(min_length=1)]
_CHUNK_ROWS = 1000


class ComposedSvm(TunedSvm):
    """A linear SVM for each class over the sum, the mean or the maximum of the word vectors."""

    vectors: WordVectors
    """The word vectors, by name. By default, the dataset's."""
    compose: Compositions = ("avg", "add", "max")
    """The compositions to try."""

    def fit_features(self, bench: Bench) -> Axes:
        self.vectors_ = bench.part(self.vectors)
        # One shift and one scale for all rows, so that the sum stays different from the mean.
        self.standard_ = {}
        for name, rows in self.extract(bench.training.labelled.corpus).items():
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
            own = bounds[first : first + _CHUNK_ROWS + 1]
            vectors = self.vectors_.matrix_[words[own[0] : own[-1]]]
            sums.append(ragged.reduce_runs(np.add, vectors, own - own[0]))
            maxima.append(ragged.reduce_runs(np.maximum, vectors, own - own[0]))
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
