"""Find words and phrases in texts, and say whether each text affirms, hedges or denies them."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from fewlabel.core import ragged
from fewlabel.core.stored import Stored
from fewlabel.ingest.dataset.documents import Document
from fewlabel.text.features.certainty import AFFIRMED, DENIED, HEDGED, denials
from fewlabel.text.features.occurrences import ABSENT, KeyIndex, binarise, count
from fewlabel.text.features.statements import Statements
from fewlabel.text.preprocess.tokens import tokenise

_LEVELS = (DENIED, HEDGED, AFFIRMED)


class Terms(Stored, tag="terms"):
    """Phrases to look for. A sentence has one if it has all of its stems, in any order.

    So "enlarged heart" is found in "The heart is not enlarged", and is as certain there as the
    least certain of its words. A phrase that is itself a denial, such as "no effusion", is
    affirmed where its words are denied, and denied where they are affirmed.
    """

    def __init__(self, phrases: Sequence[str], english: bool) -> None:
        corpus = tokenise([Document(phrase, [0]) for phrase in phrases], english)
        statements, bounds = Statements.of(corpus), corpus.bounds("document")
        self.reversed = ragged.reduce_runs(np.logical_or, statements.certainties == DENIED, bounds)
        owners = ragged.owners(bounds)
        ignored = corpus.words.stop[corpus.forms] | (denials(corpus) & self.reversed[owners])
        # A phrase of stop words alone, such as "IT", keeps them.
        ignored &= ragged.reduce_runs(np.logical_or, ~ignored, bounds)[owners]
        stems = np.where(ignored, ABSENT, statements.stems)
        self.index = KeyIndex().fit(stems)
        # The columns of each phrase's stems.
        matrix = count([self.index.transform(stems)], bounds, len(self.index))
        self.columns, self.bounds = matrix.indices, matrix.indptr

    def __len__(self) -> int:
        return len(self.reversed)

    @property
    def sizes(self) -> np.ndarray:
        """The number of stems in each phrase. One with none counts 1, and is never found."""
        return np.maximum(np.diff(self.bounds), 1)

    @property
    def stems(self) -> sparse.csr_array:
        """Phrases by the columns of `index`: ones for a phrase's stems."""
        ones = np.ones(len(self.columns), np.float32)
        return sparse.csr_array((ones, self.columns, self.bounds), (len(self), len(self.index)))

    def find(self, statements: Statements) -> sparse.csr_array:
        """Rows by phrases: the highest certainty among a row's sentences that have the phrase."""
        columns, sizes = self.index.transform(statements.stems), self.sizes
        sentences = len(statements.sentence_bounds) - 1
        found = sparse.csr_array((sentences, len(self)), dtype=np.float32)
        # A certainty is the number of levels that it reaches.
        for level in _LEVELS:
            stated = statements.stating(columns, len(self.index), level, statements.sentence_bounds)
            whole = stated @ self.stems.T
            whole.data = (whole.data == sizes[whole.indices]).astype(np.float32)
            found = found + whole
        flipped = self.reversed[found.indices]
        found.data[flipped] = AFFIRMED + DENIED - found.data[flipped]
        members = count([np.arange(sentences)], statements.row_bounds, sentences)
        first, second, third = (binarise(members @ (found >= level)) for level in _LEVELS)
        return (first + second + third).astype(np.int8)
