"""A bound on the recall reached so far, from a random sample of the unread records."""

from dataclasses import dataclass

import numpy as np


@dataclass
class Audit:
    """A random sample of `sampled` from `pool` unlabelled records, with `hits` positive."""

    pool: int
    found_before: int
    sampled: int
    hits: int


def most_positives(audit: Audit, confidence: float) -> int:
    """The most positives that the audited pool can have held, by the hypergeometric test."""
    from scipy.stats import hypergeom

    possible = np.arange(audit.hits, audit.pool - audit.sampled + audit.hits + 1)
    low, high = 0, len(possible) - 1
    while low < high:
        middle = (low + high + 1) // 2
        chance = hypergeom.cdf(audit.hits, audit.pool, possible[middle], audit.sampled)
        low, high = (middle, high) if chance > 1 - confidence else (low, middle - 1)
    return int(possible[low])


def least_recall(audit: Audit, found: int, confidence: float) -> float:
    """A lower bound, from 0 to 1, on the share of all positives that the `found` ones are."""
    return min(found / max(audit.found_before + most_positives(audit, confidence), 1), 1.0)
