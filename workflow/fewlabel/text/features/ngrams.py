"""Word n-grams, and their TF-IDF weights."""

from typing import Self

import numpy as np
from scipy import sparse

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus
from fewlabel.core.estimator import Count, Estimator
from fewlabel.core.stored import Stored
from fewlabel.text.features.occurrences import ABSENT, KeyIndex, count, idf, normalise
from fewlabel.text.preprocess.vocabulary import UNK, Vocabulary

MAX_NGRAMS = 1_000_000


class Ngrams(Estimator, tag="ngrams"):
    """Columns for the words, then the pairs, and so on. No n-gram crosses a sentence's end."""

    order: Count = 1
    drop_stop_words: bool = False
    # Longer n-grams that are seen once are dropped: they are most of the columns.
    min_count: Count = 2

    def fit(self, corpus: Corpus) -> Self:
        """Find the n-grams of `corpus`."""
        self.vocabulary_ = Vocabulary(drop_stop_words=self.drop_stop_words).fit(corpus)
        self.longer_: list[KeyIndex] = []
        words = shorter = self._words(corpus)
        for n in range(2, self.order + 1):
            keys = self._extend(corpus, shorter, words, n)
            self.longer_.append(KeyIndex().fit(keys, self.min_count, MAX_NGRAMS))
            shorter = self.longer_[-1].transform(keys) if n < self.order else shorter
        return self

    def width(self, order: int) -> int:
        """The number of columns up to n-grams of this order."""
        return len(self.vocabulary_) + sum(map(len, self.longer_[: order - 1]))

    def occurrences(self, corpus: Corpus, order: int) -> list[np.ndarray]:
        """For each n, the column of the n-gram that starts at each token."""
        words = shorter = self._words(corpus)
        found = [words]
        for n, index in enumerate(self.longer_[: order - 1], 2):
            shorter = index.transform(self._extend(corpus, shorter, words, n))
            found.append(np.where(shorter >= 0, shorter + self.width(n - 1), ABSENT))
        return found

    def _words(self, corpus: Corpus) -> np.ndarray:
        codes = self.vocabulary_.transform(corpus)
        return np.where(codes > UNK, codes, ABSENT)

    def _extend(self, corpus: Corpus, shorter: np.ndarray, words: np.ndarray, n: int) -> np.ndarray:
        """Keys for the n-grams: the (n-1)-gram at a token, and the word that follows it."""
        sentences = ragged.owners(corpus.sentence_bounds)
        head, last = shorter[: 1 - n], words[n - 1 :]
        whole = (head >= 0) & (last >= 0) & (sentences[: 1 - n] == sentences[n - 1 :])
        keys = np.full(len(words), ABSENT, np.int64)
        keys[: len(last)] = np.where(whole, head * np.int64(len(self.vocabulary_)) + last, ABSENT)
        return keys


def spread(credits: list[np.ndarray]) -> np.ndarray:
    """Share the credit of each n-gram, given for n = 1, 2, ..., among its tokens."""
    total = np.zeros_like(credits[0])
    for n, of_order in enumerate(credits, 1):
        for shift in range(min(n, len(of_order))):
            total[shift:] += of_order[: len(of_order) - shift] / n
    return total


class Tfidf(Stored, tag="tfidf"):
    """Logarithmic term frequency times smoothed inverse document frequency, at unit length."""

    def fit(self, counts: sparse.csr_array) -> Self:
        """Count the rows that have each feature."""
        frequency = np.bincount(counts.indices, minlength=counts.shape[1])
        self.idf_ = idf(frequency, counts.shape[0])
        return self

    def transform(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Weigh counts."""
        weighted = (1 + np.log(counts.data)) * self.idf_[counts.indices]
        return normalise(sparse.csr_array((weighted, counts.indices, counts.indptr), counts.shape))


def word_tfidf(corpus: Corpus, drop_stop_words: bool = False) -> sparse.csr_array:
    """The documents' TF-IDF vectors, with the vocabulary and weights of this very corpus."""
    words = Ngrams(drop_stop_words=drop_stop_words).fit(corpus)
    counts = count(words.occurrences(corpus, 1), corpus.bounds("document"), words.width(1))
    return Tfidf().fit(counts).transform(counts)
