"""How well people agree, by the votes that each gave before they could know another's."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from fewlabel.project.questions import Labels

_DRAWS = 2000


@dataclass(frozen=True)
class Agreement:
    """Of two people, on the records that both decided. Kappa is None if they used one class."""

    labellers: list[str]
    records: int
    agreement: float
    kappa: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None


def kappa(first: np.ndarray, second: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Cohen's kappa for each row of weights on pairs of category numbers. NaN if undefined."""
    shares, categories = weights / weights.sum(1, keepdims=True), np.union1d(first, second)
    ours, theirs = (shares @ (side[:, None] == categories) for side in (first, second))
    chance = (ours * theirs).sum(1)
    return (shares @ (first == second) - chance) / np.where(chance < 1 - 1e-12, 1 - chance, np.nan)


def agreement_of(names: Sequence[str], pairs: Sequence[tuple[Labels, Labels]]) -> Agreement:
    """The share of equal decisions, and kappa with a 95% interval. A set of labels is a category.

    The interval is from a Bayesian bootstrap with half a record added to each cell of the two
    commonest categories, so that a few records in full agreement do not give 1 to 1. It does not
    depend on the order of the pairs.
    """
    categories = sorted({side for pair in pairs for side in pair})
    numbers = {labels: number for number, labels in enumerate(categories)}
    coded = np.array([[numbers[side] for side in pair] for pair in pairs])
    share = float(np.mean(coded[:, 0] == coded[:, 1]))
    cells, counts = np.unique(coded, axis=0, return_counts=True)
    if np.isnan(value := float(kappa(cells[:, 0], cells[:, 1], counts[None])[0])):
        return Agreement(list(names), len(pairs), share)
    common = np.argsort(-np.bincount(coded.ravel(), minlength=2), kind="stable")[:2]
    padded = np.vstack([cells, [[row, column] for row in common for column in common]])
    weights = np.random.default_rng(0).dirichlet([*counts, *[0.5] * 4], _DRAWS)
    low, high = np.nanpercentile(kappa(padded[:, 0], padded[:, 1], weights), [2.5, 97.5])
    interval = min(float(low), value), max(float(high), value)
    return Agreement(list(names), len(pairs), share, value, *interval)


def agreements(votes: Iterable[Mapping[str, Labels]]) -> list[Agreement]:
    """The agreement of each two people who have records in common."""
    pairs: dict[tuple[str, str], list[tuple[Labels, Labels]]] = {}
    for given in votes:
        for first, second in combinations(sorted(given), 2):
            pairs.setdefault((first, second), []).append((given[first], given[second]))
    return [agreement_of(names, both) for names, both in sorted(pairs.items())]


def krippendorff_alpha(votes: Iterable[Mapping[str, Labels]]) -> float | None:
    """Krippendorff's alpha for nominal data, of any number of people. None if it is undefined."""
    totals, disagreeing = Counter[Labels](), 0.0
    for given in votes:
        if (size := len(given)) > 1:
            counts = Counter(given.values())
            totals.update(counts)
            disagreeing += (size**2 - sum(n**2 for n in counts.values())) / (size - 1)
    by_chance = totals.total() ** 2 - sum(n**2 for n in totals.values())
    return 1 - (totals.total() - 1) * disagreeing / by_chance if by_chance else None
