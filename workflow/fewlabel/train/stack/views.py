"""Views: the ways in which the members of a stack see a text as a vector."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, Literal, Self, TypeVar

import numpy as np
from scipy import sparse

from fewlabel import ragged
from fewlabel.annotate.concepts import NONE, ConceptSource
from fewlabel.annotate.encoder import SentenceEncoder
from fewlabel.estimator import Count, Estimator
from fewlabel.features.negation import negated
from fewlabel.features.ngrams import Ngrams, Tfidf, spread
from fewlabel.features.occurrences import ABSENT, KeyIndex, binarise, count, credit, normalise
from fewlabel.features.subwords import subword_keys
from fewlabel.preprocess.corpus import Corpus, Level
from fewlabel.train.classifier import ConceptCredit, Credit

T = TypeVar("T")

CLOSING_SENTENCES = 2


class Reading:
    """A corpus, with what more than one view or member computes from it."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._known: dict[Hashable, Any] = {}

    @cached_property
    def negated(self) -> np.ndarray:
        """Which tokens are in the scope of a negation."""
        return negated(self.corpus)

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """What `compute` gives, which is called the first time only."""
        if key not in self._known:
            self._known[key] = compute()
        known: T = self._known[key]
        return known


class View(Estimator):
    """A matrix for the rows of a level, whose products with weights can be traced to tokens."""

    def fit(self, reading: Reading, level: Level) -> Self:
        """Learn the columns and their weights. No label is involved."""
        return self

    def matrix(self, reading: Reading, level: Level) -> Any:
        """A row for each row of the level."""
        raise NotImplementedError

    def credit(
        self, reading: Reading, level: Level, weights: np.ndarray, wanted: np.ndarray
    ) -> Credit:
        """What each token adds to the scores that `wanted` weighs for its row."""
        raise NotImplementedError


class Bag(View):
    """Counts of features that are anchored to tokens, at unit length."""

    weighting: Literal["tfidf", "binary"] = "tfidf"
    min_count: Count = 1
    max_columns: Count | None = None

    def anchored(self, reading: Reading) -> list[np.ndarray]:
        """Each token's feature, or ABSENT, in one array for each kind of feature."""
        raise NotImplementedError

    def fit(self, reading: Reading, level: Level) -> Self:
        counts = np.bincount(np.concatenate(self.anchored(reading)) + 1, minlength=1)[1:]
        kept = np.flatnonzero(counts >= self.min_count)
        self.kept_ = np.sort(kept[np.argsort(-counts[kept], kind="stable")[: self.max_columns]])
        self.kept_ = self.kept_.astype(np.int32)
        if self.weighting == "tfidf":
            self.tfidf_ = Tfidf().fit(self._counts(reading, level))
        return self

    def _occurrences(self, reading: Reading) -> list[np.ndarray]:
        # The last entry serves ABSENT, and features beyond the last that was kept.
        columns = np.full(self.kept_.max(initial=-1) + 2, ABSENT, np.int32)
        columns[self.kept_] = np.arange(len(self.kept_))
        return [columns[np.minimum(found, len(columns) - 1)] for found in self.anchored(reading)]

    def _counts(self, reading: Reading, level: Level) -> sparse.csr_array:
        return reading.once(
            (self, level),
            lambda: count(
                self._occurrences(reading), reading.corpus.bounds(level), len(self.kept_)
            ),
        )

    def matrix(self, reading: Reading, level: Level) -> sparse.csr_array:
        counts = self._counts(reading, level)
        if self.weighting == "binary":
            return normalise(binarise(counts))
        return self.tfidf_.transform(counts)

    def credit(
        self, reading: Reading, level: Level, weights: np.ndarray, wanted: np.ndarray
    ) -> Credit:
        rows, values = ragged.owners(reading.corpus.bounds(level)), self.matrix(reading, level)
        found = self._occurrences(reading)
        return Credit(spread([credit(own, rows, values, weights, wanted) for own in found]))


class Words(Bag):
    """The n-grams of a text, or of its opening or its closing."""

    ngrams: Ngrams
    order: Count = 1
    drop_stop_words: bool = False
    # Whether a negated n-gram is a feature of its own.
    negation: bool = False
    region: Literal["all", "opening", "closing"] = "all"

    def anchored(self, reading: Reading) -> list[np.ndarray]:
        corpus, ngrams = reading.corpus, self.ngrams
        found = reading.once(ngrams, lambda: ngrams.occurrences(corpus, ngrams.order))[: self.order]
        if self.negation:
            shift = reading.negated * np.int32(ngrams.width(self.order))
            found = [np.where(own == ABSENT, own, own + shift) for own in found]
        if self.drop_stop_words:
            found[0] = np.where(corpus.words.stop[corpus.forms], ABSENT, found[0])
        if self.region != "all":
            places = ragged.positions(corpus.document_bounds)
            left = np.diff(corpus.document_bounds)[corpus.documents_of("sentence")] - places
            inside = places == 0 if self.region == "opening" else left <= CLOSING_SENTENCES
            inside = np.repeat(inside, np.diff(corpus.sentence_bounds))
            found = [np.where(inside, own, ABSENT) for own in found]
        return found


