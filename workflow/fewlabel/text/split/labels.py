"""The labels of a dataset's rows, as the ingest stage wrote them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from fewlabel.core.corpus import Level
from fewlabel.core.labels import classes_in, infer_task
from fewlabel.core.metrics import Task
from fewlabel.core.storage import tables


@dataclass
class LabelTable:
    """The ingest stage's labels file, in memory."""

    columns: dict[str, list[Any]]
    sentences: bool
    positive: str | None
    # The classes that have a description, and perhaps no example.
    described: list[str]
    # The columns of sites and subgroups.
    strata: list[str] = field(default_factory=list)
    # Whether a fold leaves out of training what is tied to its test documents.
    purged: bool = False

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
        """Every class, in order."""
        return classes_in([*self.columns["labels"], self.described])

    def documents(self, level: Level) -> np.ndarray:
        """For each row of a level, its document."""
        documents = np.array(self.columns["document"])
        return documents if level == "sentence" else np.unique(documents)

    def of_documents(self, name: str) -> np.ndarray:
        """A column that is the same for all rows of a document, once for each document."""
        _, first = np.unique(self.columns["document"], return_index=True)
        return np.fromiter(self.columns[name], object)[first]

    def of_rows(self, name: str, level: Level) -> np.ndarray:
        """That column, for each row of a level."""
        return self.of_documents(name)[self.documents(level)]

    def task(self, level: Level, multi_label: bool = False, metric: str | None = None) -> Task:
        """The task that all labels of a level set."""
        return infer_task(self.labels(level), self.positive, multi_label, metric, self.described)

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
