"""Linear learners on a frozen encoder's vectors. Each gives honest scores for its training rows.

Their constants were chosen on the suite's training rows: see docs/results/few-labels.md.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fewlabel.models.calibration import sigmoid
from fewlabel.models.class_sizes import class_shares, with_shares
from fewlabel.text.vectors.words import unit_rows

RIDGE_PENALTIES, MIN_RIDGE_ROWS = (0.2, 0.6, 2.0), 12
# How many labelled examples a class's description counts for in its prototype: the first, unless
# the second does better on the labelled rows by this many standard errors.
DESCRIPTION_WEIGHTS, CLEARLY_BETTER = (8.0, 1.0), 1.5
# Spreading: its rounds, its ridge penalty, the inverse temperature of its soft labels, and the
# weight that the scores which it started from keep.
ROUNDS, SPREAD_PENALTY, SHARPNESS, START_WEIGHT = 4, 3.0, 3.0, 0.5
# With several labels a row, a class without examples is taken to be this common.
ASSUMED_SHARE = 0.15


@dataclass
class Problem:
    """Centred vectors of unit length, and labels for the first of them."""

    # The labelled rows, then the unlabelled ones.
    vectors: np.ndarray
    gold: np.ndarray
    # A unit vector for each class, or zeros for one that is not described.
    descriptions: np.ndarray
    multi_label: bool

    @property
    def labelled(self) -> np.ndarray:
        """The vectors of the labelled rows."""
        return self.vectors[: len(self.gold)]


@dataclass
class Solution:
    """Weights, dimensions by classes, and each labelled row's scores from a fit without it."""

    weights: np.ndarray
    held_out: np.ndarray


class RidgeSystem:
    """Ridge regression on fixed rows, for any targets. Leaving a row out costs no refit.

    It fits an intercept, without which centred rows would give each other's targets away. Its
    scores leave the intercept out, since the blend knows better how common each class is.
    """

    def __init__(self, rows: np.ndarray, penalty: float) -> None:
        self.rows, self.penalty = np.pad(rows, ((0, 0), (0, 1)), constant_values=1), penalty

    @cached_property
    def _solver(self) -> np.ndarray:
        """(XᵀX + λI)⁻¹Xᵀ, through the kernel XXᵀ if that is the smaller matrix."""
        from scipy.linalg import inv

        rows, wide = self.rows, len(self.rows) < self.rows.shape[1]
        gram = rows @ rows.T if wide else rows.T @ rows
        gram.flat[:: len(gram) + 1] += self.penalty
        inverse = inv(gram, check_finite=False)
        return rows.T @ inverse if wide else inverse @ rows.T

    @cached_property
    def _leverages(self) -> np.ndarray:
        return np.einsum("ij,ji->i", self.rows, self._solver)[:, None]

    def solve(self, targets: np.ndarray) -> Solution:
        """The weights, and the leave-one-out predictions (ŷ − h·y) / (1 − h)."""
        weights = self._solver @ targets.astype(np.float32)
        leverages = self._leverages
        held_out = (self.rows @ weights - leverages * targets) / (1 - leverages)
        return Solution(weights[:-1], held_out - weights[-1])


def suits_ridge(gold: np.ndarray) -> bool:
    """Whether there are labels enough to choose a penalty by."""
    return len(gold) >= MIN_RIDGE_ROWS and len(np.unique(gold, axis=0)) > 1


def kernel_ridge(problem: Problem) -> Solution:
    """Ridge regression on what the descriptions leave unexplained.

    The descriptions' scores are its prior mean, so they fade as labels come. Their weight and the
    penalty are those with the least leave-one-out error.
    """
    rows, described = problem.labelled, problem.descriptions.T
    targets, prior = problem.gold - problem.gold.mean(0, dtype=np.float32), rows @ described
    if problem.multi_label:  # or a rare class's scores would hardly move
        targets /= np.sqrt(np.maximum(problem.gold.mean(0, dtype=np.float32), 1 / len(rows)))
    solutions = []
    for penalty in RIDGE_PENALTIES:
        system = RidgeSystem(rows, penalty)
        plain, of_prior = system.solve(targets), system.solve(prior)
        errors, unlearned = targets - plain.held_out, prior - of_prior.held_out
        trust = max(float((errors * unlearned).sum() / (np.square(unlearned).sum() + 1e-9)), 0)
        weights = plain.weights + trust * (described - of_prior.weights)
        solutions.append(Solution(weights, plain.held_out + trust * unlearned))
    return min(solutions, key=lambda solution: np.square(targets - solution.held_out).sum())


