"""Members: linear scorers on one view and one level, each with out-of-fold scores."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from scipy import sparse

from fewlabel.estimator import Estimator
from fewlabel.metrics import Task
from fewlabel.preprocess.corpus import Level
from fewlabel.train.classifier import Credit
from fewlabel.train.linear.svm import Hyperplanes, fit_svms, margins
from fewlabel.train.stack.shares import class_shares, with_shares
from fewlabel.train.stack.views import Reading, Topics, View

# Fits hyperplanes on the given rows.
Solver = Callable[[np.ndarray], Hyperplanes]

RIDGE = 3.0
# Scores that vary less than this say nothing, and are not blown up to unit variance.
MIN_SCALE = 0.02
# What naive Bayes adds to the weighted count of each word.
SMOOTHING = 0.3
# Self-training: its rounds, how sharp its soft labels are, and what a real label counts for.
ROUNDS, SHARPNESS, LABEL_WEIGHT = 3, 3.0, 5.0


class Member(Estimator):
    """A subclass gives `solver`."""

    name: str
    level: Level
    view: View

    def solver(self, reading: Reading, pool: Reading, gold: np.ndarray, task: Task) -> Solver:
        """What fits this member on some of the labelled rows."""
        raise NotImplementedError

    def cross_fit(
        self, reading: Reading, pool: Reading, gold: np.ndarray, task: Task, folds: np.ndarray
    ) -> np.ndarray:
        """Fit on all rows, and return each row's scores from a fit that left out its fold."""
        solve = self.solver(reading, pool, gold, task)
        matrix, scores = self.view.matrix(reading, self.level), np.zeros(gold.shape, np.float32)
        for fold in np.unique(folds):
            planes = solve(np.flatnonzero(folds != fold))
            scores[folds == fold] = margins([matrix[folds == fold]], planes.weights, planes.biases)
        planes = solve(np.arange(len(gold)))
        self.weights_, self.biases_ = planes.weights, planes.biases
        self.multi_label_, self.centre_, self.scale_ = task.multi_label, 0.0, 1.0
        centred = self._standardise(scores)
        self.centre_, self.scale_ = float(centred.mean()), max(float(centred.std()), MIN_SCALE)
        return self._standardise(scores)

    def _standardise(self, scores: np.ndarray) -> np.ndarray:
        if not self.multi_label_:
            scores = scores - scores.mean(1, keepdims=True)
        return (scores - self.centre_) / self.scale_

    def scores(self, reading: Reading) -> np.ndarray:
        """A standardised score for each row of the member's level and each class."""
        matrix = self.view.matrix(reading, self.level)
        return self._standardise(margins([matrix], self.weights_, self.biases_))

    def credit(self, reading: Reading, wanted: np.ndarray) -> Credit:
        """What each token adds to the wanted scores of its row."""
        return self.view.credit(reading, self.level, self.weights_, wanted / self.scale_)


def _class_weight(task: Task) -> str:
    return "balanced" if task.multi_label or len(task.classes) == 2 else "none"


class Svm(Member):
    """An SVM for each class."""

    penalty: Literal["l2", "l1"] = "l2"
    c: float = 1.0

    def solver(self, reading: Reading, pool: Reading, gold: np.ndarray, task: Task) -> Solver:
        matrix = self.view.matrix(reading, self.level)
        return lambda rows: fit_svms(
            [matrix[rows]], gold[rows], task, self.c, self.penalty, _class_weight(task)
        )


class BayesSvm(Member):
    """An SVM on features scaled by their naive Bayes log-count ratios (Wang and Manning 2012)."""

    c: float = 1.0

    def solver(self, reading: Reading, pool: Reading, gold: np.ndarray, task: Task) -> Solver:
        matrix = self.view.matrix(reading, self.level)
        mirrored = len(task.classes) == 2 and not task.multi_label

        def solve(rows: np.ndarray) -> Hyperplanes:
            own, weights, biases = matrix[rows], [], []
            everywhere = np.bincount(own.indices, minlength=own.shape[1])
            for wanted in gold[rows].T[: 1 if mirrored else None]:
                inside = np.bincount(own[wanted].indices, minlength=own.shape[1])
                ratios = _log_ratios(inside, everywhere - inside)
                data = own.data * ratios[own.indices]
                scaled = sparse.csr_array((data, own.indices, own.indptr), own.shape)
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


class Ridge(Member):
    """Least squares on a dense view."""

    penalty: float = RIDGE

    def solver(self, reading: Reading, pool: Reading, gold: np.ndarray, task: Task) -> Solver:
        matrix = self.view.matrix(reading, self.level)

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


class Bayes(Member):
    """Complement naive Bayes (Rennie et al. 2003), which rare classes do not upset."""

    def solver(self, reading: Reading, pool: Reading, gold: np.ndarray, task: Task) -> Solver:
        matrix = self.view.matrix(reading, self.level)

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


class SelfTrained(Member):
    """Naive Bayes on unlabelled documents, whose soft labels start from a model on topics.

    The soft labels keep the labelled rows' class shares, whatever those are. Between rounds they
    are smoothed through the topics, so that a text cannot simply confirm its own label.
    """

    topics: Topics

    def solver(self, reading: Reading, pool: Reading, gold: np.ndarray, task: Task) -> Solver:
        words, pool_words = (self.view.matrix(own, self.level) for own in (reading, pool))
        topics, pool_topics = (self.topics.matrix(own, self.level) for own in (reading, pool))

        def standard(matrix: Any, planes: Hyperplanes) -> np.ndarray:
            scores = margins([matrix], planes.weights, planes.biases)
            scores = scores - scores.mean(0)
            scores -= scores.mean(1, keepdims=True)
            return scores / max(scores.std(), 1e-9)

        def solve(rows: np.ndarray) -> Hyperplanes:
            known = words[rows].T @ (LABEL_WEIGHT * gold[rows]).astype(np.float32)
            scores = first = standard(pool_topics, _ridge(topics[rows], gold[rows], RIDGE))
            for left in reversed(range(ROUNDS)):
                soft = with_shares(SHARPNESS * scores, class_shares(gold[rows]))
                planes = _bayes(known + pool_words.T @ soft)
                if left:
                    smooth = standard(pool_topics, _ridge(pool_topics, soft, RIDGE))
                    scores = (standard(pool_words, planes) + smooth + first / 2) / 2.3
            return planes

        return solve
