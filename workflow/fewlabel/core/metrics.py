"""Scores from 0 to 100, each computed for many weightings of the rows at once.

A bootstrap sample is a weighting, so one function serves a score and its interval.
`weights` has a row for each weighting and a column for each scored row.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fewlabel.core.stored import Stored

Metric = Literal[
    "accuracy",
    "micro_precision",
    "micro_recall",
    "micro_f1",
    "macro_f1",
    "average_precision",
    "roc_auc",
]
TARGET_RECALL = 0.95
CALIBRATION_BINS = 10


@dataclass
class Task(Stored, tag="task"):
    """What is to be predicted on one level."""

    classes: list[str]
    multi_label: bool
    # The wanted one of two classes, by its place in `classes`.
    positive: int | None
    # What models are tuned and selected by.
    metric: str


@dataclass
class Prediction:
    """A probability and a decision for each row and class."""

    probabilities: np.ndarray
    labels: np.ndarray


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """`part / whole` in percent, and 0 where `whole` is 0."""
    return 100 * part / np.where(whole > 0, whole, 1)


def precision_recall_f1(
    hits: np.ndarray, predicted: np.ndarray, wanted: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The three scores, from counts."""
    return ratio(hits, predicted), ratio(hits, wanted), ratio(2 * hits, predicted + wanted)


def weighted_scores(
    task: Task, gold: np.ndarray, prediction: Prediction, weights: np.ndarray
) -> dict[str, np.ndarray]:
    """Every metric that suits the task, for each weighting."""
    scores = decision_scores(task, gold, prediction.labels, weights)
    if task.positive is not None:
        scores |= ranking_scores(
            gold[:, task.positive], prediction.probabilities[:, task.positive], weights
        )
    scores["calibration_error"] = calibration_error(task, gold, prediction.probabilities, weights)
    return scores


def score(task: Task, gold: np.ndarray, prediction: Prediction) -> float:
    """The metric that the task is tuned by, with every row counted once."""
    weights = np.ones((1, len(gold)), np.float32)
    if task.positive is not None and task.metric in ("average_precision", "roc_auc"):
        wanted = prediction.probabilities[:, task.positive]
        return float(ranking_scores(gold[:, task.positive], wanted, weights)[task.metric][0])
    return float(decision_scores(task, gold, prediction.labels, weights)[task.metric][0])


def decision_scores(
    task: Task, gold: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> dict[str, np.ndarray]:
    """The metrics that look at the predicted labels."""
    hits, predicted, wanted = _counts(gold, labels, weights)
    precision, recall, f1 = precision_recall_f1(hits.sum(1), predicted.sum(1), wanted.sum(1))
    _, recalls, f1s = precision_recall_f1(hits, predicted, wanted)
    scores = {
        "micro_precision": precision,
        "micro_recall": recall,
        "micro_f1": f1,
        "macro_f1": f1s.sum(1) / np.maximum((predicted + wanted > 0).sum(1), 1),
    }
    if not task.multi_label:
        scores["accuracy"] = ratio(hits.sum(1), weights.sum(1, dtype=float))
    if task.positive is not None:
        scores["sensitivity"] = recalls[:, task.positive]
        scores["specificity"] = recalls[:, 1 - task.positive]
    return scores


def class_scores(
    gold: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> dict[str, np.ndarray]:
    """Precision, recall, F1 and support, with a column for each class."""
    hits, predicted, wanted = _counts(gold, labels, weights)
    precision, recall, f1 = precision_recall_f1(hits, predicted, wanted)
    return {"precision": precision, "recall": recall, "f1": f1, "support": wanted}


def _counts(gold: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> list[np.ndarray]:
    flags = np.hstack([gold & labels, labels, gold]).astype(np.float32)
    return np.hsplit((weights @ flags).astype(float), 3)


def ranking_scores(
    wanted: np.ndarray, scores: np.ndarray, weights: np.ndarray
) -> dict[str, np.ndarray]:
    """Average precision, ROC AUC, and work saved over sampling at 95% recall."""
    order = np.argsort(-scores, kind="stable")
    # Tied rows are read together, so only the ends of ties are cut-offs.
    cuts = np.flatnonzero(np.append(np.diff(scores[order]) != 0, True))
    read = weights[:, order].cumsum(1, dtype=float)[:, cuts]
    found = (weights[:, order] * wanted[order]).cumsum(1, dtype=float)[:, cuts]
    recall = ratio(found, found[:, -1:]) / 100
    fallout = ratio(read - found, (read - found)[:, -1:]) / 100
    gain = np.diff(recall, prepend=0)
    enough = (recall >= TARGET_RECALL - 1e-9).argmax(1)[:, None]
    unread = 100 - ratio(np.take_along_axis(read, enough, 1), read[:, -1:])[:, 0]
    return {
        "average_precision": (gain * ratio(found, read)).sum(1),
        "roc_auc": 100 * (np.diff(fallout, prepend=0) * (recall - gain / 2)).sum(1),
        "work_saved_95": (unread - 100 * (1 - TARGET_RECALL)) * (found[:, -1] > 0),
    }


def calibration_error(
    task: Task, gold: np.ndarray, probabilities: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Expected calibration error: of the top class, or of every class when rows have several."""
    if not task.multi_label:
        top = probabilities.argmax(1)[:, None]
        gold, probabilities = (np.take_along_axis(m, top, 1) for m in (gold, probabilities))
    bins = np.minimum(probabilities * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    gaps = np.zeros((len(gold), CALIBRATION_BINS), np.float32)
    np.add.at(gaps, (np.arange(len(gold))[:, None], bins), probabilities - gold)
    return ratio(np.abs(weights @ gaps).sum(1, dtype=float), weights.sum(1) * gold.shape[1])
