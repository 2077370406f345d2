"""The members of a stack: features and labels in, out-of-fold scores out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse

from fewlabel.core.corpus import Level
from fewlabel.core.estimator import Estimator
from fewlabel.core.metrics import Task
from fewlabel.models.class_sizes import class_shares, with_shares
from fewlabel.models.classifier import Credit
from fewlabel.models.linear.svm import Hyperplanes, fit_svms, margins
from fewlabel.models.stack.features import FeatureCache, Features, Topics

# Fits hyperplanes on the given rows.
Solver = Callable[[np.ndarray], Hyperplanes]

# Scores that vary less than this carry no signal, and are not scaled up to unit variance.
MIN_SCALE = 0.02
# The rest were tuned on held-out training rows of the benchmarks' datasets.
RIDGE = 3.0
# What naive Bayes adds to the weighted count of each word.
SMOOTHING = 0.3
# Self-training: its rounds, the inverse temperature of its soft labels, and a real label's weight.
ROUNDS, SHARPNESS, LABEL_WEIGHT = 3, 3.0, 5.0


@dataclass
class MemberData:
    """What a member learns from: the labelled rows of its level, and unlabelled documents."""

    labelled: FeatureCache
    unlabelled: FeatureCache
    gold: np.ndarray
    task: Task
    # The inner fold of each labelled row.
    folds: np.ndarray


class Member(Estimator):
    """Scores the rows of one level. A subclass gives `learn`, `raw_scores` and `credit`."""

    name: str
    level: Level

    def learn(self, data: MemberData) -> np.ndarray:
        """Fit on all rows, and return each row's raw scores from a fit that left the row out."""
        raise NotImplementedError

    def raw_scores(self, cache: FeatureCache) -> np.ndarray:
        """A score for each row and class, on any scale."""
        raise NotImplementedError

    def credit(self, cache: FeatureCache, wanted: np.ndarray) -> Credit:
        """What each token adds to the standardised scores that `wanted` weighs for its row."""
        raise NotImplementedError

    def typical_scores(self, held_out: np.ndarray) -> np.ndarray:
        """Raw scores of rows that were not trained on, by which scores are standardised."""
        return held_out

    def cross_fit(self, data: MemberData) -> np.ndarray:
        """Fit, and return the standardised out-of-fold scores."""
        scores = self.learn(data)
        self.multi_label_, self.centre_, self.scale_ = data.task.multi_label, 0.0, 1.0
        centred = self._standardise(self.typical_scores(scores))
        self.centre_, self.scale_ = float(centred.mean()), max(float(centred.std()), MIN_SCALE)
        return self._standardise(scores)

    def scores(self, cache: FeatureCache) -> np.ndarray:
        """A standardised score for each row and class."""
        return self._standardise(self.raw_scores(cache))

    def _standardise(self, scores: np.ndarray) -> np.ndarray:
        if not self.multi_label_:
            scores = scores - scores.mean(1, keepdims=True)
        return (scores - self.centre_) / self.scale_


class LinearMember(Member):
    """A hyperplane for each class. A subclass gives `solver`."""

    features: Features

    def solver(self, matrix: Any, data: MemberData) -> Solver:
        """What fits this member on some rows of `matrix`."""
        raise NotImplementedError

    def learn(self, data: MemberData) -> np.ndarray:
        matrix = data.labelled.matrix(self.features, self.level)
        solve, scores = self.solver(matrix, data), np.zeros(data.gold.shape, np.float32)
        for fold in np.unique(data.folds):
            planes, held = solve(np.flatnonzero(data.folds != fold)), data.folds == fold
            scores[held] = margins([matrix[held]], planes.weights, planes.biases)
        planes = solve(np.arange(len(scores)))
        self.weights_, self.biases_ = planes.weights, planes.biases
        return scores

    def raw_scores(self, cache: FeatureCache) -> np.ndarray:
        return margins([cache.matrix(self.features, self.level)], self.weights_, self.biases_)

    def credit(self, cache: FeatureCache, wanted: np.ndarray) -> Credit:
        return self.features.credit(cache, self.level, self.weights_, wanted / self.scale_)


def _class_weight(task: Task) -> str:
    return "balanced" if task.multi_label or len(task.classes) == 2 else "none"


class Svm(LinearMember, tag="member/svm"):
    """An SVM for each class."""

    penalty: Literal["l2", "l1"] = "l2"
    c: float = 1.0

    def solver(self, matrix: Any, data: MemberData) -> Solver:
        gold, task = data.gold, data.task
        return lambda rows: fit_svms(
            [matrix[rows]], gold[rows], task, self.c, self.penalty, _class_weight(task)
        )


