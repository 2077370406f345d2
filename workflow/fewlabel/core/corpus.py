"""Tokenised documents, held in flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from fewlabel.core import ragged
from fewlabel.core.words import WordTable

Level = Literal["document", "sentence"]
# Arrays with a row for each token, sentence or document, by that unit's name.
Layer = dict[str, np.ndarray]


@dataclass
class Corpus:
    """Documents made of sentences made of tokens. Every document has at least one sentence."""

    texts: list[str]
    keywords: list[list[str]]
    words: WordTable
    # For each token, its index in `words`, and its start and end in its document's text.
    tokens: np.ndarray
    spans: np.ndarray
    # The tokens of each sentence, and the sentences of each document.
    sentence_bounds: np.ndarray
    document_bounds: np.ndarray
    # What fitted stages computed for these documents, by stage. Subsets inherit their rows.
    layers: dict[str, Layer] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.texts)

    def bounds(self, level: Level) -> np.ndarray:
        """The tokens of each row, where a row is a sentence or a document."""
        if level == "sentence":
            return self.sentence_bounds
        return self.sentence_bounds[self.document_bounds]

    def size(self, level: Level) -> int:
        """The number of rows."""
        return len(self) if level == "document" else len(self.sentence_bounds) - 1

    def documents_of(self, level: Level) -> np.ndarray:
        """For each row, its document."""
        return np.arange(len(self)) if level == "document" else ragged.owners(self.document_bounds)

    def rows_of(self, documents: np.ndarray, level: Level) -> np.ndarray:
        """The rows of the given documents."""
        if level == "document":
            return documents
        return ragged.gather(self.document_bounds, documents)[0]

    @cached_property
    def forms(self) -> np.ndarray:
        """For each token, the index of its normal form in `words.forms`."""
        return self.words.form_of[self.tokens]

    def has_words(self, level: Level) -> np.ndarray:
        """Which rows hold more than punctuation."""
        words = ~self.words.punctuation[self.forms]
        return np.diff(ragged.compress(self.bounds(level), words)) > 0

    def quote(self, document: int, first: int, end: int) -> str:
        """The text of the tokens `first:end`, as it was written."""
        if first == end:
            return ""
        return self.texts[document][self.spans[first, 0] : self.spans[end - 1, 1]]

    def row_texts(self, level: Level) -> list[str]:
        """The text of each row."""
        if level == "document":
            return self.texts
        bounds = self.sentence_bounds
        return list(map(self.quote, self.documents_of(level), bounds[:-1], bounds[1:]))

    def sample(self, most: int, seed: int) -> "Corpus":
        """At most this many documents, drawn at random and kept in order."""
        if len(self) <= most:
            return self
        return self.take(np.sort(np.random.default_rng(seed).choice(len(self), most, False)))

    def take(self, documents: np.ndarray) -> "Corpus":
        """The corpus of the given documents."""
        sentences, document_bounds = ragged.gather(self.document_bounds, documents)
        tokens, sentence_bounds = ragged.gather(self.sentence_bounds, sentences)
        rows = {"token": tokens, "sentence": sentences, "document": documents}
        return Corpus(
            [self.texts[index] for index in documents],
            [self.keywords[index] for index in documents],
            self.words,
            self.tokens[tokens],
            self.spans[tokens],
            sentence_bounds,
            document_bounds,
            {
                name: {unit: values[rows[unit]] for unit, values in layer.items()}
                for name, layer in self.layers.items()
            },
        )


def concatenate(corpora: Sequence[Corpus]) -> Corpus:
    """The documents of several corpora, in order."""
    corpora = [corpus for corpus in corpora if len(corpus)] or corpora[:1]
    if len(corpora) == 1:
        return corpora[0]
    shifts = ragged.bounds_of([len(corpus.words.spellings) for corpus in corpora]).tolist()
    return Corpus(
        [text for corpus in corpora for text in corpus.texts],
        [keywords for corpus in corpora for keywords in corpus.keywords],
        WordTable(
            [spelling for corpus in corpora for spelling in corpus.words.spellings],
            corpora[0].words.english,
        ),
        np.concatenate([corpus.tokens + shifts[index] for index, corpus in enumerate(corpora)]),
        np.concatenate([corpus.spans for corpus in corpora]),
        ragged.bounds_of(np.concatenate([np.diff(corpus.sentence_bounds) for corpus in corpora])),
        ragged.bounds_of(np.concatenate([np.diff(corpus.document_bounds) for corpus in corpora])),
    )
