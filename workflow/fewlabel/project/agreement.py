"""How well labellers agree."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from fewlabel.project.state import Labels

_DRAWS = 2000


def kappa(first: np.ndarray, second: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Cohen's kappa for each row of weights on pairs of category numbers. NaN if undefined."""
    shares, categories = weights / weights.sum(1, keepdims=True), np.union1d(first, second)
    ours, theirs = (shares @ (side[:, None] == categories) for side in (first, second))
    chance = (ours * theirs).sum(1)
    return (shares @ (first == second) - chance) / np.where(chance < 1 - 1e-12, 1 - chance, np.nan)


def agreement_of(pairs: Sequence[tuple[Labels, Labels]]) -> dict[str, Any]:
    """The share of equal decisions, and kappa with a 95% interval. A set of labels is a category.

    The interval is from a Bayesian bootstrap with half a record added to each cell of the two
    commonest categories, so that a few records in full agreement do not give 1 to 1.
    """
    numbers: dict[Labels, int] = {}
    coded = np.array([[numbers.setdefault(side, len(numbers)) for side in pair] for pair in pairs])
    cells, counts = np.unique(coded, axis=0, return_counts=True)
    common = np.argsort(-np.bincount(coded.ravel(), minlength=2), kind="stable")[:2]
    padded = np.vstack([cells, [[row, column] for row in common for column in common]])
    weights = np.random.default_rng(0).dirichlet([*counts, *[0.5] * 4], _DRAWS)
    low, high = np.nanpercentile(kappa(padded[:, 0], padded[:, 1], weights), [2.5, 97.5])
    value = float(kappa(cells[:, 0], cells[:, 1], counts[None])[0])
    figures = {"kappa": value, "ci_low": min(float(low), value), "ci_high": max(float(high), value)}
    return {"records": len(pairs), "agreement": float(np.mean(coded[:, 0] == coded[:, 1]))} | (
        dict.fromkeys(figures) if np.isnan(value) else figures
    )


def agreements(votes: Iterable[Mapping[str, Labels]]) -> list[dict[str, Any]]:
    """The agreement of each two labellers who have records in common."""
    pairs: dict[tuple[str, str], list[tuple[Labels, Labels]]] = {}
    for given in votes:
        for first, second in combinations(sorted(given), 2):
            pairs.setdefault((first, second), []).append((given[first], given[second]))
    return [
        {"labellers": list(names), **agreement_of(both)} for names, both in sorted(pairs.items())
    ]
