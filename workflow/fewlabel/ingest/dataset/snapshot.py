"""A dataset's rows with the labels that stand, which is the one way that labels reach a run."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from fewlabel.core.storage import tables
from fewlabel.ingest.dataset.answers import ModelAnswers
from fewlabel.ingest.rows import Columns, ParsedRows, Row

# `labels` is null for a record without a decision, or with an unresolved conflict.
SCHEMA = pa.schema(
    dict.fromkeys(["id", "document", "group", "split", "place", "sampling"], pa.string())
    | dict.fromkeys(["text", "fields"], pa.large_string())
    | dict.fromkeys(["labels", "keywords", "identifiers", "traits"], tables.STRINGS)
)
_HEADER = ("notes", "exporters", "added", "moment", "how_chosen", "how_answered")


@dataclass
class Snapshot(ParsedRows):
    """Of a project's store at one moment, or of a public corpus."""

    # How many rows, at the end, are not from the labelled files.
    added: int = 0
    moment: int = 0
    # A sentence on how the labels were chosen, unless all came with the input.
    how_chosen: str | None = field(default=None)
    # Language models' answers, and sentences on where those came from and how they were checked.
    answers: list[ModelAnswers] = field(default_factory=list)
    how_answered: str = ""

    def write(self, path: Path) -> None:
        """Store it."""
        rows = [
            {name: getattr(row, name) for name in SCHEMA.names} | {"fields": json.dumps(row.fields)}
            for row in self.rows
        ]
        header = {name: getattr(self, name) for name in _HEADER}
        header["answers"] = [vars(given) for given in self.answers]
        tables.write_rows(rows, SCHEMA, path, columns=self.columns.model_dump(), **header)

    @classmethod
    def read(cls, path: Path) -> "Snapshot":
        """Read what `write` wrote."""
        header, stored = tables.read_header(path), tables.read(path).to_pylist()
        for row in stored:
            row["fields"] = json.loads(row["fields"])
            for cells in (row, row["fields"] or {}):
                cells |= {
                    name: tuple(cell) for name, cell in cells.items() if isinstance(cell, list)
                }
        header["answers"] = [ModelAnswers(**given) for given in header.get("answers", ())]
        columns = Columns(**header.pop("columns"))
        return cls([Row(**row) for row in stored], columns, **header)