def prototypes(problem: Problem) -> Solution:
    """The cosine with each class's mean vector, in which its description counts as examples."""
    strong, weak = (weighted_prototypes(problem, weight) for weight in DESCRIPTION_WEIGHTS)
    gains = _true_ranks(weak.held_out, problem.gold) - _true_ranks(strong.held_out, problem.gold)
    clear = len(gains) > 1 and gains.mean() > CLEARLY_BETTER * gains.std() / len(gains) ** 0.5
    return weak if clear else strong


def _true_ranks(scores: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """For each row, the sum of the reciprocal ranks of its classes."""
    return (gold / (1 + (-scores).argsort(1).argsort(1))).sum(1)


def weighted_prototypes(problem: Problem, description_weight: float) -> Solution:
    """Prototypes in which a class's description counts for this many examples."""
    rows, gold = problem.labelled, problem.gold.astype(np.float32)
    sums = gold.T @ rows + description_weight * problem.descriptions
    products, itself = rows @ sums.T, gold * np.square(rows).sum(1, keepdims=True)
    squares = np.square(sums).sum(1) - 2 * gold * products + itself
    return Solution(unit_rows(sums).T, (products - itself) / np.sqrt(np.maximum(squares, 1e-4)))


def spread_labels(problem: Problem, folds: np.ndarray) -> Solution:
    """Self-training: spread soft labels over all rows, each row's from the other rows' alone.

    It starts from the two learners above, and keeps the classes' shares. With no label at all, it
    starts from the descriptions.
    """
    system, n = RidgeSystem(problem.vectors, SPREAD_PENALTY), len(problem.gold)
    held_out = np.zeros(problem.gold.shape, np.float32)
    for fold in np.unique(folds):
        held = np.flatnonzero(folds == fold)
        held_out[held] = _spread(problem, system, np.flatnonzero(folds != fold))[1][held]
    return Solution(_spread(problem, system, np.arange(n))[0], held_out)


def _spread(
    problem: Problem, system: RidgeSystem, known: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The weights, and all rows' scores, from the labels of the `known` rows."""
    vectors, gold = problem.vectors, problem.gold[known]
    seen = replace(problem, vectors=vectors[known], gold=gold)
    learners = [prototypes, kernel_ridge] if suits_ridge(gold) else [prototypes]
    start = np.zeros(problem.descriptions.T.shape, np.float32)
    for learner in learners:
        weights = learner(seen).weights
        start += weights / _deviation(vectors @ weights, problem.multi_label)
    start /= _deviation(vectors @ start, problem.multi_label)
    scores = first = vectors @ start
    for _ in range(ROUNDS):
        soft = _soft_labels(scores - scores.mean(0), gold, problem.multi_label)
        soft[known] = gold
        solution = system.solve(soft - soft.mean(0))
        scale = _deviation(solution.held_out, problem.multi_label)
        scores = START_WEIGHT * first + solution.held_out / scale
        weights = START_WEIGHT * start + solution.weights / scale
        total = _deviation(scores, problem.multi_label)
        scores, weights = scores / total, weights / total
    return weights, scores


def _deviation(scores: np.ndarray, multi_label: bool) -> float:
    """The standard deviation of what tells classes apart."""
    scores = scores - scores.mean(0)
    return max(float((scores if multi_label else scores - scores.mean(1)[:, None]).std()), 1e-6)


def _soft_labels(scores: np.ndarray, gold: np.ndarray, multi_label: bool) -> np.ndarray:
    if not multi_label:
        return with_shares(SHARPNESS * scores, class_shares(gold))
    shares = (gold.sum(0) + 2 * ASSUMED_SHARE) / (len(gold) + 2)
    cuts = [np.quantile(column, 1 - share) for column, share in zip(scores.T, shares, strict=True)]
    return sigmoid(SHARPNESS * (scores - np.array(cuts, np.float32)))
