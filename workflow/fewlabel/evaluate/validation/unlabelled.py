"""A dataset's unlabelled records, and the final model's predictions for them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fewlabel.core.corpus import Corpus
from fewlabel.core.labels import label_lists
from fewlabel.core.progress import progress
from fewlabel.core.storage import tables
from fewlabel.ingest.dataset.documents import Document
from fewlabel.models.evidence import SENTENCE, find_evidence
from fewlabel.models.saved.model import BATCH_DOCUMENTS, Model
from fewlabel.text.preprocess.tokens import tokenise


@dataclass
class RecordPredictions:
    """What the model says of each record."""

    probabilities: np.ndarray
    labels: list[list[str]]
    evidence: list[list[str]]


class Records:
    """The ingest stage's candidates for review."""

    def __init__(self, path: Path, model: Model) -> None:
        self.table, self.model = tables.read(path), model
        self.offered: int = tables.read_header(path)["offered"]

    def __len__(self) -> int:
        return len(self.table)

    def column(self, name: str) -> list[Any]:
        """One of the ingest stage's columns."""
        values: list[Any] = self.table[name].to_pylist()
        return values

    def groups(self, places: np.ndarray) -> list[int]:
        """The groups of some records, numbered as those of the labelled documents are."""
        numbers: list[int] = self.table["named"].take(places).to_pylist()
        return numbers

    def corpus(self, places: np.ndarray) -> Corpus:
        """Some records, as the model reads them."""
        rows = self.table.select(["text", "sentence_offsets", "keywords"]).take(places).to_pylist()
        documents = [Document(**row) for row in rows]
        for document in documents:
            if (cleaned := self.model.cleaning.transform(document.text)) != document.text:
                document.text, document.sentence_offsets = cleaned, None
        return tokenise(documents, self.model.english)

    def predict(self) -> RecordPredictions:
        """Predict every record."""
        classifier, classes = self.model.classifiers["document"], self.model.classes_
        found = RecordPredictions(np.zeros((len(self), len(classes))), [], [])
        for first in progress(range(0, len(self), BATCH_DOCUMENTS), "batches"):
            places = np.arange(first, min(first + BATCH_DOCUMENTS, len(self)))
            corpus = self.corpus(places)
            prediction = self.model.classify(corpus, "document")
            found.probabilities[places] = prediction.probabilities
            found.labels += label_lists(prediction.labels, classes)
            found.evidence += [
                [item for item in items if not item.startswith(SENTENCE)]
                for items in find_evidence(classifier, corpus, prediction)
            ]
        return found
