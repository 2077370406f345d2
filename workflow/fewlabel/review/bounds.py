"""Promises that hold with a stated confidence: a threshold, and the recall reached so far."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from fewlabel.ingest.reviewed import Audit


@dataclass
class Threshold:
    """Records that score at least `value` meet the target. None promises nothing."""

    measure: str
    target: float
    confidence: float
    value: float | None
    positives: int
    # No fewer positives than this can carry the promise.
    needed: int


def fewest_positives(target: float, confidence: float) -> int:
    """How many successes in a row show a rate of `target`."""
    return int(np.ceil(np.log(1 - confidence) / np.log(target)))


def for_recall(
    scores: np.ndarray, wanted: np.ndarray, target: float, confidence: float
) -> Threshold:
    """The highest held-out positive's score that is, with confidence, low enough.

    The k-th lowest of n positives misses the target if fewer than k of them fall among the lowest
    `1 - target` of all positives, which is a binomial event (Wilks 1941).
    """
    positives = np.sort(scores[wanted])
    risks = stats.binom.cdf(np.arange(len(positives)), len(positives), 1 - target)
    safe = positives[risks <= 1 - confidence]
    value = float(safe[-1]) if len(safe) else None
    needed = fewest_positives(target, confidence)
    return Threshold("recall", target, confidence, value, len(positives), needed)


def for_precision(
    scores: np.ndarray, wanted: np.ndarray, target: float, confidence: float
) -> Threshold:
    """The lowest score down to which every binomial test shows the precision.

    Going down the ranking and stopping at the first failure needs no correction for the many
    tests. They start where twice the least possible evidence is in, so that one miss is no bar.
    """
    order, needed = np.argsort(-scores, kind="stable"), fewest_positives(target, confidence)
    ranked, hits, read = scores[order], wanted[order].cumsum(), np.arange(1, len(scores) + 1)
    first = max(needed, min(2 * needed, int(wanted.sum()) // 2))
    cuts = np.flatnonzero(np.append(ranked[:-1] > ranked[1:], True) & (read >= first))
    shown = stats.binom.sf(hits[cuts] - 1, read[cuts], target) <= 1 - confidence
    safe = cuts[np.logical_and.accumulate(shown)]
    value = float(ranked[safe[-1]]) if len(safe) else None
    return Threshold("precision", target, confidence, value, int(wanted.sum()), needed)


def most_positives(audit: Audit, confidence: float) -> int:
    """The most positives that the audited pool can have held, by the hypergeometric test."""
    possible = np.arange(audit.hits, audit.pool - audit.sampled + audit.hits + 1)
    low, high = 0, len(possible) - 1
    while low < high:
        middle = (low + high + 1) // 2
        chance = stats.hypergeom.cdf(audit.hits, audit.pool, possible[middle], audit.sampled)
        low, high = (middle, high) if chance > 1 - confidence else (low, middle - 1)
    return int(possible[low])


def least_recall(audit: Audit, found: int, confidence: float) -> float:
    """A lower bound, from 0 to 1, on the share of all positives that the `found` ones are."""
    return min(found / max(audit.found_before + most_positives(audit, confidence), 1), 1.0)