class BayesSvm(LinearMember, tag="member/bayes-svm"):
    """An SVM on features scaled by their naive Bayes log-count ratios (Wang and Manning 2012)."""

    c: float = 1.0

    def solver(self, matrix: Any, data: MemberData) -> Solver:
        gold, task = data.gold, data.task
        mirrored = len(task.classes) == 2 and not task.multi_label

        def solve(rows: np.ndarray) -> Hyperplanes:
            subset, weights, biases = matrix[rows], [], []
            everywhere = np.bincount(subset.indices, minlength=subset.shape[1])
            for wanted in gold[rows].T[: 1 if mirrored else None]:
                inside = np.bincount(subset[wanted].indices, minlength=subset.shape[1])
                ratios = _log_ratios(inside, everywhere - inside)
                values = subset.data * ratios[subset.indices]
                scaled = sparse.csr_array((values, subset.indices, subset.indptr), subset.shape)
                planes = fit_svms([scaled], wanted[:, None], task, self.c, "l2", "balanced")
                weights.append(planes.weights[0] * ratios)
                biases.append(planes.biases[0])
            if mirrored:
                weights, biases = [weights[0], -weights[0]], [biases[0], -biases[0]]
            return Hyperplanes(np.array(weights), np.array(biases))

        return solve


def _log_ratios(inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """Two pseudo-counts are shared by the sides' sizes, so an unseen feature's ratio is 0."""
    share = (inside.sum() + 1) / (inside.sum() + outside.sum() + 2)
    return np.log((inside / share + 2) / (outside / (1 - share) + 2)).astype(np.float32)


class Ridge(LinearMember, tag="member/ridge"):
    """Least squares on dense features."""

    penalty: float = RIDGE

    def solver(self, matrix: Any, data: MemberData) -> Solver:
        gold, task = data.gold, data.task

        def solve(rows: np.ndarray) -> Hyperplanes:
            planes = _ridge(matrix[rows], gold[rows], self.penalty)
            if task.multi_label:  # or a rare class's scores would hardly move
                shares = np.maximum(gold[rows].mean(0), 1 / len(rows)).astype(np.float32)
                planes.weights /= np.sqrt(shares)[:, None]
                planes.biases /= np.sqrt(shares)
            return planes

        return solve


def _ridge(matrix: np.ndarray, targets: np.ndarray, penalty: float) -> Hyperplanes:
    """The scores are departures from each class's mean, which a small fold cannot tell anyway."""
    from sklearn.linear_model import ridge_regression

    centre, centred = matrix.mean(0), targets - targets.mean(0, dtype=np.float32)
    weights = ridge_regression(matrix - centre, centred, penalty, solver="cholesky")
    weights = weights.reshape(targets.shape[1], -1)
    return Hyperplanes(weights, -weights @ centre)


class Bayes(LinearMember, tag="member/bayes"):
    """Complement naive Bayes (Rennie et al. 2003), which rare classes do not upset."""

    def solver(self, matrix: Any, data: MemberData) -> Solver:
        gold = data.gold

        def solve(rows: np.ndarray) -> Hyperplanes:
            everywhere = matrix[rows].sum(0) + SMOOTHING
            outside = everywhere - (matrix[rows].T @ gold[rows].astype(np.float32)).T
            weights = np.log(everywhere / np.maximum(outside, SMOOTHING / 2))
            # A typical text scores 0 for every class.
            weights -= (weights @ (everywhere / everywhere.sum()))[:, None]
            return Hyperplanes(weights, np.zeros(len(weights), np.float32))

        return solve


def _bayes(counts: np.ndarray) -> Hyperplanes:
    """Each class's distribution, smoothed towards that of all text, relative to the latter."""
    counts = counts.T
    overall = (counts.sum(0) + 1e-6) / (counts.sum() + 1e-6)
    prior = max(counts.sum() / len(counts), 1e-6)
    weights = np.log((counts / overall + prior) / (counts.sum(1, keepdims=True) + prior))
    return Hyperplanes(weights.astype(np.float32), np.zeros(len(weights), np.float32))


class SelfTrained(LinearMember, tag="member/self-trained"):
    """Naive Bayes on unlabelled documents, whose soft labels start from a model on topics.

    The soft labels keep the labelled rows' class shares, whatever those are. Between rounds they
    are smoothed through the topics, so that a text cannot simply confirm its subset label.
    """

    topics: Topics

    def solver(self, matrix: Any, data: MemberData) -> Solver:
        gold, pool_words = data.gold, data.unlabelled.matrix(self.features, self.level)
        topics = data.labelled.matrix(self.topics, self.level)
        pool_topics = data.unlabelled.matrix(self.topics, self.level)

        def standard(matrix: Any, planes: Hyperplanes) -> np.ndarray:
            scores = margins([matrix], planes.weights, planes.biases)
            scores = scores - scores.mean(0)
            scores -= scores.mean(1, keepdims=True)
            return scores / max(scores.std(), 1e-9)

        def solve(rows: np.ndarray) -> Hyperplanes:
            known = matrix[rows].T @ (LABEL_WEIGHT * gold[rows]).astype(np.float32)
            scores = first = standard(pool_topics, _ridge(topics[rows], gold[rows], RIDGE))
            for left in reversed(range(ROUNDS)):
                soft = with_shares(SHARPNESS * scores, class_shares(gold[rows]))
                planes = _bayes(known + pool_words.T @ soft)
                if left:
                    smooth = standard(pool_topics, _ridge(pool_topics, soft, RIDGE))
                    scores = (standard(pool_words, planes) + smooth + first / 2) / 2.3
            return planes

        return solve
