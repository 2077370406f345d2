"""Which records are most worth a label: first a cover of the pool, then the uncertain ones.

The constants were chosen on the training rows of the suite's tasks.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fewlabel.models.stack import frozen
from fewlabel.text.features.hashed import HashedTfidf

# The words' share of the kernel once there are vectors, and the ridge penalty.
WORDS, PENALTY = 0.4, 0.5
# The weight of the prototypes' cosines, with their descriptions, beside the ridge's scores.
PROTOTYPES = 1.0
# Records that cover the pool come first: this many, or two for each class, up to the second number.
COVER, MAX_COVER = 10, 60
# A choice is made among this many unread records at most, by a model of the latest labels.
MAX_CANDIDATES, MAX_LABELS = 3000, 1500
# Of the most uncertain records, the most typical are preferred.
SHORTLIST = 5
# With fewer labels that no model chose, a score says too little.
MIN_SCORED = 10


@dataclass
class Fit:
    """Kernel ridge and prototypes on some labelled records."""

    records: np.ndarray
    duals: np.ndarray
    shares: np.ndarray
    prototypes: np.ndarray | None
    # Each labelled record's scores from a fit without it.
    held_out: np.ndarray


class Chooser:
    """Refits on words and frozen vectors, or on words alone."""

    def __init__(self, words: HashedTfidf, vectors: np.ndarray | None) -> None:
        self.words, self.vectors = words, vectors

    def kernel(self, rows: Any, columns: Any) -> np.ndarray:
        """The similarity of some records to others."""
        kernel = (self.words.matrix[rows] @ self.words.matrix[columns].T).toarray()
        if self.vectors is None:
            return kernel
        return WORDS * kernel + (1 - WORDS) * self.vectors[rows] @ self.vectors[columns].T

    def fit(self, records: Sequence[int], gold: np.ndarray, directions: np.ndarray | None) -> Fit:
        """`directions` holds the descriptions' vectors, if they are ready."""
        known, gold = np.array(records[-MAX_LABELS:], np.int64), gold[-MAX_LABELS:]
        shares = ((gold.sum(0) + 0.5) / (len(gold) + 1)).astype(np.float32)
        inverse = np.linalg.inv(self.kernel(known, known) + PENALTY * np.eye(len(known), dtype="f"))
        duals = inverse @ (gold - shares)
        fit = Fit(known, duals, shares, None, gold - duals / inverse.diagonal()[:, None])
        if self.vectors is not None:
            described = (
                np.zeros((len(shares), len(self.vectors.T)), "f")
                if directions is None
                else directions
            )
            solution = frozen.prototypes(
                frozen.Problem(self.vectors[known], gold, described, False)
            )
            fit.prototypes = PROTOTYPES * solution.weights
            fit.held_out += PROTOTYPES * solution.held_out
        return fit

    def scores(self, fit: Fit, records: np.ndarray) -> np.ndarray:
        """A score for each class. With several labels a record, a half is the boundary."""
        scores = fit.shares + self.kernel(records, fit.records) @ fit.duals
        if self.vectors is not None and fit.prototypes is not None:
            scores += self.vectors[records] @ fit.prototypes
        return scores

    def cover(self, candidates: np.ndarray, known: np.ndarray, count: int) -> list[int]:
        """Greedy facility location: each next record is the one that most others are new to."""
        some = candidates[: max(MAX_CANDIDATES // 3, count)]
        similarity = self.kernel(some, some)
        np.fill_diagonal(similarity, 0)
        nearest, chosen = self.kernel(some, known).max(1, initial=0), list[int]()
        for _ in range(min(count, len(some))):
            gains = np.maximum(similarity - nearest, 0).sum(1)
            gains[chosen] = -1
            chosen.append(int(gains.argmax()))
            nearest = np.maximum(nearest, similarity[chosen[-1]])
        return some[chosen].tolist()

    def uncertain(
        self, fit: Fit, candidates: np.ndarray, count: int, multi_label: bool
    ) -> list[int]:
        """Records near a boundary that are like many others there, and unlike each other."""
        candidates = candidates[: max(MAX_CANDIDATES, count)]
        scores = self.scores(fit, candidates)
        if multi_label:
            margins = np.abs(scores - 0.5).min(1)
        else:
            second, best = np.partition(scores, -2, 1)[:, -2:].T
            margins = best - second
        shortlist = candidates[np.argsort(margins, kind="stable")[: SHORTLIST * max(count, 10)]]
        similarity = self.kernel(shortlist, candidates)
        typical = np.sort(similarity, 1)[:, -11:-1].sum(1)
        among, chosen = self.kernel(shortlist, shortlist), list[int]()
        nearest = self.kernel(shortlist, fit.records).max(1, initial=0)
        for _ in range(min(count, len(shortlist))):
            worth = (np.maximum(typical, 0) + 1e-6) * (1.01 - nearest)
            worth[chosen] = -1
            chosen.append(int(worth.argmax()))
            nearest = np.maximum(nearest, among[chosen[-1]])
        return shortlist[chosen].tolist()


def cover_size(classes: int) -> int:
    """How many labels it takes before uncertainty means anything."""
    return min(max(COVER, 2 * classes), MAX_COVER)


def decide(scores: np.ndarray, multi_label: bool) -> np.ndarray:
    """The flags of the predicted classes."""
    return scores > 0.5 if multi_label else scores.argmax(1)[:, None] == np.arange(scores.shape[1])


def estimate(
    chooser: Chooser,
    records: list[int],
    gold: np.ndarray,
    unbiased: np.ndarray,
    directions: np.ndarray | None,
    multi_label: bool,
) -> dict[str, Any] | None:
    """The share of `unbiased` records whose labels a fit without them gets exactly right.

    It comes with its Wilson interval, and with what it has gained since half of the labels.
    """
    from scipy.stats import binomtest

    records, gold, unbiased = records[-MAX_LABELS:], gold[-MAX_LABELS:], unbiased[-MAX_LABELS:]
    if unbiased.sum() < MIN_SCORED:
        return None
    held_out = chooser.fit(records, gold, directions).held_out
    right = (decide(held_out, multi_label) == gold).all(1)[unbiased]
    known, halves = np.array(records), []
    for seed in range(3):
        side, scores = np.random.default_rng(seed).permutation(len(gold)) % 2 == 0, held_out.copy()
        for half in (side, ~side):
            fit = chooser.fit(known[~half].tolist(), gold[~half], directions)
            scores[half] = chooser.scores(fit, known[half])
        halves.append((decide(scores, multi_label) == gold).all(1)[unbiased])
    gains = right - np.mean(halves, 0)
    low, high = binomtest(int(right.sum()), len(right)).proportion_ci(method="wilson")
    margin = 2 * max(gains.std(), 0.1) / len(gains) ** 0.5
    return {
        "accuracy": float(right.mean()),
        "ci_low": float(low),
        "ci_high": float(high),
        "records": len(right),
        "gain_from_doubling": float(gains.mean()),
        # Whether doubling the labels gained over two points, or None if that is not clear.
        "more_labels_pay": None if abs(gains.mean() - 0.02) < margin else bool(gains.mean() > 0.02),
    }
