"""Bootstrap over documents. The draws depend on the seed and the number of documents alone, so
that any two models, or variants of a dataset, are compared in pairs."""

from collections.abc import Callable

import numpy as np

_CHUNK_CELLS = 5_000_000


class Bootstrap:
    """Weightings of rows: first that in which all count once, then one for each resample."""

    def __init__(self, documents: np.ndarray, draws: int, seed: int) -> None:
        distinct, self.document_of = np.unique(documents, return_inverse=True)
        n, random = len(distinct), np.random.default_rng(seed)
        self.counts = np.ones((draws + 1, n), np.uint8)
        for counts in self.counts[1:]:
            counts[:] = np.bincount(random.integers(n, size=n), minlength=n)

    def apply(
        self, measure: Callable[[np.ndarray], dict[str, np.ndarray]]
    ) -> dict[str, np.ndarray]:
        """What `measure` gives for every weighting."""
        chunks = np.array_split(
            self.counts,
            min(len(self.counts), len(self.counts) * len(self.document_of) // _CHUNK_CELLS + 1),
        )
        found = [measure(chunk.take(self.document_of, 1).astype(np.float32)) for chunk in chunks]
        return {name: np.concatenate([part[name] for part in found]) for name in found[0]}


def interval(scores: np.ndarray) -> dict[str, float]:
    """The 95% percentile interval of what `Bootstrap.apply` gave, widened to hold the score."""
    low, high = np.percentile(scores[1:], [2.5, 97.5])
    return {"ci_low": float(min(low, scores[0])), "ci_high": float(max(high, scores[0]))}
