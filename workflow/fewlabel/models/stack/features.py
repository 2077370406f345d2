"""The features of the stack's members: text in, matrix out. No label is involved."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, Literal, Self, TypeVar

import numpy as np
from scipy import sparse

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus, Level
from fewlabel.core.estimator import Count, Estimator
from fewlabel.models.classifier import ConceptCredit, Credit
from fewlabel.text.annotate.concepts import NONE, ConceptSource
from fewlabel.text.encoders.format1 import SentenceEncoder
from fewlabel.text.features.negation import negated
from fewlabel.text.features.ngrams import Ngrams, Tfidf, spread
from fewlabel.text.features.occurrences import ABSENT, KeyIndex, binarise, count, credit, normalise
from fewlabel.text.features.subwords import subword_keys

T = TypeVar("T")

CLOSING_SENTENCES = 2


class FeatureCache:
    """A corpus, with the matrices that have been computed from it.

    The rows of texts that a `parent` has too are taken from the parent's matrices.
    """

    def __init__(self, corpus: Corpus, parent: "FeatureCache | None" = None) -> None:
        self.corpus, self.parent = corpus, parent
        self._computed: dict[Hashable, Any] = {}

    @cached_property
    def negated(self) -> np.ndarray:
        """Which tokens are in the scope of a negation."""
        return negated(self.corpus)

    @cached_property
    def _document_of_text(self) -> dict[str, int]:
        return {text: document for document, text in enumerate(self.corpus.texts)}

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """What `compute` gives, which is called the first time only."""
        if key not in self._computed:
            self._computed[key] = compute()
        computed: T = self._computed[key]
        return computed

    def matrix(self, features: "Features", level: Level) -> Any:
        """The features of each row of the level."""

        def compute() -> Any:
            if self.parent is not None and level == "document":
                rows = [self.parent._document_of_text.get(text) for text in self.corpus.texts]
                if None not in rows:
                    return self.parent.matrix(features, level)[rows]
            return features.transform(self, level)

        return self.once(("matrix", features, level), compute)


class Features(Estimator):
    """A matrix for the rows of a level, whose products with weights can be traced to tokens."""

    def fit(self, cache: FeatureCache, level: Level) -> Self:
        """Learn the columns and their weights."""
        return self

    def transform(self, cache: FeatureCache, level: Level) -> Any:
        """A row for each row of the level. `FeatureCache.matrix` keeps the result."""
        raise NotImplementedError

    def credit(
        self, cache: FeatureCache, level: Level, weights: np.ndarray, wanted: np.ndarray
    ) -> Credit:
        """What each token adds to the scores that `wanted` weighs for its row."""
        raise NotImplementedError


class Bag(Features):
    """Counts of features that are anchored to tokens, at unit length."""

    weighting: Literal["tfidf", "binary"] = "tfidf"
    min_count: Count = 1
    max_columns: Count | None = None

    def token_features(self, cache: FeatureCache) -> list[np.ndarray]:
        """Each token's feature, or ABSENT, in one array for each kind of feature."""
        raise NotImplementedError

    def fit(self, cache: FeatureCache, level: Level) -> Self:
        counts = np.bincount(np.concatenate(self.token_features(cache)) + 1, minlength=1)[1:]
        kept = np.flatnonzero(counts >= self.min_count)
        self.kept_ = np.sort(kept[np.argsort(-counts[kept], kind="stable")[: self.max_columns]])
        self.kept_ = self.kept_.astype(np.int32)
        if self.weighting == "tfidf":
            self.tfidf_ = Tfidf().fit(self._counts(cache, level))
        return self

    def _occurrences(self, cache: FeatureCache) -> list[np.ndarray]:
        # The last entry serves ABSENT, and features beyond the last that was kept.
        columns = np.full(self.kept_.max(initial=-1) + 2, ABSENT, np.int32)
        columns[self.kept_] = np.arange(len(self.kept_))
        return [
            columns[np.minimum(found, len(columns) - 1)] for found in self.token_features(cache)
        ]

    def _counts(self, cache: FeatureCache, level: Level) -> sparse.csr_array:
        return cache.once(
            (self, level),
            lambda: count(self._occurrences(cache), cache.corpus.bounds(level), len(self.kept_)),
        )

    def transform(self, cache: FeatureCache, level: Level) -> sparse.csr_array:
        counts = self._counts(cache, level)
        if self.weighting == "binary":
            return normalise(binarise(counts))
        return self.tfidf_.transform(counts)

    def credit(
        self, cache: FeatureCache, level: Level, weights: np.ndarray, wanted: np.ndarray
    ) -> Credit:
        rows, values = ragged.owners(cache.corpus.bounds(level)), cache.matrix(self, level)
        found = self._occurrences(cache)
        return Credit(spread([credit(columns, rows, values, weights, wanted) for columns in found]))


