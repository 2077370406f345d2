"""Which unread records are likeliest to be relevant: an SVM on words and on frozen vectors.

The constants were chosen on the suite's reviews, with other seeds than those of its protocol.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numba
import numpy as np
from scipy import sparse

from fewlabel.text.features.hashed import HashedTfidf

# The kernel's terms beside the words' cosine: the titles' cosine, the vectors', and its square,
# which lets one relevant record vouch for its close neighbours.
TITLES, VECTORS, NEIGHBOURS = 0.1, 0.15, 0.8
# The SVM's C, and how much more the relevant records weigh together than the irrelevant ones.
COST, CLASS_RATIO = 0.3, 50.0
# The kernel is kept for this many decisions and entries at most, which is 600 MB. Past that, the
# oldest decisions on irrelevant records stop training.
MAX_DECISIONS, MAX_ENTRIES = 4000, 150_000_000
_MAX_TITLE = 400
# Until a record has been excluded, this many at random stand in for irrelevant ones.
_STAND_INS = 50


@dataclass
class Ranking:
    """A score for each record, and the weights on words behind it."""

    scores: np.ndarray
    word_weights: np.ndarray


class Screener:
    """Refits in milliseconds, since each decided record's row of the kernel is computed once."""

    def __init__(
        self, words: HashedTfidf, texts: Sequence[str], vectors: np.ndarray | None
    ) -> None:
        self.words, self.vectors = words, vectors
        titles = (
            text.partition("\n\n")[0] if "\n\n" in text[:_MAX_TITLE] else "" for text in texts
        )
        self.titles = words.transform(list(titles))
        self.capacity = min(MAX_DECISIONS, MAX_ENTRIES // len(texts), len(texts))
        self._kernel = np.zeros((self.capacity, len(texts)), np.float32)
        self._slots: dict[int, int] = {}

    def rank(
        self, relevant: Mapping[int, bool], criteria: str, direction: np.ndarray | None, seed: int
    ) -> Ranking | None:
        """From the decisions in their order, and the criteria with their vector.

        The criteria count as one relevant record. With neither, there is no ranking.
        """
        wanted = self.words.transform([criteria])
        if not (any(relevant.values()) or wanted.nnz or (direction is not None and criteria)):
            return None
        if all(relevant.values()):
            drawn = np.random.default_rng(seed).permutation(len(self._kernel.T))[:_STAND_INS]
            relevant = dict.fromkeys(drawn.tolist(), False) | dict(relevant)
        records = self._trained_on(relevant)
        slots, signs = self._rows_for(records), np.where([relevant[r] for r in records], 1.0, -1.0)
        gram, prior = (
            self._kernel[np.ix_(slots, records)],
            np.zeros(len(self._kernel.T), np.float32),
        )
        if criteria.strip():
            prior = self._similarities(
                wanted, wanted, None if direction is None else direction[None]
            )[0]
            gram = np.block([[gram, prior[records, None]], [prior[records], np.float32(1)]])
            signs = np.append(signs, 1.0)
        weights = np.where(
            signs > 0, 1, (signs > 0).sum() / (CLASS_RATIO * max((signs < 0).sum(), 1))
        )
        duals = _solve(gram, signs, COST * weights / weights.mean()).astype(np.float32)
        by_slot = np.zeros(max(self._slots.values()) + 1, np.float32)
        by_slot[slots] = duals[: len(records)]
        of_criteria = duals[len(records) :].sum()
        scores = by_slot @ self._kernel[: len(by_slot)] + of_criteria * prior
        by_word = self.words.matrix[records].T @ duals[: len(records)]
        return Ranking(scores, by_word + of_criteria * wanted.toarray()[0])

    def _trained_on(self, relevant: Mapping[int, bool]) -> list[int]:
        found, rest = ([r for r in relevant if relevant[r] == side] for side in (True, False))
        found = found[-max(self.capacity - len(rest), self.capacity * 2 // 3) :]
        return found + rest[max(len(rest) - self.capacity + len(found), 0) :]

    def _rows_for(self, records: list[int]) -> list[int]:
        """The slots that hold these records' rows of the kernel, computed if they are new."""
        self._slots = {record: self._slots[record] for record in records if record in self._slots}
        free = iter(np.setdiff1d(np.arange(self.capacity), list(self._slots.values())).tolist())
        new = [record for record in records if record not in self._slots]
        for first in range(0, len(new), 16):
            some = new[first : first + 16]
            self._slots |= {record: next(free) for record in some}
            vectors = None if self.vectors is None else self.vectors[some]
            rows = self._similarities(self.words.matrix[some], self.titles[some], vectors)
            self._kernel[[self._slots[record] for record in some]] = rows
        return [self._slots[record] for record in records]

    def _similarities(
        self, words: sparse.csr_array, titles: sparse.csr_array, vectors: np.ndarray | None
    ) -> np.ndarray:
        """The kernel of some texts with all records."""
        kernel = self.words.cosines(words) + TITLES * (self.titles @ titles.T).T.toarray()
        if self.vectors is None or vectors is None:
            return kernel / (1 + TITLES)
        cosines = vectors @ self.vectors.T
        kernel += VECTORS * cosines + NEIGHBOURS * np.square(np.maximum(cosines, 0))
        return kernel / (1 + TITLES + VECTORS + NEIGHBOURS)


@numba.njit(cache=True, fastmath=True, nogil=True)
def _solve(gram: np.ndarray, signs: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """The signed duals of a squared-hinge SVM with a penalised bias, by coordinate descent."""
    duals, margins = np.zeros(len(signs)), np.zeros(len(signs), np.float32)
    for _ in range(100):
        largest = 0.0
        for i in range(len(signs)):
            slack = 0.5 / costs[i]
            gradient = signs[i] * margins[i] - 1 + slack * duals[i]
            change = max(-gradient / (gram[i, i] + 1 + slack), -duals[i])
            duals[i] += change
            largest = max(largest, abs(change) / costs[i])
            step = np.float32(change * signs[i])
            for j in range(len(signs)):
                margins[j] += step * (gram[i, j] + np.float32(1))
        if largest < 0.01:
            break
    return duals * signs
