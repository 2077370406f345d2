"""From raw scores to calibrated probabilities and labels."""

from typing import Any, Self

import numpy as np

from fewlabel.core.estimator import Estimator
from fewlabel.core.metrics import Prediction, Task

# Standard deviations of the priors on the shared slope and offset, and on each class's own.
_SLOPE, _OFFSET, _CLASS_SLOPE, _CLASS_OFFSET = 1.0, 2.0, 0.2, 0.7
# With several labels to a row, the log-odds rise ever more slowly with a score. So the slope may
# change, by a factor with this prior on its logarithm, at these quantiles of true labels' scores.
_BEND, _KNOTS = 0.7, (0.15, 0.4, 0.7)
# However little the scores seem to say, they keep their order.
_MIN_SLOPE = 0.05
_MIN_THRESHOLD = 0.1
# With one label a row, the class that wins has the highest probability over its share to this
# power. On the suite's training rows that gains macro-F1 and costs no accuracy. A share counts as
# at least the second number times the mean share.
_RARE_CLASS_POWER, _MIN_SHARE = 0.3, 0.1
# Fewer rows say too little of how a class's probabilities are spread.
_MIN_ROWS_FOR_CUT_OFFS = 30


def sigmoid(logits: np.ndarray) -> np.ndarray:
    """The logistic function, without overflow."""
    return np.exp(-np.logaddexp(0, -logits))


def softmax(logits: np.ndarray) -> np.ndarray:
    """Probabilities that sum to 1 in each row."""
    exponentials = np.exp(logits - logits.max(1, keepdims=True))
    return exponentials / exponentials.sum(1, keepdims=True)


def best_cut(scores: np.ndarray, gold: np.ndarray) -> tuple[float, float]:
    """The best F1, from 0 to 1, that a threshold on `scores` reaches, and that threshold."""
    if not gold.any():
        return 0.0, float(np.finfo(np.float32).max)
    order = np.argsort(-scores, axis=None)
    ranked = scores.ravel()[order]
    f1 = 2 * gold.ravel()[order].cumsum() / (np.arange(1, gold.size + 1) + gold.sum())
    f1[:-1][ranked[:-1] == ranked[1:]] = 0
    best = int(f1.argmax())
    return float(f1[best]), float(ranked[best : best + 2].mean())


