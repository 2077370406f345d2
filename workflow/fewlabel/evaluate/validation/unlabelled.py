"""The unlabelled records with the model's verdicts, and tables of them for people."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from fewlabel.core.corpus import Corpus
from fewlabel.core.labels import label_lists
from fewlabel.core.progress import progress
from fewlabel.core.storage import tables
from fewlabel.ingest.dataset.documents import Document
from fewlabel.ingest.reviewed import LABEL, PREFIX, RECORD
from fewlabel.ingest.writers.citations import citation, missing_columns
from fewlabel.ingest.writers.fields import field_columns, field_types, find_fields
from fewlabel.ingest.writers.tables import write_table
from fewlabel.models.evidence import SENTENCE, find_evidence
from fewlabel.models.saved.model import BATCH_DOCUMENTS, Model
from fewlabel.text.preprocess.tokens import tokenise

# A text of fewer words, such as "No abstract available", is no ground for a verdict.
MIN_WORDS = 4


@dataclass
class RecordPredictions:
    """What the model says of each record."""

    probabilities: np.ndarray
    labels: list[list[str]]
    evidence: list[list[str]]
    usable: np.ndarray


class Records:
    """The ingest stage's candidates for review."""

    def __init__(self, path: Path, model: Model) -> None:
        self.table, self.model = tables.read(path), model
        self.offered: int = tables.read_header(path)["offered"]
        # Each original column, and whether any record has a list there.
        fields = find_fields(json.loads(own.as_py()) for own in self.table["fields"])
        self.fields = {
            name: listed for name, listed in fields.items() if not name.startswith(PREFIX)
        }

    @property
    def choices(self) -> dict[str, list[str]]:
        """The drop-down of a workbook."""
        return {LABEL: self.model.classes_}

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
        found = RecordPredictions(
            np.zeros((len(self), len(classes))), [], [], np.zeros(len(self), bool)
        )
        for first in progress(range(0, len(self), BATCH_DOCUMENTS), "batches"):
            places = np.arange(first, min(first + BATCH_DOCUMENTS, len(self)))
            corpus = self.corpus(places)
            prediction = self.model.classify(corpus, "document")
            words = np.append(0, (~corpus.words.punctuation[corpus.forms]).cumsum())
            found.usable[places] = np.diff(words[corpus.bounds("document")]) >= MIN_WORDS
            found.probabilities[places] = prediction.probabilities
            found.labels += label_lists(prediction.labels, classes)
            found.evidence += [
                [item for item in items if not item.startswith(SENTENCE)]
                for items in find_evidence(classifier, corpus, prediction)
            ]
        return found

    def originals(self, places: np.ndarray) -> Iterator[dict[str, Any]]:
        """The fields of some records, as their files had them."""
        for first in range(0, len(places), BATCH_DOCUMENTS):
            texts = self.table["fields"].take(places[first : first + BATCH_DOCUMENTS])
            yield from map(json.loads, texts.to_pylist())

    def write(
        self, places: np.ndarray, added: Mapping[str, pa.Array], paths: Sequence[Path]
    ) -> list[str]:
        """Write some records: a column to fill in, the `added` ones, and all original fields."""
        ours = {LABEL: pa.nulls(len(places), pa.string()), **added}
        if "id" not in self.fields:
            ours["id"] = self.table["id"].take(places)
        ours = {PREFIX * (name in self.fields) + name: column for name, column in ours.items()}
        last = {f"{PREFIX}file": "file", RECORD: "key"}
        ours |= {name: self.table[stored].take(places) for name, stored in last.items()}
        types = {name: column.type for name, column in ours.items() if name not in last}
        types |= field_types(self.fields)
        cited = missing_columns(self.fields)
        schema = pa.schema(types | dict.fromkeys([*cited, *last], pa.string()))

        def batches() -> Iterator[pa.RecordBatch]:
            for first in range(0, len(places), BATCH_DOCUMENTS):
                rows = list(self.originals(places[first : first + BATCH_DOCUMENTS]))
                columns = {name: column[first : first + len(rows)] for name, column in ours.items()}
                columns |= field_columns(self.fields, rows)
                citations = [citation(row) for row in rows] if cited else []
                columns |= {role: [found.get(role) for found in citations] for role in cited}
                yield from pa.table(columns, schema).to_batches()

        return [
            note for path in paths for note in write_table(batches(), schema, path, self.choices)
        ]
