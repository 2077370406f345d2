"""The labels of a dataset's rows, and the tasks that they set."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fewlabel import tables
from fewlabel.metrics import Task
from fewlabel.preprocess.corpus import Level

LabelLists = Sequence[Sequence[str] | None]


def classes_in(labels: Iterable[Sequence[str]]) -> list[str]:
    """The distinct labels, in the order that every table and matrix gives them."""
    return sorted({name for names in labels for name in names})


def indicator(labels: LabelLists, classes: Sequence[str]) -> np.ndarray:
    """A row of flags for each list of labels. Labels outside `classes` are not flagged."""
    column = {name: place for place, name in enumerate(classes)}
    flags = np.zeros((len(labels), len(classes)), bool)
    for row, names in enumerate(labels):
        for name in names or ():
            if name in column:
                flags[row, column[name]] = True
    return flags


def label_lists(flags: np.ndarray, classes: Sequence[str]) -> list[list[str]]:
    """The inverse of `indicator`."""
    lists: list[list[str]] = [[] for _ in flags]
    for row, column in np.argwhere(flags).tolist():
        lists[row].append(classes[column])
    return lists


def infer_task(
    labels: Iterable[Sequence[str]], positive: str | None, multi_label: bool, metric: str | None
) -> Task:
    """The task that these labels set: single-label if each row has exactly one."""
    distinct = {tuple(names) for names in labels}
    classes = classes_in(distinct)
    multi_label = multi_label or any(len(names) != 1 for names in distinct)
    wanted = None
    if positive is not None and positive in classes and len(classes) == 2 and not multi_label:
        wanted = classes.index(positive)
    default = "micro_f1" if wanted is None else "average_precision"
    unsuited = {"accuracy"} if multi_label else set()
    unsuited |= {"average_precision", "roc_auc"} if wanted is None else set()
    return Task(
        classes, multi_label, wanted, default if metric in (None, *unsuited) else str(metric)
    )


@dataclass
class LabelTable:
    """The ingest stage's labels file, in memory."""

    columns: dict[str, list[Any]]
    sentences: bool
    positive: str | None

    @classmethod
    def read(cls, path: Path) -> "LabelTable":
        """Read the file."""
        return cls(tables.read(path).to_pydict(), **tables.read_header(path))

    @property
    def levels(self) -> list[Level]:
        """The levels that have labels, that of the input's rows first."""
        return ["sentence", "document"] if self.sentences else ["document"]

    @property
    def classes(self) -> list[str]:
        """Every label that a row has, in order."""
        return classes_in(self.columns["labels"])

    def documents(self, level: Level) -> np.ndarray:
        """For each row of a level, its document."""
        documents = np.array(self.columns["document"])
        return documents if level == "sentence" else np.unique(documents)

    def of_documents(self, name: str) -> np.ndarray:
        """A column that is the same for all rows of a document, once for each document."""
        _, first = np.unique(self.columns["document"], return_index=True)
        return np.array(self.columns[name], object)[first]

    def ids(self, level: Level) -> list[str]:
        """The id of each row of a level."""
        return self.columns["id"] if level == "sentence" else list(self.of_documents("document_id"))

    def labels(self, level: Level) -> list[list[str]]:
        """The labels of each row of a level. A document has those of all its sentences."""
        if level == "sentence" or not self.sentences:
            return self.columns["labels"]
        union: dict[int, set[str]] = {}
        for document, names in zip(self.columns["document"], self.columns["labels"], strict=True):
            union.setdefault(document, set()).update(names)
        return [sorted(names) for names in union.values()]
