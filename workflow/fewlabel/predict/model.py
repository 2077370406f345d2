"""A whole model: a fitted classifier for each level, and how its texts were read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from fewlabel.fitting import Bench
from fewlabel.ingest.clinical import Cleaning
from fewlabel.ingest.documents import Document
from fewlabel.metrics import Prediction
from fewlabel.preprocess.corpus import Corpus, Level
from fewlabel.preprocess.tokens import tokenise
from fewlabel.split.labels import label_lists
from fewlabel.storage import Stored
from fewlabel.train.classifier import Classifier

BATCH_DOCUMENTS = 2000


@dataclass
class Model(Stored):
    """What `fewlabel.load` returns. Its public members are `classes_` and the two `predict`s."""

    name: str
    classifiers: dict[Level, Classifier]
    # The column options of the file that it was trained on.
    columns: dict[str, Any]
    cleaning: Cleaning

    @property
    def classes_(self) -> list[str]:
        """The labels, in the order of `predict_proba`'s columns."""
        return list(self.classifiers["document"].task_.classes)

    def predict(self, texts: Iterable[str]) -> list[list[str]]:
        """The labels of each text, which is a whole document. A text without words gets none."""
        return [
            labels
            for found in self._batches(texts)
            for labels in label_lists(found.labels, self.classes_)
        ]

    def predict_proba(self, texts: Iterable[str]) -> np.ndarray:
        """A row for each text and a column for each class."""
        found = [batch.probabilities for batch in self._batches(texts)]
        return np.vstack(found) if found else np.empty((0, len(self.classes_)))

    def classify(self, corpus: Corpus, level: Level) -> Prediction:
        """The prediction for each row. A row without words is not given a label by guessing."""
        prediction = self.classifiers[level].predict(corpus)
        prediction.labels[~corpus.has_words(level)] = False
        return prediction

    def _batches(self, texts: Iterable[str]) -> Iterator[Prediction]:
        if isinstance(texts, str):
            raise TypeError("expected a list of texts, not one string: write [text]")
        remaining = iter(texts)
        while batch := list(islice(remaining, BATCH_DOCUMENTS)):
            if wrong := [text for text in batch if not isinstance(text, str)]:
                raise TypeError(
                    f"expected strings, and found {wrong[0]!r}; give a missing text as ''"
                )
            corpus = tokenise([Document(self.cleaning.transform(text)) for text in batch])
            yield self.classify(corpus, "document")


def fit_model(
    name: str, classifier: Classifier, bench: Bench, columns: dict[str, Any], cleaning: Cleaning
) -> Model:
    """Fit a classifier on every level that has labels."""
    fitted = {level: classifier.clone().fit(bench, level) for level in bench.training.tasks}
    return Model(name, fitted, columns, cleaning)