class Concepts(Bag):
    """The concepts of one source, with the negated ones apart."""

    source: ConceptSource

    def anchored(self, reading: Reading) -> list[np.ndarray]:
        corpus = reading.corpus
        concepts = self.source.annotate(corpus).astype(np.int32)
        features = 2 * concepts + reading.negated
        return [np.where((concepts == NONE) | corpus.words.stop[corpus.forms], ABSENT, features)]

    def credit(
        self, reading: Reading, level: Level, weights: np.ndarray, wanted: np.ndarray
    ) -> Credit:
        own = super().credit(reading, level, weights, wanted).words
        concepts = ConceptCredit(self.source.names(), self.source.annotate(reading.corpus), own)
        return Credit(own, [concepts])


class Subwords(View):
    """Character n-grams, which tie together inflections and compounds."""

    max_columns: Count | None = None
    # Whether negated words are left out.
    negation: bool = False

    def fit(self, reading: Reading, level: Level) -> Self:
        corpus = reading.corpus
        keys, _ = subword_keys([corpus.words.forms[form] for form in np.unique(corpus.forms)])
        self.index_ = KeyIndex().fit(keys, most=self.max_columns)
        self.tfidf_ = Tfidf().fit(self._counts(reading, level))
        return self

    def _spelling(self, reading: Reading) -> tuple[sparse.csr_array, np.ndarray]:
        """The columns of each distinct word, and each token's word; ABSENT if it is left out."""

        def compute() -> tuple[sparse.csr_array, np.ndarray]:
            words, forms = reading.corpus.words, reading.corpus.forms
            used = (np.bincount(forms, minlength=len(words.forms)) > 0) & ~words.stop
            keys, bounds = subword_keys([words.forms[form] for form in np.flatnonzero(used)])
            places = np.where(used, used.cumsum() - 1, ABSENT)[forms]
            if self.negation:
                places[reading.negated] = ABSENT
            return count([self.index_.transform(keys)], bounds, len(self.index_)), places

        return reading.once(self, compute)

    def _counts(self, reading: Reading, level: Level) -> sparse.csr_array:
        spelling, words = self._spelling(reading)
        bounds = reading.corpus.bounds(level)
        return reading.once(
            (self, level), lambda: count([words], bounds, spelling.shape[0]) @ spelling
        )

    def matrix(self, reading: Reading, level: Level) -> sparse.csr_array:
        return self.tfidf_.transform(self._counts(reading, level))

    def credit(
        self, reading: Reading, level: Level, weights: np.ndarray, wanted: np.ndarray
    ) -> Credit:
        (spelling, words), counts = self._spelling(reading), self._counts(reading, level)
        weighted = (1 + np.log(counts.data)) * self.tfidf_.idf_[counts.indices]
        norms = np.sqrt(ragged.reduce_runs(np.add, weighted**2, counts.indptr))
        by_word = spelling @ (weights * self.tfidf_.idf_).T
        found, own = np.flatnonzero(words != ABSENT), np.zeros(len(words), np.float32)
        rows = ragged.owners(reading.corpus.bounds(level))[found]
        own[found] = (by_word[words[found]] * wanted[rows]).sum(1) / np.maximum(norms[rows], 1)
        return Credit(own)


class Topics(View):
    """Latent semantic analysis of a bag, which is how unlabelled text tells what goes together."""

    bag: Bag
    dimensions: Count = 200

    def fit(self, reading: Reading, level: Level) -> Self:
        from sklearn.utils.extmath import randomized_svd

        matrix = self.bag.fit(reading, level).matrix(reading, level)
        self.axes_ = np.zeros((matrix.shape[1], 1), np.float32)
        if (size := min(self.dimensions, *matrix.shape)) > 1 and matrix.nnz:
            _, strengths, axes = randomized_svd(
                matrix, size, n_iter=2, power_iteration_normalizer="LU", random_state=0
            )
            # The first axis is what all texts share. The strong ones after it are the least noisy.
            self.axes_ = np.ascontiguousarray(axes[1:].T * np.sqrt(strengths[1:]))
        return self

    def _projected(self, reading: Reading, level: Level) -> tuple[np.ndarray, np.ndarray]:
        vectors = reading.once((self, level), lambda: self.bag.matrix(reading, level) @ self.axes_)
        return vectors, np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)

    def matrix(self, reading: Reading, level: Level) -> np.ndarray:
        vectors, norms = self._projected(reading, level)
        return vectors / norms

    def credit(
        self, reading: Reading, level: Level, weights: np.ndarray, wanted: np.ndarray
    ) -> Credit:
        _, norms = self._projected(reading, level)
        return self.bag.credit(reading, level, weights @ self.axes_.T, wanted / norms)


class Encoded(View):
    """A frozen encoder's vectors. They cannot be traced to words."""

    encoder: SentenceEncoder

    def matrix(self, reading: Reading, level: Level) -> np.ndarray:
        return self.encoder.transform(reading.corpus)[level]

    def credit(
        self, reading: Reading, level: Level, weights: np.ndarray, wanted: np.ndarray
    ) -> Credit:
        return Credit(np.zeros(len(reading.corpus.tokens), np.float32))
