"""The predictions that a finished run returns to its project, and the labels that they doubt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from fewlabel.core.labels import indicator
from fewlabel.core.storage import tables
from fewlabel.evaluate.selected import doubt
from fewlabel.ingest.duplicates.identity import text_digest
from fewlabel.ingest.writers.tables import replacing
from fewlabel.project.questions import Labels, Question
from fewlabel.project.state import State

_SCHEMA = pa.schema(
    {
        "text": pa.string(),
        "labels": tables.STRINGS,
        "probabilities": pa.list_(pa.float64()),
        "evidence": tables.STRINGS,
    }
)


class Predicted(NamedTuple):
    """What a model says of one text. For a labelled one, it is a model that had not seen it."""

    labels: Sequence[str]
    probabilities: Sequence[float]
    evidence: Sequence[str]


@dataclass
class RunPredictions:
    """Of the last run on one question. A record whose text has been corrected since has none."""

    model: str
    classes: list[str]
    # The moment of the snapshot that the model was trained on.
    moment: int
    # By `text_digest`.
    by_text: dict[str, Predicted]

    def of(self, text: str) -> Predicted | None:
        """The prediction for a text, if the run made one."""
        return self.by_text.get(text_digest(text))

    def write(self, path: Path) -> None:
        """Store them, in place of the last run's."""
        rows = [{"text": key} | found._asdict() for key, found in self.by_text.items()]
        header = {"model": self.model, "classes": self.classes, "moment": self.moment}
        with replacing(path) as partial:
            tables.write_rows(rows, _SCHEMA, partial, **header)


def predictions_path(work: Path, state: State, question: Question) -> Path:
    """Where they are kept. They can be made again, so they are no part of the store."""
    return work / f"predictions-{state.settings['identity'][:8]}-{question.number}.parquet"


def read_predictions(path: Path) -> RunPredictions | None:
    """What `RunPredictions.write` wrote, if a run has finished."""
    if not path.exists():
        return None
    by_text = {row.pop("text"): Predicted(**row) for row in tables.read(path).to_pylist()}
    return RunPredictions(**tables.read_header(path), by_text=by_text)


class Doubt(NamedTuple):
    """A labelled record, and how strongly a model that had not seen it doubts its labels."""

    record: int
    doubt: float
    predicted: Predicted


def doubts(
    labelled: Mapping[int, Labels],
    predicted: Mapping[int, Predicted],
    classes: Sequence[str],
    multi_label: bool,
) -> list[Doubt]:
    """The records with a prediction, the most doubted first."""
    if not predicted:
        return []
    gold = indicator([labelled[record] for record in predicted], list(classes))
    probabilities = np.array([found.probabilities for found in predicted.values()])
    scores = doubt(gold, probabilities, multi_label).tolist()
    found = map(Doubt, predicted, scores, predicted.values())
    return sorted(found, key=lambda entry: -entry.doubt)
