"""Predict a file of any size, batch by batch."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from fewlabel.core import ragged
from fewlabel.core.corpus import Corpus, Level
from fewlabel.core.errors import InputError
from fewlabel.core.labels import label_lists
from fewlabel.core.progress import progress
from fewlabel.core.storage import tables
from fewlabel.ingest.dataset.documents import consecutive, to_document
from fewlabel.ingest.rows import Row
from fewlabel.ingest.source import quoted
from fewlabel.ingest.writers.fields import field_columns, field_types
from fewlabel.ingest.writers.tables import write_table
from fewlabel.models.evidence import find_evidence
from fewlabel.models.saved.model import BATCH_DOCUMENTS, NO_TEXT, Doubts, Model
from fewlabel.text.preprocess.tokens import tokenise

ACCEPT, CHECK = "accept", "check by hand"
_WORDED, _NO_LABEL = "with words", "without a label"
# This many rows with one outcome are no accident.
_MANY_ROWS = 20
_BATCH_CHARACTERS = 4_000_000


@dataclass
class Predictor:
    """Writes a row for each input row or, with a `level`, for each of its rows."""

    model: Model
    level: Level | None = None
    # Whether the labels follow the model's saved thresholds.
    thresholds: bool = False
    # The input's columns to carry along, each with whether it holds lists.
    kept: Mapping[str, bool] = field(default_factory=dict)

    def write(self, rows: Iterable[Row], out: Path) -> list[str]:
        """Predict, and return what the user should be told."""
        model = self.model
        if self.level is not None and self.level not in model.classifiers:
            raise InputError(
                "This model was trained without sentence labels. Leave out --level sentence."
            )
        batches = _batches(consecutive(rows))
        first = next(batches, [])
        given: Level = "sentence" if first and first[0][0].document is not None else "document"
        self._level = self.level or (given if given in model.classifiers else "document")
        self._split = self._level == "sentence" and given == "document"
        self._points = model.points(self._level, self.thresholds)
        self._doubts = Doubts(model)
        self._counts: Counter[str | None] = Counter()
        # The first few different rows of probabilities.
        self._outcomes: set[bytes] = set()
        schema = self._schema()
        predicted = (
            pa.record_batch(self._columns(documents), schema=schema)
            for documents in progress(chain([first] if first else [], batches), "batches")
        )
        return write_table(predicted, schema, out) + self._notes(out)

    def advice(self) -> str:
        """How many of the predictions that were written need no check, if the model can tell."""
        accepted, total = self._counts[ACCEPT], self._counts[ACCEPT] + self._counts[CHECK]
        if not total:
            return ""
        return (
            f"{accepted} of {total} predictions ({accepted / total:.0%}) can be accepted. "
            "`advice` marks the others for a check by hand."
        )

    def _schema(self) -> pa.Schema:
        ours = (
            {"id": pa.string()}
            | ({"document": pa.string(), "text": pa.string()} if self._split else {})
            | {"labels": tables.STRINGS}
            | {f"p_{name}": pa.float64() for name in self.model.classes_}
            | {"evidence": tables.STRINGS, "flag": pa.string()}
            | ({"advice": pa.string()} if self._points and self._points.accept else {})
        )
        for name, kind in field_types(self.kept).items():
            while name in ours:
                name = f"original_{name}"
            ours[name] = kind
        return pa.schema(ours)

    def _columns(self, documents: list[list[Row]]) -> list[Any]:
        model, level = self.model, self._level
        for row in chain.from_iterable(documents):
            row.text = model.cleaning.transform(row.text)
        corpus = tokenise([to_document(rows) for rows in documents], model.english)
        prediction = model.classify(corpus, level, self.thresholds)
        flags = self._doubts.add(corpus, level)
        marks = [flags.tolist()]
        if self._points and self._points.accept:
            accepted = self._points.accepted(model.classifiers[level].task_, prediction)
            marks.append(np.where(accepted & ~flags.astype(bool), ACCEPT, CHECK).tolist())
        self._counts.update(chain.from_iterable(marks))
        worded = corpus.has_words(level)
        self._counts[_WORDED] += int(worded.sum())
        self._counts[_NO_LABEL] += int((worded & ~prediction.labels.any(1)).sum())
        if len(self._outcomes) < 2:
            self._outcomes.update(
                row.tobytes() for row in prediction.probabilities[worded].round(6)
            )
        sources = [row for rows in documents for row in rows]
        if self._split or level == "document":
            sources = [documents[number][0] for number in corpus.documents_of(level)]
        return [
            *self._names(sources, corpus),
            label_lists(prediction.labels, model.classes_),
            *prediction.probabilities.T,
            find_evidence(model.classifiers[level], corpus, prediction),
            *marks,
            *field_columns(self.kept, [row.fields or {} for row in sources]).values(),
        ]

    def _names(self, sources: list[Row], corpus: Corpus) -> list[list[str]]:
        """The leading columns, given the input row behind each output row."""
        if self._level == "document":
            return [[row.document or row.id for row in sources]]
        if not self._split:
            return [[row.id for row in sources]]
        places = ragged.positions(corpus.document_bounds) + 1
        return [
            [f"{row.id}:{place}" for row, place in zip(sources, places, strict=True)],
            [row.id for row in sources],
            corpus.row_texts("sentence"),
        ]

    def _notes(self, out: Path) -> list[str]:
        counts, notes = self._counts, self._doubts.notes()
        if counts[NO_TEXT]:
            notes.append(f"{counts[NO_TEXT]} rows have no text. They have no label, and a `flag`.")
        if len(self._outcomes) == 1 and counts[_WORDED] >= _MANY_ROWS:
            notes.append(
                "All rows got the same probabilities, so their words may mean nothing to the "
                "model. Check the text column."
            )
        if counts[_NO_LABEL] and not self.model.classifiers[self._level].task_.multi_label:
            notes.append(f"{counts[_NO_LABEL]} rows reach no class's threshold, and have no label.")
        used = self._points.by_label if self._points and self.thresholds else {}
        if unsure := [label for label, own in used.items() if own.value is None]:
            notes.append(
                f"The training rows were too few, or the model too weak, to promise the target "
                f"for {quoted(unsure)}. The model's README.md has what was measured."
            )
        return [f"{out}: {note}" for note in notes]


def _batches(documents: Iterable[list[Row]]) -> Iterator[list[list[Row]]]:
    batch, characters = [], 0
    for rows in documents:
        batch.append(rows)
        characters += sum(len(row.text) for row in rows)
        if len(batch) == BATCH_DOCUMENTS or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
