"""What texts state: the stem of each word, and whether it is affirmed, hedged or denied."""

import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus, Level
from fewlabel.core.stored import Stored
from fewlabel.text.features.certainty import AFFIRMED, HEDGED, certainty
from fewlabel.text.features.occurrences import ABSENT, KeyIndex, binarise, count, idf, normalise

_PLURAL = re.compile(r"(?<=\w{3})(?:'s|(?<![siu])s)$")
_ENDING = re.compile(r"(?<=\w{4})(?:e?ment|ing|ie|ied|ed|e|y|(?<=l)ar|sis|tic)$")


def stem(form: str) -> str:
    """A normal form without its English ending, so that "nodule" and "nodular" are the same."""
    return _ENDING.sub("", _PLURAL.sub("", form))


@dataclass
class Statements:
    """Rows of sentences of tokens. A row is a document, or a sentence alone."""

    # For each token, a hash of its stem (ABSENT for punctuation), and its certainty.
    stems: np.ndarray
    certainties: np.ndarray
    # The tokens of each sentence, and the sentences of each row.
    sentence_bounds: np.ndarray
    row_bounds: np.ndarray

    @classmethod
    def of(cls, corpus: Corpus, level: Level = "document") -> "Statements":
        """The statements of a corpus, token for token."""
        hashes = np.full(len(corpus.words.forms), ABSENT, np.int32)
        for form in np.unique(corpus.forms[~corpus.words.punctuation[corpus.forms]]).tolist():
            word = stem(corpus.words.forms[form])
            hashes[form] = zlib.crc32(word.encode("utf-8", "surrogatepass")) >> 1
        rows = corpus.document_bounds if level == "document" else np.arange(corpus.size(level) + 1)
        return cls(hashes[corpus.forms], certainty(corpus), corpus.sentence_bounds, rows)

    @classmethod
    def joined(cls, corpora: Iterable[Corpus]) -> "Statements":
        """The documents of several corpora, of which only one need be in memory at a time."""
        parts = [cls.of(corpus) for corpus in corpora]
        return cls(
            np.concatenate([part.stems for part in parts]),
            np.concatenate([part.certainties for part in parts]),
            ragged.bounds_of(np.concatenate([np.diff(part.sentence_bounds) for part in parts])),
            ragged.bounds_of(np.concatenate([np.diff(part.row_bounds) for part in parts])),
        )

    def __len__(self) -> int:
        return len(self.row_bounds) - 1

    @property
    def bounds(self) -> np.ndarray:
        """The tokens of each row."""
        return self.sentence_bounds[self.row_bounds]

    def stating(
        self, columns: np.ndarray, width: int, least: int, bounds: np.ndarray
    ) -> sparse.csr_array:
        """Ones where a run of tokens has a column with at least this certainty."""
        certain = np.where(self.certainties >= least, columns, ABSENT)
        return binarise(count([certain], bounds, width))


class StatedWords(Stored, tag="stated-words"):
    """A row's stems, weighted by their rarity. A hedged one counts half, and a denied one not."""

    def fit(self, statements: Statements) -> Self:
        """Find the stems that at least two rows state."""
        self.index_ = KeyIndex().fit(statements.stems, min_count=2)
        frequency = np.bincount(self._stated(statements).indices, minlength=len(self.index_))
        self.index_.keys_, frequency = self.index_.keys_[frequency > 1], frequency[frequency > 1]
        self.idf_ = idf(frequency, len(statements))
        return self

    def transform(self, statements: Statements) -> sparse.csr_array:
        """A row of unit length for each row."""
        stated = self._stated(statements)
        stated.data *= self.idf_[stated.indices]
        return normalise(stated)

    def token_columns(self, statements: Statements) -> np.ndarray:
        """Each token's column, or ABSENT if it has none or is denied."""
        stated = np.where(statements.certainties >= HEDGED, statements.stems, ABSENT)
        return self.index_.transform(stated)

    def _stated(self, statements: Statements) -> sparse.csr_array:
        columns, width = self.token_columns(statements), len(self.index_)
        hedged, affirmed = (
            statements.stating(columns, width, least, statements.bounds)
            for least in (HEDGED, AFFIRMED)
        )
        return (hedged + affirmed) * np.float32(0.5)
