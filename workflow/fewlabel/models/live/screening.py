"""Which unread records are likeliest to be relevant: an SVM on words and on frozen vectors.

The constants were chosen on the suite's reviews, with other seeds than those of its protocol.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus, Level
from fewlabel.core.stored import Stored
from fewlabel.models.live.examples import Examples
from fewlabel.text.features.hashed import HashedTfidf
from fewlabel.text.features.ngrams import spread
from fewlabel.text.features.occurrences import credit

# The kernel's terms beside the words' cosine: the titles' cosine, the vectors', and its square,
# which lets one relevant record vouch for its close neighbours.
TITLES, VECTORS, NEIGHBOURS = 0.1, 0.15, 0.8
# The SVM's C, and how much more the relevant records weigh together than the irrelevant ones.
COST, CLASS_RATIO = 0.3, 50.0
# The kernel is kept for this many decisions and entries at most, which is 600 MB. Past that, the
# oldest decisions on irrelevant records stop training.
MAX_DECISIONS, MAX_ENTRIES = 4000, 150_000_000
# Screening encodes this much of a record. All of it takes three times as long, and ranks no better.
SCREENED_CHARACTERS = 480
_MAX_TITLE = 400
# Until a record has been excluded, this many at random stand in for irrelevant ones.
_STAND_INS = 50


@dataclass
class Ranking:
    """A score for each record of the pool, and the SVM behind it."""

    scores: np.ndarray
    # The records that it was trained on, their signed duals, and the criteria's.
    records: list[int]
    duals: np.ndarray
    of_criteria: float


@dataclass
class Ranker(Stored, tag="live/ranker"):
    """A ranking's SVM apart from its pool, for any text."""

    words: HashedTfidf
    word_weights: np.ndarray
    title_weights: np.ndarray
    # The vectors of the records with a dual, and those duals.
    supports: np.ndarray
    duals: np.ndarray

    def scores(self, texts: Sequence[str], vectors: np.ndarray) -> np.ndarray:
        """What the ranking would give these texts. `vectors` has no column without an encoder."""
        scores = self.words.transform(texts) @ self.word_weights
        scores += TITLES * (self.words.transform(_titles(texts)) @ self.title_weights)
        scores += _vector_kernel(vectors @ self.supports.T) @ self.duals
        return scores / _kernel_total(vectors)

    def credit(self, corpus: Corpus, level: Level) -> np.ndarray:
        """What each token adds to its row's score, as a word and in pairs."""
        rows, texts = ragged.owners(corpus.bounds(level)), corpus.row_texts(level)
        matrix, wanted = self.words.transform(texts), np.ones((len(texts), 1), np.float32)
        return spread(
            [
                credit(columns, rows, matrix, self.word_weights[None], wanted)
                for columns in self.words.token_columns(corpus)
            ]
        )


def _titles(texts: Sequence[str]) -> list[str]:
    return [text.partition("\n\n")[0] if "\n\n" in text[:_MAX_TITLE] else "" for text in texts]


def _vector_kernel(cosines: np.ndarray) -> np.ndarray:
    return VECTORS * cosines + NEIGHBOURS * np.square(np.maximum(cosines, 0))


def _kernel_total(vectors: np.ndarray) -> float:
    """What gives a record with a title a similarity of 1 to itself."""
    return 1 + TITLES + (VECTORS + NEIGHBOURS) * bool(vectors.shape[1])


@dataclass
class Criteria:
    """What is wanted, which counts as one relevant record: its text, and its vector or zeros."""

    text: str
    vector: np.ndarray

    @classmethod
    def of(cls, examples: Examples, vectors: np.ndarray) -> "Criteria":
        """The description and keywords of the positive class."""
        positive = examples.positive or ""
        text = examples.classes[positive].strip()
        vector = np.zeros(vectors.shape[1], np.float32)
        if text and examples.directions is not None and len(vector):
            vector = examples.directions[list(examples.classes).index(positive)]
        return cls("; ".join(filter(None, [text, *examples.keywords.get(positive, ())])), vector)


