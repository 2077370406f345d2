"""Word clusters as concepts (Liu et al. 2017, section 3.3)."""

from typing import ClassVar, Self

import numpy as np

from fewlabel.core.corpus import Corpus
from fewlabel.core.estimator import Count, Counts
from fewlabel.core.fitting import FitContext
from fewlabel.core.words import STOP_WORDS, is_punctuation
from fewlabel.text.annotate.concepts import NONE, ConceptSource
from fewlabel.text.cluster.global_kmeans import grow, nearest, squared_distances
from fewlabel.text.preprocess.vocabulary import WordIndex
from fewlabel.text.vectors.words import WordVectors, unit_rows

_NAMING_WORDS = 3


class WordClusters(ConceptSource, tag="concepts/clusters"):
    """Global k-means over unit word vectors. One fit yields every K."""

    rule: ClassVar[str] = "cluster"

    vectors: WordVectors
    """The word vectors to cluster, by name. By default, the dataset's."""
    k: Counts = (50, 100, 150)
    """The numbers of clusters, among which a model chooses on dev data."""
    max_words: Count = 30_000
    """Cluster this many of the commonest words. The rest go to the nearest centre."""

    def fit(self, context: FitContext) -> Self:
        vectors = context.fitted(self.vectors)
        self.index_ = vectors.index_
        words, points = self.index_.words, unit_rows(vectors.matrix_)
        content = (
            index
            for index, word in enumerate(words)
            if not (word in STOP_WORDS or is_punctuation(word))
        )
        sample = np.fromiter(content, int)[: self.max_words]
        solutions = list(grow(points[sample], max(self.k), seed=0)) if len(sample) else []
        self.labels_, self.names_ = {}, {}
        for k in self.k:
            self.labels_[k], self.names_[k] = np.zeros(len(words), np.int16), ["none"]
            if solutions:
                centres = solutions[min(k, len(solutions)) - 1]
                self.labels_[k] = (nearest(points, centres) + 1).astype(np.int16)
                closest = squared_distances(points[sample], centres).argsort(1)[:, :_NAMING_WORDS]
                self.names_[k] += [
                    "/".join(words[index] for index in row) for row in sample[closest]
                ]
        return self

    def sweep(self) -> list[int]:
        return list(self.k)

    def with_k(self, k: int | None) -> ConceptSource:
        closest = min(self.k, key=lambda fitted_k: abs(fitted_k - (k or 0)))
        return FixedClusters().keep(self.index_, self.labels_[closest], self.names_[closest])


class FixedClusters(ConceptSource, tag="concepts/clusters-at-k"):
    """The clusters for one K, each named by the words nearest to its centre."""

    def keep(self, index: WordIndex, labels: np.ndarray, names: list[str]) -> Self:
        """Store each word's cluster."""
        self.index_, self.labels_, self.names_ = index, labels, names
        return self

    def names(self) -> list[str]:
        return self.names_

    def annotate(self, corpus: Corpus) -> np.ndarray:
        of_form = np.append(self.labels_, np.int16(NONE))[self.index_.find(corpus.words.forms)]
        return of_form[corpus.forms]
