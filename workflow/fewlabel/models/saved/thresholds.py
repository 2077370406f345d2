"""Operating points: thresholds that reach a target, from probabilities of rows not trained on."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel.core.metrics import Prediction, Task
from fewlabel.core.stored import Stored


@dataclass
class Threshold(Stored, tag="threshold"):
    """Rows that score at least `value` meet the target. None promises nothing."""

    measure: str
    target: float
    confidence: float
    value: float | None
    positives: int
    # No fewer positives than this can carry the promise.
    needed: int
    # The threshold that met the target on the rows at hand, for when none is promised.
    observed: float | None = None

    @property
    def cut(self) -> float | None:
        """The threshold to use."""
        return self.observed if self.value is None else self.value


@dataclass
class OperatingPoints(Stored, tag="operating-points"):
    """The thresholds of one level."""

    # By label. Of two classes with a positive one, only that has a threshold.
    by_label: dict[str, Threshold]
    # On `sureness`, for the predictions to accept without a check.
    accept: Threshold | None

    def relabel(self, task: Task, prediction: Prediction) -> Prediction:
        """The labels whose probability reaches their threshold. Those without one stay."""
        labels = prediction.labels.copy()
        for column, name in enumerate(task.classes):
            if name in self.by_label and (cut := self.by_label[name].cut) is not None:
                labels[:, column] = prediction.probabilities[:, column] >= cut
        if task.positive is not None:
            labels[:, 1 - task.positive] = ~labels[:, task.positive]
        return Prediction(prediction.probabilities, labels)

    def accepted(self, task: Task, prediction: Prediction) -> np.ndarray:
        """Which predictions need no check by hand."""
        if self.accept is None or self.accept.value is None:
            return np.zeros(len(prediction.labels), bool)
        return sureness(task, prediction) >= self.accept.value


@dataclass
class GroupSizes:
    """How many rows a row's group has, on average: so many count as one independent row.

    That is Kish's design effect for rows that are all alike within a group, and so errs safely.
    """

    overall: float
    by_class: dict[str, float]

    @classmethod
    def of(cls, groups: np.ndarray, gold: np.ndarray, classes: list[str]) -> Self:
        """For these rows, and for those of each class."""

        def size(own: np.ndarray) -> float:
            counts = np.unique(own, return_counts=True)[1]
            return float(counts @ counts / len(own)) if len(own) else 1.0

        return cls(
            size(groups),
            {name: size(groups[own]) for name, own in zip(classes, gold.T, strict=True)},
        )


@dataclass
class Targets:
    """What the thresholds are to reach. A precision takes the place of the recall."""

    recall: float
    precision: float | None
    accuracy: float | None
    confidence: float

    def choose(
        self, task: Task, prediction: Prediction, gold: np.ndarray, sizes: GroupSizes | None = None
    ) -> OperatingPoints:
        """The thresholds that these predictions, of rows that were not trained on, support."""
        by_label = {}
        for column in range(len(task.classes)) if task.positive is None else [task.positive]:
            rows = prediction.probabilities[:, column], gold[:, column]
            size = sizes.by_class[task.classes[column]] if sizes else 1
            by_label[task.classes[column]] = (
                for_recall(*rows, self.recall, self.confidence, size)
                if self.precision is None
                else for_precision(*rows, self.precision, self.confidence, size)
            )
        accept = None
        if self.accuracy is not None:
            right = (prediction.labels == gold).all(1)
            accept = for_precision(
                sureness(task, prediction),
                right,
                self.accuracy,
                self.confidence,
                sizes.overall if sizes else 1,
            )
            accept.measure = "accuracy"
        return OperatingPoints(by_label, accept)


def sureness(task: Task, prediction: Prediction) -> np.ndarray:
    """The probability that all of a row's labels are right."""
    probabilities, labels = prediction.probabilities, prediction.labels
    if task.multi_label:
        return np.where(labels, probabilities, 1 - probabilities).prod(1)
    return (probabilities * labels).sum(1) * (labels.sum(1) == 1)


def fewest_positives(target: float, confidence: float, group_size: float = 1) -> int:
    """How many successes in a row show a rate of `target`."""
    return int(np.ceil(group_size * np.log(1 - confidence) / np.log(target)))


def _at_least(
    hits: np.ndarray, rows: np.ndarray | int, rate: float, group_size: float
) -> np.ndarray:
    """The binomial chance of so many hits or more, where `group_size` rows are one trial."""
    from scipy import special

    return special.betainc(
        np.maximum(hits / group_size, 1e-9), (rows - hits) / group_size + 1, rate
    )


def for_recall(
    scores: np.ndarray, wanted: np.ndarray, target: float, confidence: float, group_size: float = 1
) -> Threshold:
    """The highest held-out positive's score that is, with confidence, low enough.

    The k-th lowest of n positives misses the target if fewer than k of them fall among the lowest
    `1 - target` of all positives, which is a binomial event (Wilks 1941).
    """
    positives = np.sort(scores[wanted])
    risks = _at_least(np.arange(len(positives), 0, -1), len(positives), target, group_size)
    safe = positives[risks <= 1 - confidence]
    value = float(safe[-1]) if len(safe) else None
    needed = fewest_positives(target, confidence, group_size)
    observed = float(positives[0]) if len(positives) else None
    return Threshold("recall", target, confidence, value, len(positives), needed, observed)


def for_precision(
    scores: np.ndarray, wanted: np.ndarray, target: float, confidence: float, group_size: float = 1
) -> Threshold:
    """The lowest score down to which every binomial test shows the precision.

    Going down the ranking and stopping at the first failure needs no correction for the many
    tests. They start where twice the least possible evidence is in, so that one miss is no bar.
    """
    order = np.argsort(-scores, kind="stable")
    needed = fewest_positives(target, confidence, group_size)
    ranked, hits, read = scores[order], wanted[order].cumsum(), np.arange(1, len(scores) + 1)
    first = max(needed, min(2 * needed, int(wanted.sum()) // 2))
    ends = np.diff(ranked, append=-np.inf) < 0
    cuts = np.flatnonzero(ends & (read >= first))
    shown = _at_least(hits[cuts], read[cuts], target, group_size) <= 1 - confidence
    safe = cuts[np.logical_and.accumulate(shown)]
    value = float(ranked[safe[-1]]) if len(safe) else None
    met = ranked[ends & (hits >= target * read)]
    observed = float(met[-1]) if len(met) else None
    return Threshold("precision", target, confidence, value, int(wanted.sum()), needed, observed)
