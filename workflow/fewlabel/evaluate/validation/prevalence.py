"""Each class's share of the unlabelled documents, by prediction-powered inference.

The estimate is the mean prediction on the unlabelled documents, corrected by the mean error on
the randomly drawn labelled ones (Angelopoulos et al. 2023), with the predictions weighted by how
much they help (PPI++).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fewlabel.core.corpus import Corpus
from fewlabel.core.metrics import Task
from fewlabel.core.stratify import stratified_folds
from fewlabel.evaluate.bootstrap import effective_size, t_over_z, wilson
from fewlabel.models.calibration import sigmoid, softmax
from fewlabel.models.linear.svm import Mixed, fit_svms, margins
from fewlabel.models.linear.tuned import MARGIN_SLOPE
from fewlabel.models.stack.topics import fit_topics
from fewlabel.text.features.ngrams import word_tfidf
from fewlabel.text.vectors.words import unit_rows

# Fewer random draws than this give no estimate. More unlabelled documents than this are sampled.
MIN_DRAWS, MAX_UNLABELLED = 20, 10_000
_FOLDS = 10
# Larger sets get three folds.
_SMALL_SET = 2000


def label_free_features(text: Corpus, vectors: np.ndarray | None) -> Mixed:
    """Words, topics and perhaps an encoder's vectors, fitted on all documents alike."""
    space = fit_topics(text)
    dense = [0.5 * unit_rows(space.text.matrix(topics, "document")) for topics in space.topics]
    return Mixed(word_tfidf(text), np.hstack(dense if vectors is None else [*dense, 1.5 * vectors]))


def cross_predict(task: Task, matrix: Mixed, gold: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """A rough probability for each row of `matrix`, whose first ones are labelled.

    The correction holds only if labelled and unlabelled documents are predicted alike, which the
    final model does not do: it has trained on the one kind, and may have self-trained on the
    other. Here each document is in one fold, and is predicted by an SVM that saw no label of it.
    """
    # With no regard to labels, or a fold's share of a class would say something of the others'.
    count = _FOLDS if len(gold) < _SMALL_SET else 3
    folds = np.arange(matrix.shape[0]) % count
    folds[: len(gold)] = stratified_folds(np.ones((len(gold), 1), bool), groups, count, 0)
    scores = np.zeros((len(folds), gold.shape[1]))
    for fold in range(count):
        known, own = np.flatnonzero(folds[: len(gold)] != fold), np.flatnonzero(folds == fold)
        planes = fit_svms([matrix[known]], gold[known], task, 0.3, "l2", "balanced")
        scores[own] = MARGIN_SLOPE * margins([matrix[own]], planes.weights, planes.biases)
    return sigmoid(scores) if task.multi_label else softmax(scores)


@dataclass
class Draws:
    """Labelled documents that were drawn at random, for one class."""

    wanted: np.ndarray
    predicted: np.ndarray
    groups: np.ndarray


def estimate(draws: Draws, sample: np.ndarray, unlabelled: int) -> tuple[float, float, float]:
    """The share, from 0 to 1, and its 95% interval.

    `sample` holds the predictions for a random sample of the `unlabelled` documents, or for all.
    """
    n, spread = len(draws.wanted), draws.predicted.var()
    covariance = np.mean((draws.wanted - draws.wanted.mean()) * draws.predicted)
    weight = float(np.clip(covariance / max(spread, 1e-9), 0, 2))
    errors = draws.wanted - weight * draws.predicted
    share = float(np.clip(weight * sample.mean() + errors.mean(), 0, 1))
    _, group_of = np.unique(draws.groups, return_inverse=True)
    sums = np.bincount(group_of, errors - errors.mean())
    # The errors of the unlabelled documents are unknown too, and vary as those of the draws do.
    variance = float(sums @ sums) / (n * max(n - 2, 1)) * (1 + n / unlabelled)
    variance += weight**2 * sample.var() * (1 / len(sample) - 1 / unlabelled)
    size = effective_size(share, variance, len(sums) / (1 + n / unlabelled))
    return share, *wilson(share, size / t_over_z(len(sums)) ** 2)


def after_removal(
    found: Sequence[float], unlabelled: int, removed: np.ndarray
) -> tuple[float, float, float]:
    """Allow for documents that were chosen and labelled once the draws had begun.

    `removed` says which of them have the class. A draw stands for the documents that were left at
    its time, which is somewhere between today's with all of those and today's alone.
    """
    share, low, high = found
    without = (np.array(found) * (unlabelled + len(removed)) - removed.sum()) / unlabelled
    without = np.clip(without, 0, 1)
    return (share + without[0]) / 2, min(low, without[1]), max(high, without[2])
