"""One model's held-out predictions on one level, beside the texts that they are about."""

from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fewlabel.core.corpus import Level
from fewlabel.core.labels import indicator
from fewlabel.core.metrics import Task
from fewlabel.core.storage import tables
from fewlabel.text.preprocess.corpus_file import read_corpus
from fewlabel.text.split.labels import LabelTable


@dataclass
class HeldOut:
    """The tested rows of one level, in the dataset's order, from the first repeat."""

    table: pa.Table
    task: Task
    gold: np.ndarray
    labels: np.ndarray
    probabilities: np.ndarray
    texts: list[str]
    groups: list[int]
    # Which of them the scores rest on.
    scored: np.ndarray

    def scored_rows(self) -> "HeldOut":
        """Only the rows that the scores rest on, for plots that must agree with those."""
        kept = self.scored
        return HeldOut(
            self.table.filter(kept),
            self.task,
            self.gold[kept],
            self.labels[kept],
            self.probabilities[kept],
            list(compress(self.texts, kept)),
            list(compress(self.groups, kept)),
            kept[kept],
        )


def read_heldout(heldout: Path, labels: Path, tokens: Path, model: str, level: str) -> HeldOut:
    """Read `results/heldout/<dataset>.parquet` with the ingest and preprocess stages' files."""
    table, known = tables.read(heldout), LabelTable.read(labels)
    for column, value in (("model", model), ("level", level), ("repeat", 0)):
        table = table.filter(pc.equal(table[column], value))
    table = table.take(np.argsort(table["row"].to_numpy()))
    rows, sentences = table["row"].to_pylist(), level == "sentence"
    unit: Level = "sentence" if sentences else "document"
    task, texts = known.task(unit), read_corpus(tokens).row_texts(unit)
    return HeldOut(
        table,
        task,
        indicator(table["gold"].to_pylist(), task.classes),
        indicator(table["labels"].to_pylist(), task.classes),
        np.column_stack([table[f"p_{name}"].to_numpy() for name in task.classes]),
        [texts[row] for row in rows],
        known.of_rows("named", unit)[rows].tolist(),
        table["scored"].to_numpy(),
    )


def doubt(gold: np.ndarray, probabilities: np.ndarray, multi_label: bool) -> np.ndarray:
    """How strongly held-out probabilities speak against each row's labels, from 0 to 1."""
    if multi_label:
        return np.abs(gold - probabilities).max(1)
    given, rival = (probabilities * gold).sum(1), (probabilities * ~gold).max(1)
    return rival / np.maximum(given + rival, 1e-12)
