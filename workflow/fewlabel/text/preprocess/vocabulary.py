"""The words that a model knows, and their numbers."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus, Level
from fewlabel.core.estimator import Count, Estimator
from fewlabel.core.stored import Stored

UNK = 0
DROPPED = -1


class WordIndex(Stored, tag="word-index"):
    """A list of words, with a fast way to find a word's place in it."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words)}

    def place(self, word: str) -> int:
        """The place of one word, or -1."""
        return self._places.get(word, -1)

    def find(self, words: Sequence[str]) -> np.ndarray:
        """The place of each word, or -1."""
        place = self._places.get
        return np.array([place(word, -1) for word in words], np.int32)

    def find_tokens(self, corpus: Corpus) -> np.ndarray:
        """The place of each token's normal form, or -1."""
        return self.find(corpus.words.forms)[corpus.forms]


class Vocabulary(Estimator, tag="vocabulary"):
    """The words that a model knows, commonest first, after UNK."""

    min_count: Count = 1
    drop_stop_words: bool = True

    def fit(self, corpus: Corpus) -> Self:
        """Count the words of `corpus`. Its word table may hold others, which play no part."""
        forms = corpus.words.forms
        counts = np.bincount(corpus.forms, minlength=len(forms))
        if self.drop_stop_words:
            counts[corpus.words.stop] = 0
        common = np.flatnonzero(counts >= self.min_count).tolist()
        order = sorted(common, key=lambda form: (-counts[form], forms[form]))
        self.index_ = WordIndex(["<unk>", *(forms[form] for form in order)])
        self.counts_ = np.concatenate([[0], counts[order]]).astype(np.int64)
        return self

    def __len__(self) -> int:
        return len(self.index_)

    def transform(self, corpus: Corpus) -> np.ndarray:
        """For each token, its word's number, UNK or DROPPED."""
        codes = np.maximum(self.index_.find(corpus.words.forms), UNK)
        if self.drop_stop_words:
            codes[corpus.words.stop] = DROPPED
        return codes[corpus.forms]

    def known(self, corpus: Corpus, level: Level) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of the known words alone, and the bounds of each row among them."""
        codes = self.transform(corpus)
        return codes[codes > UNK], ragged.compress(corpus.bounds(level), codes > UNK)
