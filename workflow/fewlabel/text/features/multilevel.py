"""EMBED, WORD-DIST and CLASS-SIM: the features of Baker et al. 2016, section 3.3."""

from typing import ClassVar, Self

import numpy as np
from scipy import sparse

from fewlabel.core.corpus import Corpus, Layer, Level
from fewlabel.core.estimator import Count
from fewlabel.core.fitting import FitContext, LayerStage
from fewlabel.text.embed.multilevel import MultilevelEmbedding
from fewlabel.text.features.class_similarity import (
    ITERATIONS,
    class_distances,
    class_word_lists,
    discriminating,
)
from fewlabel.text.features.occurrences import ABSENT, binarise, count
from fewlabel.text.preprocess.vocabulary import UNK
from fewlabel.text.vectors.words import unit_rows

# A word with this share of all tokens counts half in a mean vector.
_COMMON = 1e-3


class MultilevelFeatures(LayerStage, tag="multilevel/features"):
    """The features of one embedding. The costly two, EMBED and CLASS-SIM, form its layer.

    Training rows get their EMBED as new text does, by inference without labels.
    """

    rule: ClassVar[str] = "features"

    embedding: MultilevelEmbedding
    exact: bool = False
    iterations: Count = ITERATIONS
    max_class_words: Count = 1000

    def fit(self, context: FitContext) -> Self:
        self.embedding_ = context.fitted(self.embedding)
        self.sentences_ = "sentence" in context.training.tasks
        classes = self.embedding_.sentence_classes(context.training)
        counts = self.word_counts(context.training.labelled.corpus, "sentence")
        # How often each class has each word, in the text whose labels the embedding saw.
        self.class_counts_ = np.ascontiguousarray((counts.T @ classes.astype(np.float32)).T)
        return self

    def word_occurrences(self, corpus: Corpus) -> np.ndarray:
        """Each token's row in the embedding, if it is a known word and no stop word."""
        codes = self.embedding_.vocabulary_.transform(corpus)
        return np.where(codes > UNK, codes, ABSENT)

    def word_counts(self, corpus: Corpus, level: Level) -> sparse.csr_array:
        """How often each row has each word."""
        width = len(self.embedding_.vocabulary_)
        return count([self.word_occurrences(corpus)], corpus.bounds(level), width)

    def compute(self, corpus: Corpus) -> Layer:
        sentences, documents = self.embedding_.infer(corpus)
        if self.embedding.levels != "joint":
            return {"sentence": sentences, "document": documents}
        levels: list[Level] = ["document", "sentence"] if self.sentences_ else ["document"]
        texts = sparse.vstack([self.word_counts(corpus, level) for level in levels], "csr")
        texts = sparse.csr_array(texts * discriminating(self.class_counts_))
        texts.eliminate_zeros()
        lists = class_word_lists(self.class_counts_, self.max_class_words)
        vectors = unit_rows(self.embedding_.words_)
        distances = class_distances(texts, vectors, lists, self.exact, self.iterations)
        layer = {"document": np.hstack([documents, distances[: len(corpus)]])}
        if self.sentences_:
            layer["sentence"] = np.hstack([sentences, distances[len(corpus) :]])
        return layer

    def embed(self, corpus: Corpus, level: Level) -> np.ndarray:
        """EMBED: each row's own vector."""
        return self.transform(corpus)[level][:, : self.embedding.dimensions]

    def mean_vectors(self, corpus: Corpus, level: Level) -> np.ndarray:
        """A row's centred unit word vectors, summed with the weights of Arora et al. (2017)."""
        counts, words = self.word_counts(corpus, level), self.embedding_.words_
        counts.data = 1 + np.log(counts.data)
        frequencies = self.embedding_.vocabulary_.counts_
        weights = _COMMON / (_COMMON + frequencies / max(frequencies.sum(), 1))
        return counts @ (unit_rows(words - words.mean(0)) * weights[:, None].astype(np.float32))

    def class_similarity(self, corpus: Corpus, level: Level) -> np.ndarray:
        """CLASS-SIM: how much nearer a row is to each class than to the classes on average."""
        distances = self.transform(corpus)[level][:, self.embedding.dimensions :]
        if distances.shape[1] == 1:
            return -distances
        return distances.mean(1, keepdims=True) - distances

    def word_cosines(self) -> np.ndarray:
        """cos(word, class) for each class and each word of that class's dictionary, else 0."""
        cosines = unit_rows(self.embedding_.classes_) @ unit_rows(self.embedding_.words_).T
        return cosines * (self.class_counts_ > 0)

    def word_distances(self, corpus: Corpus, level: Level) -> list[sparse.csr_array]:
        """WORD-DIST: for each class, a matrix with the cosine of each distinct word of each row."""
        present = binarise(self.word_counts(corpus, level))
        matrices = [sparse.csr_array(present * cosines) for cosines in self.word_cosines()]
        for matrix in matrices:
            matrix.eliminate_zeros()
        return matrices
