"""Bootstrap over groups of documents, and the intervals that follow from it.

The draws depend on the seed and the number of groups alone, so that any two models, or variants of
a dataset, are compared in pairs.
"""

from collections.abc import Callable

import numpy as np
from scipy import special

_CHUNK_CELLS = 5_000_000
_TAIL = 0.025
Z = float(special.ndtri(1 - _TAIL))


class Bootstrap:
    """Weightings of the rows. In the first, each counts once. The others are the resamples."""

    def __init__(self, groups: np.ndarray, draws: int, seed: int) -> None:
        distinct, self.group_of = np.unique(groups, return_inverse=True)
        n, random = len(distinct), np.random.default_rng(seed)
        self.counts = np.ones((draws + 1, n), np.uint8)
        for counts in self.counts[1:]:
            counts[:] = np.bincount(random.integers(n, size=n), minlength=n)

    def apply(
        self, measure: Callable[[np.ndarray], dict[str, np.ndarray]]
    ) -> dict[str, np.ndarray]:
        """The scores that `measure` computes, for every weighting."""
        chunks = np.array_split(
            self.counts,
            min(len(self.counts), len(self.counts) * len(self.group_of) // _CHUNK_CELLS + 1),
        )
        parts = [measure(chunk.take(self.group_of, 1).astype(np.float32)) for chunk in chunks]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def groups_with(self, flags: np.ndarray) -> np.ndarray:
        """For each column of flags, how many groups have a flagged row."""
        present = np.zeros((self.counts.shape[1], flags.shape[1]), bool)
        rows, columns = np.nonzero(flags)
        present[self.group_of[rows], columns] = True
        return present.sum(0)

    @property
    def grouped(self) -> bool:
        """Whether any group has several rows."""
        return len(self.group_of) > self.counts.shape[1]


def interval(scores: np.ndarray, groups: float = np.inf) -> dict[str, float]:
    """The 95% percentile interval of scores from `Bootstrap.apply`, widened to hold the first.

    Few `groups` widen it as Student's t does. Resamples without a score are left out.
    """
    value, drawn = np.nan_to_num(scores[0]), scores[1:][~np.isnan(scores[1:])]
    low, high = np.percentile(drawn, [100 * _TAIL, 100 - 100 * _TAIL]) if len(drawn) else (0, 0)
    stretch = t_over_z(groups)
    return {
        "ci_low": float(value + stretch * min(low - value, 0)),
        "ci_high": float(value + stretch * max(high - value, 0)),
    }


def share_interval(scores: np.ndarray, groups: float, grouped: bool) -> dict[str, float]:
    """The 95% interval of a score from 0 to 100 that rests on this many groups.

    It is Clopper and Pearson's, for the number of rows that would give the resamples' variance
    (Korn and Graubard 1998). Percentiles would shrink to a point when every row is right.
    """
    drawn = scores[1:][~np.isnan(scores[1:])] / 100
    if np.isnan(scores[0]) or not groups or not len(drawn):
        return {"ci_low": 0.0, "ci_high": 100.0}
    share = min(max(scores[0] / 100, 0), 1)
    size = effective_size(share, drawn.var(), groups) / (t_over_z(groups) if grouped else 1) ** 2
    hits, misses = share * size, (1 - share) * size
    low = special.betaincinv(hits, misses + 1, _TAIL) if hits else 0
    high = special.betaincinv(hits + 1, misses, 1 - _TAIL) if misses else 1
    return {"ci_low": 100 * float(low), "ci_high": 100 * float(high)}


def wilson(share: float, size: float) -> tuple[float, float]:
    """Wilson's 95% interval of a share."""
    centre = (share * size + Z**2 / 2) / (size + Z**2)
    half = Z * np.sqrt(share * (1 - share) * size + Z**2 / 4) / (size + Z**2)
    return max(centre - half, 0.0), min(centre + half, 1.0)


def effective_size(share: float, variance: float, groups: float) -> float:
    """The number of independent rows whose share has this variance. With none, it is `groups`."""
    return (share * (1 - share) + 1 / groups) / (variance + 1 / groups**2)


def t_over_z(groups: float) -> float:
    """How much wider an interval is for a variance that is estimated from this many groups."""
    return float(special.stdtrit(max(groups - 1, 1), 1 - _TAIL)) / Z if groups < np.inf else 1.0