class Words(Bag, tag="features/words"):
    """The n-grams of a text, or of its opening or its closing."""

    ngrams: Ngrams
    order: Count = 1
    drop_stop_words: bool = False
    # Whether a negated n-gram is a feature of its columns.
    negation: bool = False
    region: Literal["all", "opening", "closing"] = "all"

    def token_features(self, cache: FeatureCache) -> list[np.ndarray]:
        corpus, ngrams = cache.corpus, self.ngrams
        found = cache.once(ngrams, lambda: ngrams.occurrences(corpus, ngrams.order))[: self.order]
        if self.negation:
            shift = cache.negated * np.int32(ngrams.width(self.order))
            found = [np.where(columns == ABSENT, columns, columns + shift) for columns in found]
        if self.drop_stop_words:
            found[0] = np.where(corpus.words.stop[corpus.forms], ABSENT, found[0])
        if self.region != "all":
            places = ragged.positions(corpus.document_bounds)
            left = np.diff(corpus.document_bounds)[corpus.documents_of("sentence")] - places
            inside = places == 0 if self.region == "opening" else left <= CLOSING_SENTENCES
            inside = np.repeat(inside, np.diff(corpus.sentence_bounds))
            found = [np.where(inside, columns, ABSENT) for columns in found]
        return found


class Concepts(Bag, tag="features/concepts"):
    """The concepts of one source, with the negated ones apart."""

    source: ConceptSource

    def token_features(self, cache: FeatureCache) -> list[np.ndarray]:
        corpus = cache.corpus
        concepts = self.source.annotate(corpus).astype(np.int32)
        features = 2 * concepts + cache.negated
        return [np.where((concepts == NONE) | corpus.words.stop[corpus.forms], ABSENT, features)]

    def credit(
        self, cache: FeatureCache, level: Level, weights: np.ndarray, wanted: np.ndarray
    ) -> Credit:
        by_token = super().credit(cache, level, weights, wanted).words
        concepts = ConceptCredit(self.source.names(), self.source.annotate(cache.corpus), by_token)
        return Credit(by_token, [concepts])


