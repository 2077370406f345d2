"""The two combiners: a linear blend of the members, and a small network for sentences."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel.core.metrics import Task
from fewlabel.core.stored import Stored
from fewlabel.models.class_sizes import imbalance

# Standard deviations of the priors: on a member's weight around its prior share, on the sum of
# the weights, on the weights of other meta-features, on a class's offset, and on the weights of
# context. All constants here were tuned on held-out training rows of the benchmarks' datasets.
_SHARE, _TOTAL, _OTHER, _OFFSET, _CONTEXT = 0.35, 2.0, 0.5, 0.5, 0.3
PRIOR_TOTAL = 2.0
_HIDDEN, _STEPS, _BATCH, _MAX_PAIRS = 24, 1500, 512, 300_000


@dataclass
class MetaFeatures:
    """The inputs of a combiner. Scores are standardised, so that one prior suits them all."""

    # Rows by classes by meta-features. The members' scores come first.
    pairs: np.ndarray
    # Rows by features, for which each class has separate weights.
    context: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "MetaFeatures":
        return MetaFeatures(self.pairs[rows], self.context[rows])


class Blend(Stored, tag="stack/blend"):
    """Logistic regression whose weights on the meta-features are shared by all classes.

    A member's weight is never negative. Its prior mean is its share of a fixed total, so few
    labels give a weighted average, and many give the weights that fit the inner folds.
    """

    def __init__(
        self, shares: np.ndarray, total: float = PRIOR_TOTAL, freedom: np.ndarray | float = 1.0
    ) -> None:
        """`freedom` scales how far each member's weight may depart from its share."""
        self.shares, self._total, self._deviations = shares / shares.sum(), total, _SHARE * freedom

    def fit(self, task: Task, meta: MetaFeatures, gold: np.ndarray) -> Self:
        """Find the maximum a posteriori weights."""
        from scipy.optimize import minimize

        if not task.multi_label:  # a class that training never saw says nothing
            known = np.flatnonzero(gold.any(1))
            meta, gold = meta[known], gold[known]
        (_, classes, width), members = meta.pairs.shape, len(self.shares)
        ends = np.cumsum([width, 1, classes])
        spread = np.concatenate(
            [
                np.full(members, _TOTAL * np.sqrt(members)),
                np.full(width - members, _OTHER),
                [5.0],
                np.full(
                    classes, _OFFSET if task.multi_label else np.sqrt(imbalance(gold)[0]) + 0.1
                ),
                np.full(meta.context.shape[1] * classes, _CONTEXT),
            ]
        )
        prior = np.zeros(len(spread))
        prior[:members] = self._total * self.shares
        flat = meta.pairs.reshape(-1, width)

        def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
            self._set(*np.split(values.astype(np.float32), ends))
            logits = self.logits(meta)
            if task.multi_label:
                normalisers = np.logaddexp(0, logits)
            else:
                top = logits.max(1, keepdims=True)
                normalisers = top + np.log(np.exp(logits - top).sum(1, keepdims=True))
            errors = np.exp(logits - normalisers) - gold
            parts = errors.ravel() @ flat, errors.sum(), errors.sum(0), meta.context.T @ errors
            departure = (values - prior) / spread
            gradient = np.concatenate([np.ravel(part) for part in parts]) + departure / spread
            uneven = (values[:members] - values[:members].sum() * self.shares) / self._deviations
            pull = uneven / self._deviations
            gradient[:members] += pull - pull @ self.shares
            misfit = normalisers.sum(dtype=float) - logits[gold].sum(dtype=float)
            return misfit + (departure @ departure + uneven @ uneven) / 2, gradient

        limits = [(0, None)] * members + [(None, None)] * (len(spread) - members)
        options = {"maxiter": 100, "ftol": 1e-6}
        best = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=limits, options=options)
        self._set(*np.split(best.x.astype(np.float32), ends))
        return self

    def average(self, meta: MetaFeatures) -> Self:
        """Use the prior weights, without fitting."""
        _, classes, width = meta.pairs.shape
        weights = np.pad(self._total * self.shares, (0, width - len(self.shares)))
        context = np.zeros(meta.context.shape[1] * classes)
        self._set(weights, np.zeros(1), np.zeros(classes), context)
        return self

    def _set(
        self, meta: np.ndarray, base: np.ndarray, by_class: np.ndarray, rest: np.ndarray
    ) -> None:
        self.weights_, self.offsets_ = meta, base + by_class
        self.context_ = rest.reshape(len(rest) // len(by_class), len(by_class))

    def logits(self, meta: MetaFeatures) -> np.ndarray:
        """A logit for each row and class."""
        shared = meta.pairs.reshape(-1, len(self.weights_)) @ self.weights_
        return shared.reshape(meta.pairs.shape[:2]) + self.offsets_ + meta.context @ self.context_


class PairNetwork(Stored, tag="stack/network"):
    """One hidden layer over the meta-features of a row and a class, for their interactions."""

    def fit(self, meta: MetaFeatures, gold: np.ndarray, seed: int) -> Self:
        """Train on the pairs of a sample of the rows."""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier

        rows = np.random.default_rng(seed).permutation(len(gold))[: _MAX_PAIRS // gold.shape[1]]
        pairs = meta.pairs[rows]
        self.centre_ = pairs.mean((0, 1))
        self.scale_ = np.maximum(pairs.std((0, 1)), 1e-3)
        classes = np.tile(np.eye(gold.shape[1], dtype=np.float32), (len(rows), 1))
        inputs = np.hstack(
            [((pairs - self.centre_) / self.scale_).reshape(len(classes), -1), classes]
        )
        network = MLPClassifier(
            (_HIDDEN,),
            alpha=0.03,
            batch_size=min(_BATCH, len(inputs)),
            learning_rate_init=0.005,
            max_iter=int(np.clip(_STEPS * _BATCH / len(inputs), 3, 30)),
            random_state=seed,
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early is the point
            network.fit(inputs, gold[rows].ravel())
        self.layers_, self.biases_ = network.coefs_, network.intercepts_
        return self

    def logits(self, meta: MetaFeatures) -> np.ndarray:
        """The log-odds of each row and class."""
        shared, by_class = np.split(self.layers_[0], [len(self.centre_)])
        hidden = ((meta.pairs - self.centre_) / self.scale_) @ shared + by_class + self.biases_[0]
        return np.maximum(hidden, 0) @ self.layers_[1][:, 0] + self.biases_[1]