class Screener:
    """Refits in milliseconds, since each decided record's row of the kernel is computed once."""

    def __init__(self, words: HashedTfidf, texts: Sequence[str], vectors: np.ndarray) -> None:
        """`vectors` has no column without an encoder."""
        self.words, self.vectors, self.titles = words, vectors, words.transform(_titles(texts))
        self.capacity = min(MAX_DECISIONS, MAX_ENTRIES // len(texts), len(texts))
        self._kernel = np.zeros((self.capacity, len(texts)), np.float32)
        self._slots: dict[int, int] = {}

    def rank(self, relevant: Mapping[int, bool], criteria: Criteria, seed: int) -> Ranking | None:
        """From the decisions in their order, and the criteria. With neither, there is none."""
        wanted = self.words.transform([criteria.text]) if criteria.text else None
        if wanted is not None and not (wanted.nnz or criteria.vector.any()):
            wanted = None
        if wanted is None and not any(relevant.values()):
            return None
        if all(relevant.values()):
            drawn = np.random.default_rng(seed).permutation(len(self.vectors))[:_STAND_INS]
            relevant = dict.fromkeys(drawn.tolist(), False) | dict(relevant)
        records = self._trained_on(relevant)
        slots, signs = self._rows_for(records), np.where([relevant[r] for r in records], 1.0, -1.0)
        gram, prior = self._kernel[np.ix_(slots, records)], np.zeros(len(self.vectors), np.float32)
        if wanted is not None:
            prior = self._similarities(wanted, wanted, criteria.vector[None])[0]
            gram = np.block([[gram, prior[records, None]], [prior[records], np.float32(1)]])
            signs = np.append(signs, 1.0)
        weights = np.where(
            signs > 0, 1, (signs > 0).sum() / (CLASS_RATIO * max((signs < 0).sum(), 1))
        )
        from fewlabel.models.live.dual_svm import solve

        duals = solve(gram, signs, COST * weights / weights.mean()).astype(np.float32)
        duals, of_criteria = duals[: len(records)], float(duals[len(records) :].sum())
        by_slot = np.zeros(max(slots) + 1, np.float32)
        by_slot[slots] = duals
        scores = by_slot @ self._kernel[: len(by_slot)] + of_criteria * prior
        return Ranking(scores, records, duals, of_criteria)

    def ranker(self, ranking: Ranking | None, criteria: Criteria) -> Ranker:
        """The SVM of a ranking. That of no ranking gives every text a score of 0."""
        ranking = ranking or Ranking(np.empty(0), [], np.empty(0, np.float32), 0.0)
        records, duals = np.array(ranking.records, np.int64), ranking.duals
        wanted = ranking.of_criteria * self.words.transform([criteria.text]).toarray()[0]
        return Ranker(
            self.words,
            self.words.matrix[records].T @ duals + wanted,
            self.titles[records].T @ duals + wanted,
            np.vstack([self.vectors[records[duals != 0]], criteria.vector]),
            np.append(duals[duals != 0], np.float32(ranking.of_criteria)),
        )

    def _trained_on(self, relevant: Mapping[int, bool]) -> list[int]:
        found, rest = ([r for r in relevant if relevant[r] == side] for side in (True, False))
        found = found[-max(self.capacity - len(rest), self.capacity * 2 // 3) :]
        return found + rest[max(len(rest) - self.capacity + len(found), 0) :]

    def _rows_for(self, records: list[int]) -> list[int]:
        """The slots that hold these records' rows of the kernel, computed if they are new."""
        new = [record for record in records if record not in self._slots]
        # Other rows stay while there is room, since the next fold will want them again.
        others = sorted(self._slots.keys() - set(records))
        for record in others[: max(len(self._slots) + len(new) - self.capacity, 0)]:
            del self._slots[record]
        free = iter(np.setdiff1d(np.arange(self.capacity), list(self._slots.values())).tolist())
        for first in range(0, len(new), 16):
            some = new[first : first + 16]
            self._slots |= {record: next(free) for record in some}
            words, titles = self.words.matrix[some], self.titles[some]
            rows = self._similarities(words, titles, self.vectors[some])
            self._kernel[[self._slots[record] for record in some]] = rows
        return [self._slots[record] for record in records]

    def _similarities(
        self, words: sparse.csr_array, titles: sparse.csr_array, vectors: np.ndarray
    ) -> np.ndarray:
        """The kernel of some texts with all records."""
        kernel = self.words.cosines(words) + TITLES * (self.titles @ titles.T).T.toarray()
        return (kernel + _vector_kernel(vectors @ self.vectors.T)) / _kernel_total(vectors)