class Calibrator(Estimator, tag="calibrator"):
    """Platt scaling in which classes borrow strength from each other, then thresholds.

    It is fitted on scores of rows that the scorer did not train on.
    """

    # The slope expected before any data: 1 for logits, more for an SVM's margins.
    slope: float = 1.0
    # Whether the scores may be off centre, as they are after training with class weights.
    offsets: bool = True

    def fit(self, task: Task, scores: np.ndarray, gold: np.ndarray) -> Self:
        """Calibrate, and set the thresholds that are best if the probabilities are right."""
        self.task_, self.boosts_ = task, np.ones(1)
        self._calibrate(scores.astype(float), gold)
        probabilities = self.probabilities(scores)
        self.thresholds_ = np.full(len(task.classes), 0.5)
        if task.multi_label:
            # Half the attainable F1 maximises F1 (Lipton et al. 2014). A search is less steady.
            self.thresholds_[:] = max(best_cut(probabilities, gold)[0] / 2, _MIN_THRESHOLD)
        elif task.positive is not None and gold.any(0).all():
            # The same argument for the mean of both classes' F1. Balanced classes give a half.
            f1 = [best_cut(probabilities[:, side], gold[:, side])[0] for side in (0, 1)]
            share, wanted, other = gold.mean(0), task.positive, 1 - task.positive
            cut = share[other] * f1[wanted] / 2 + share[wanted] * (1 - f1[other] / 2)
            self.thresholds_[[wanted, other]] = cut, 1 - cut
        return self

    def fit_unlabelled(self, task: Task, logits: np.ndarray) -> Self:
        """Take `logits` as calibrated already, and set cut-offs that give rare classes their due.

        They are those of rows that stand for all text, and need no label. So a class with two
        examples, or none, gets the cut-off that its probabilities call for.
        """
        self.task_, self.knots_, self.bends_ = task, np.empty(0), np.empty(0)
        self.slopes_, self.offsets_, self.boosts_ = np.ones(1), np.zeros(1), np.ones(1)
        probabilities, classes = self.probabilities(logits), len(task.classes)
        self.thresholds_ = np.full(classes, 0.5)
        if task.multi_label and len(logits) >= _MIN_ROWS_FOR_CUT_OFFS:
            hits = np.sort(probabilities, 0)[::-1].cumsum(0)
            expected_f1 = 2 * hits / (np.arange(1, len(hits) + 1)[:, None] + hits[-1])
            self.thresholds_ = np.maximum(expected_f1.max(0) / 2, _MIN_THRESHOLD)
        elif classes > 2 and len(logits) >= _MIN_ROWS_FOR_CUT_OFFS:
            shares = np.maximum(probabilities.mean(0), _MIN_SHARE / classes)
            self.boosts_ = shares**-_RARE_CLASS_POWER
        return self

    def _calibrate(self, scores: np.ndarray, gold: np.ndarray) -> None:
        from scipy.optimize import minimize

        n, multi = scores.shape[1], self.task_.multi_label
        if not multi:  # rows of a class that training never saw say nothing about calibration
            scores, gold = scores[gold.any(1)], gold[gold.any(1)]
        self.knots_ = np.quantile(scores[gold], _KNOTS) if multi and gold.any() else np.empty(0)
        stretches = self._stretches(scores)
        priors: list[Any] = [
            [_SLOPE],
            [_OFFSET * multi],
            np.full(n, _CLASS_SLOPE * multi),
            np.full(n, _CLASS_OFFSET * self.offsets),
            np.full(len(self.knots_), _BEND),
        ]
        spread = np.concatenate(priors)
        ends = np.cumsum([len(prior) for prior in priors[:-1]])

        def unpack(standard: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            slope, offset, class_slopes, class_offsets, bends = np.split(standard * spread, ends)
            slopes = self.slope * (1 + slope) * np.exp(class_slopes)
            return slopes, offset + class_offsets, np.expm1(bends)

        def loss(standard: np.ndarray) -> tuple[float, np.ndarray]:
            slopes, offsets, bends = unpack(standard)
            bent = scores + stretches @ bends
            logits = bent * slopes + offsets
            if multi:
                normalisers = np.logaddexp(0, logits)
            else:
                normalisers = np.logaddexp.reduce(logits, 1, keepdims=True)
            errors = np.exp(logits - normalisers) - gold
            by_slope, by_offset = (errors * bent).sum(0) * slopes, errors.sum(0)
            by_bend = np.tensordot(errors * slopes, stretches) * (1 + bends)
            shared = [by_slope.sum() / (1 + standard[0] * _SLOPE), by_offset.sum()]
            gradient = np.concatenate([shared, by_slope, by_offset, by_bend]) * spread + standard
            return normalisers.sum() - logits[gold].sum() + standard @ standard / 2, gradient

        limits = [((_MIN_SLOPE - 1) / _SLOPE, None), *[(-25, 25)] * (len(spread) - 1)]
        best = minimize(
            loss, np.zeros(len(spread)), jac=True, method="L-BFGS-B", bounds=limits, tol=1e-6
        )
        self.slopes_, self.offsets_, self.bends_ = unpack(best.x)

    def _stretches(self, scores: np.ndarray) -> np.ndarray:
        """How far each score reaches into the stretch after each knot."""
        widths = np.diff(self.knots_, append=np.inf)
        return np.clip(scores[:, :, None] - self.knots_, 0, widths)

    def logits(self, scores: np.ndarray) -> np.ndarray:
        """A calibrated logit for each row and class."""
        return (scores + self._stretches(scores) @ self.bends_) * self.slopes_ + self.offsets_

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """A probability for each row and class."""
        logits = self.logits(scores)
        return sigmoid(logits) if self.task_.multi_label else softmax(logits)

    def predict(self, scores: np.ndarray) -> Prediction:
        """Probabilities, and the labels that follow from them."""
        probabilities = self.probabilities(scores)
        return Prediction(probabilities, self.decide(probabilities))

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        """The flags of the classes that these probabilities predict."""
        margins = probabilities * self.boosts_ - self.thresholds_
        if self.task_.multi_label:
            return margins >= 0
        return margins.argmax(1)[:, None] == np.arange(margins.shape[1])
