"""What a model remembers of its training text, to tell when new text is unlike it, or is it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus, Level
from fewlabel.core.stored import Stored
from fewlabel.ingest.duplicates.identity import text_digest
from fewlabel.text.features.occurrences import ABSENT, binarise, count
from fewlabel.text.preprocess.vocabulary import UNK, Vocabulary

# A row is flagged if it has under this part of the share of known words that training rows have.
MIN_KNOWN = 0.25
# A file is unlike the training text if its rows are this many standard deviations less familiar,
# on average, and that is more standard errors than chance would give.
_NOTABLE, _SIGNIFICANT = 1.0, 4.0
# Below this part of the usual share of known words, the warning gives that as its reason.
_FEWER_KNOWN = 0.95


class Familiarity(Stored, tag="familiarity"):
    """A text's familiarity is the mean logarithm of how many training texts have its words."""

    def fit(self, text: Corpus, labelled: Iterable[str]) -> Self:
        """Count the words of `text`, and keep a digest of each labelled text."""
        self.vocabulary_ = Vocabulary().fit(text)
        codes = self.vocabulary_.transform(text)
        words = np.where(codes > UNK, codes, ABSENT)
        present = binarise(count([words], text.bounds("document"), len(self.vocabulary_)))
        self.texts_with_ = np.bincount(present.indices, minlength=present.shape[1]).astype(np.int32)
        # A training text is judged by the others alone, as a new one will be.
        known, scores = self._measure(text, "document", own=1)
        usable = ~np.isnan(scores)
        known, scores = (own[usable] if usable.any() else np.zeros(1) for own in (known, scores))
        self.known_, self.mean_ = float(known.mean()), float(scores.mean())
        self.spread_ = float(scores.std())
        self.digests_ = np.unique(_digests(labelled))
        return self

    def _measure(self, corpus: Corpus, level: Level, own: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Each row's share of known words, and its familiarity. NaN without a word that counts."""
        codes = self.vocabulary_.transform(corpus)
        bounds = ragged.compress(corpus.bounds(level), codes >= UNK)
        others = self.texts_with_[codes[codes >= UNK]] - own
        lengths = np.where(np.diff(bounds), np.diff(bounds), np.nan)
        return (
            ragged.reduce_runs(np.add, (others > 0).astype(float), bounds) / lengths,
            ragged.reduce_runs(np.add, np.log(others + 0.1), bounds) / lengths,
        )

    def unknown(self, corpus: Corpus, level: Level) -> np.ndarray:
        """Which rows consist mostly of words that the training text lacks."""
        return self._measure(corpus, level)[0] <= MIN_KNOWN * self.known_

    def trained_on(self, texts: Iterable[str]) -> np.ndarray:
        """Which texts are among the labelled ones, whatever their case and spacing."""
        return np.isin(_digests(texts), self.digests_)


def _digests(texts: Iterable[str]) -> np.ndarray:
    return np.array([int(text_digest(text), 16) for text in texts], np.uint64)


@dataclass
class Drift:
    """Adds up how familiar a file's documents are, batch by batch."""

    familiarity: Familiarity
    documents: int = 0
    known: float = 0.0
    total: float = 0.0

    def add(self, corpus: Corpus) -> None:
        """Take in a batch."""
        known, scores = self.familiarity._measure(corpus, "document")
        self.documents += int((~np.isnan(scores)).sum())
        self.known, self.total = self.known + np.nansum(known), self.total + np.nansum(scores)

    def notes(self) -> list[str]:
        """A warning if the file as a whole is unlike the training text."""
        usual = self.familiarity
        if not (self.documents and usual.spread_):
            return []
        below = (usual.mean_ - self.total / self.documents) / usual.spread_
        if below < max(_NOTABLE, _SIGNIFICANT / self.documents**0.5):
            return []
        known = self.known / self.documents
        why = (
            f"the model knows {known:.0%} of their words, against {usual.known_:.0%} in texts like "
            "those that it learned from"
            if known < _FEWER_KNOWN * usual.known_
            else "their words were rare there"
        )
        return [
            f"These texts are unlike the training text: {why}. Check the text column. If it is "
            "right, the scores in the model's card may not hold for them."
        ]