class Subwords(Features, tag="features/subwords"):
    """Character n-grams, which tie together inflections and compounds."""

    max_columns: Count | None = None
    # Whether negated words are left out.
    negation: bool = False

    def fit(self, cache: FeatureCache, level: Level) -> Self:
        corpus = cache.corpus
        keys, _ = subword_keys([corpus.words.forms[form] for form in np.unique(corpus.forms)])
        self.index_ = KeyIndex().fit(keys, most=self.max_columns)
        self.tfidf_ = Tfidf().fit(self._counts(cache, level))
        return self

    def _spelling(self, cache: FeatureCache) -> tuple[sparse.csr_array, np.ndarray]:
        """The columns of each distinct word, and each token's word; ABSENT if it is left out."""

        def compute() -> tuple[sparse.csr_array, np.ndarray]:
            words, forms = cache.corpus.words, cache.corpus.forms
            used = (np.bincount(forms, minlength=len(words.forms)) > 0) & ~words.stop
            keys, bounds = subword_keys([words.forms[form] for form in np.flatnonzero(used)])
            places = np.where(used, used.cumsum() - 1, ABSENT)[forms]
            if self.negation:
                places[cache.negated] = ABSENT
            return count([self.index_.transform(keys)], bounds, len(self.index_)), places

        return cache.once(self, compute)

    def _counts(self, cache: FeatureCache, level: Level) -> sparse.csr_array:
        spelling, words = self._spelling(cache)
        bounds = cache.corpus.bounds(level)
        return cache.once(
            (self, level), lambda: count([words], bounds, spelling.shape[0]) @ spelling
        )

    def transform(self, cache: FeatureCache, level: Level) -> sparse.csr_array:
        return self.tfidf_.transform(self._counts(cache, level))

    def credit(
        self, cache: FeatureCache, level: Level, weights: np.ndarray, wanted: np.ndarray
    ) -> Credit:
        (spelling, words), counts = self._spelling(cache), self._counts(cache, level)
        weighted = (1 + np.log(counts.data)) * self.tfidf_.idf_[counts.indices]
        norms = np.sqrt(ragged.reduce_runs(np.add, weighted**2, counts.indptr))
        by_word = spelling @ (weights * self.tfidf_.idf_).T
        found, by_token = np.flatnonzero(words != ABSENT), np.zeros(len(words), np.float32)
        rows = ragged.owners(cache.corpus.bounds(level))[found]
        by_token[found] = (by_word[words[found]] * wanted[rows]).sum(1) / np.maximum(norms[rows], 1)
        return Credit(by_token)


class Topics(Features, tag="features/topics"):
    """Latent semantic analysis (LSA) of a bag of n-grams, learned from unlabelled text too."""

    bag: Bag
    # In the usual range for LSA (Landauer and Dumais 1997).
    dimensions: Count = 200

    def fit(self, cache: FeatureCache, level: Level) -> Self:
        from sklearn.utils.extmath import randomized_svd

        matrix = cache.matrix(self.bag.fit(cache, level), level)
        self.axes_ = np.zeros((matrix.shape[1], 1), np.float32)
        if (size := min(self.dimensions, *matrix.shape)) > 1 and matrix.nnz:
            _, strengths, axes = randomized_svd(
                matrix, size, n_iter=2, power_iteration_normalizer="LU", random_state=0
            )
            # The first axis is what all texts share. The strong ones after it are the least noisy.
            self.axes_ = np.ascontiguousarray(axes[1:].T * np.sqrt(strengths[1:]))
        return self

    def _projected(self, cache: FeatureCache, level: Level) -> tuple[np.ndarray, np.ndarray]:
        vectors = cache.once((self, level), lambda: cache.matrix(self.bag, level) @ self.axes_)
        return vectors, np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)

    def transform(self, cache: FeatureCache, level: Level) -> np.ndarray:
        vectors, norms = self._projected(cache, level)
        return vectors / norms

    def credit(
        self, cache: FeatureCache, level: Level, weights: np.ndarray, wanted: np.ndarray
    ) -> Credit:
        _, norms = self._projected(cache, level)
        return self.bag.credit(cache, level, weights @ self.axes_.T, wanted / norms)


class Encoded(Features, tag="features/encoded"):
    """An encoder's vectors in a model of format 1. They cannot be traced to words."""

    encoder: SentenceEncoder

    def transform(self, cache: FeatureCache, level: Level) -> np.ndarray:
        return self.encoder.transform(cache.corpus)[level]

    def credit(
        self, cache: FeatureCache, level: Level, weights: np.ndarray, wanted: np.ndarray
    ) -> Credit:
        return Credit(np.zeros(len(cache.corpus.tokens), np.float32))
