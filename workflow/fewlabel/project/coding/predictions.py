"""What a model says of every record."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fewlabel.models.live.learner import Examples, Learner
from fewlabel.project.predictions import RunPredictions

FOLDS = 5


@dataclass
class Predictions:
    """A row for each record of the project, and a column for each class of a question."""

    # A parent's column is the probability of the parent alone. Unless they are cross-fitted, only
    # the rows of unlabelled records are of use.
    probabilities: np.ndarray
    # The classes that the model would give. None while it has nothing to go on.
    labels: np.ndarray | None
    # What made them, as a table's cell and a sentence name it.
    name: str = "fewlabel's live model"


def folds_of(records: int, seed: int) -> np.ndarray:
    """Each record's fold. It has no regard to labels, and adding records does not change it."""
    return (np.random.default_rng([seed, FOLDS]).random(records) * FOLDS).astype(np.int64)


def live_predictions(learner: Learner, examples: Examples, cross_fit: bool) -> Predictions:
    """The live model's.

    With `cross_fit`, each record is predicted by a fit without the labels of its fold, whether or
    not it has one itself. Only then do the errors on a sample show those on the other records.
    """
    records = np.arange(len(learner.pool.texts))
    if not cross_fit:
        probabilities = learner.probabilities(examples, records)
        informed = learner.scores(examples, records[:1]) is not None
        return Predictions(
            probabilities, learner.decide(examples, probabilities) if informed else None
        )
    folds = folds_of(len(records), examples.seed)
    probabilities = np.zeros((len(records), len(examples.classes)))
    for fold in np.unique(folds):
        others = {n: labels for n, labels in examples.labelled.items() if folds[n] != fold}
        held = records[folds == fold]
        probabilities[held] = learner.probabilities(replace(examples, labelled=others), held)
    return Predictions(probabilities, None)


def from_run(
    run: RunPredictions, texts: Sequence[str], examples: Examples, needed: Iterable[int]
) -> Predictions | None:
    """A run's, unless it made none for one of the `needed` records."""
    classes = list(examples.classes)
    columns = [classes.index(name) for name in run.classes]
    probabilities = np.zeros((len(texts), len(classes)))
    labels = np.zeros(probabilities.shape, bool)
    for record in needed:
        if (found := run.of(texts[record])) is None:
            return None
        probabilities[record, columns] = found.probabilities
        labels[record] = [name in found.labels for name in classes]
    return Predictions(probabilities, labels, f"fewlabel's {run.model} model")
