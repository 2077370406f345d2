"""TF-IDF of words and pairs for a large set of texts, built a chunk at a time."""

import zlib
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus
from fewlabel.core.stored import Stored
from fewlabel.ingest.dataset.documents import Document
from fewlabel.text.features.occurrences import ABSENT, idf, normalise
from fewlabel.text.preprocess.tokens import tokenise

# 100,000 abstracts have about three million distinct pairs.
BUCKETS = 1 << 23
_CHUNK = 2000
_MIX = np.uint64(0x9E3779B97F4A7C15)


def token_buckets(corpus: Corpus) -> list[np.ndarray]:
    """The bucket of the word at each token, and of the pair that starts there."""
    forms = (form.encode("utf-8", "surrogatepass") for form in corpus.words.forms)
    hashes = np.fromiter(map(zlib.crc32, forms), np.uint64)[corpus.forms] * _MIX
    is_word, documents = (
        ~corpus.words.punctuation[corpus.forms],
        ragged.owners(corpus.bounds("document")),
    )
    is_pair = is_word & np.roll(is_word, -1) & (np.diff(documents, append=-1) == 0)
    pairs = ((hashes >> np.uint64(7)) + np.roll(hashes, -1)) * _MIX
    shift = np.uint64(65 - BUCKETS.bit_length())
    return [
        np.where(present, (found >> shift).astype(np.int32), ABSENT)
        for found, present in ((hashes, is_word), (pairs, is_pair))
    ]


def _counts(texts: Sequence[str]) -> sparse.csr_array:
    corpus = tokenise([Document(text, [0]) for text in texts])
    buckets = np.column_stack(token_buckets(corpus))
    present = buckets != ABSENT
    pointers = ragged.bounds_of(present.sum(1))[corpus.bounds("document")].astype(np.int32)
    ones = np.ones(pointers[-1], np.float32)
    counts = sparse.csr_array((ones, buckets[present], pointers), (len(texts), BUCKETS))
    counts.sum_duplicates()
    return counts


class HashedTfidf(Stored, tag="hashed-tfidf"):
    """Columns for the words and pairs of some texts. What only one text has gets no column."""

    def __init__(self, texts: Sequence[str]) -> None:
        chunks = [_counts(texts[first : first + _CHUNK]) for first in range(0, len(texts), _CHUNK)]
        frequency = np.zeros(BUCKETS, np.int32)
        for chunk in chunks:
            np.add.at(frequency, chunk.indices, np.int32(1))
        self.buckets = np.flatnonzero(frequency > 1)
        self.idf = idf(frequency[self.buckets], len(texts))
        self._matrix = sparse.vstack(
            [self._weighted(chunks.pop(0)) for _ in range(len(chunks))], "csr"
        )

    @property
    def matrix(self) -> sparse.csr_array:
        """A row of unit length for each of those texts. It is not saved."""
        return self._matrix

    @cached_property
    def _column_of(self) -> np.ndarray:
        columns = np.full(BUCKETS + 1, ABSENT, np.int32)
        columns[self.buckets] = np.arange(len(self.buckets))
        return columns

    def transform(self, texts: Sequence[str]) -> sparse.csr_array:
        """Rows for further texts."""
        chunks = (texts[first : first + _CHUNK] for first in range(0, len(texts), _CHUNK))
        return sparse.vstack([self._weighted(_counts(chunk)) for chunk in chunks], "csr")

    @cached_property
    def _by_column(self) -> sparse.csr_array:
        return self.matrix.T.tocsr()

    def cosines(self, rows: sparse.csr_array) -> np.ndarray:
        """Each of these rows' cosine with every text, through an inverted index."""
        return (rows @ self._by_column).toarray()

    def token_columns(self, corpus: Corpus) -> list[np.ndarray]:
        """The column of the word at each token, and of the pair that starts there, or ABSENT."""
        return [self._column_of[buckets] for buckets in token_buckets(corpus)]

    def _weighted(self, counts: sparse.csr_array) -> sparse.csr_array:
        columns = self._column_of[counts.indices]
        kept = columns != ABSENT
        values = (1 + np.log(counts.data[kept])) * self.idf[columns[kept]]
        pointers = ragged.compress(counts.indptr, kept).astype(np.int32)
        shape = counts.shape[0], len(self.buckets)
        return normalise(sparse.csr_array((values, columns[kept], pointers), shape))
