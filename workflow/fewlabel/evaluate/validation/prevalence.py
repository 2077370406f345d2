"""Each class's share of a run's unlabelled documents, and the predictions that it rests on."""

from dataclasses import dataclass

import numpy as np

from fewlabel.core.corpus import Corpus
from fewlabel.core.metrics import Task
from fewlabel.core.stratify import stratified_folds
from fewlabel.evaluate.shares.design import Design
from fewlabel.evaluate.shares.estimate import Population, estimate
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
class Labelled:
    """A run's labelled documents, with a row for each."""

    gold: np.ndarray
    predicted: np.ndarray
    groups: np.ndarray
    # Those that were drawn at random, and those that were chosen once the draws had begun.
    drawn: np.ndarray
    later: np.ndarray


def unlabelled_shares(
    labelled: Labelled, sample: np.ndarray, unlabelled: int, one_label: bool
) -> np.ndarray:
    """Each class's share, from 0 to 1, and the two ends of its 95% interval, in three rows.

    `sample` holds the predictions for a random sample of the `unlabelled` documents, or for all.
    A run does not know whether a document was chosen early or late during the draws, so the
    interval allows for both.
    """
    size, thinning = len(labelled.gold) + len(sample), unlabelled / len(sample)
    known = np.arange(size) < len(labelled.gold)
    drawn, later = (np.pad(flags, (0, len(sample))) for flags in (labelled.drawn, labelled.later))
    values, predicted = (
        np.c_[np.vstack([own, sample]), np.ones(size)]
        for own in (labelled.gold, labelled.predicted)
    )
    clusters, found = np.pad(labelled.groups, (0, len(sample))), []
    for design in (Design.simple(drawn, ~known), Design.simple(drawn, ~known, later)):
        population = Population(
            values, known, predicted, design, one_label, clusters=clusters, thinning=thinning
        )
        shares = estimate(population, np.arange(size), np.where(known, 1, thinning))
        found.append(shares.of_unknown())
    early, late = found
    return np.array(
        [(early[0] + late[0]) / 2, np.minimum(early, late)[1], np.maximum(early, late)[2]]
    )
