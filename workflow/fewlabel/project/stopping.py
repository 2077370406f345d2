"""When screening can stop: the hypergeometric test of Callaghan and Müller-Hansen (2020)."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

SIGNIFICANCE = 0.05
ASSUMPTION = (
    "The test assumes that the records offered were at least as often relevant as those left, and "
    "that your decisions are right. It is not corrected for being looked at repeatedly."
)


def p_value(draws: Sequence[bool], found: int, unread: int, target: float) -> float:
    """The chance of so few finds among the last draws, if recall were still below the target.

    `draws` says which records were relevant, of those that were offered by rank or at random, in
    order. `found` counts all relevant records, however they were found.
    """
    from scipy.stats import hypergeom

    if not unread:
        return 0.0
    # With k finds among them, more draws give a smaller p, so only the longest such run counts.
    backwards = np.asarray(draws, bool)[::-1]
    lengths = np.append(np.flatnonzero(backwards), len(backwards))
    finds = np.arange(len(lengths))[lengths > 0]
    lengths = lengths[lengths > 0]
    relevant = int(found / Fraction(str(target))) + 1 - (found - finds)
    chances = hypergeom.cdf(finds, unread + lengths, relevant, lengths)
    return float(np.where(relevant > unread + lengths, 0, chances).min(initial=1))
