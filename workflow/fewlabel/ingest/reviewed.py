"""A snapshot of a project's store, which is how its labels reach the workflow."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from fewlabel.core.storage import tables
from fewlabel.ingest.columns.headings import FEWLABEL_LABEL
from fewlabel.ingest.columns.labels import as_known
from fewlabel.ingest.duplicates.matching import RecordIndex
from fewlabel.ingest.reader import Reader
from fewlabel.ingest.rows import Columns, ParsedRows, Row
from fewlabel.ingest.source import InputFile

PREFIX = "fewlabel_"
# The columns of a file for review: the one to fill in, and the one that names the record.
LABEL, RECORD = FEWLABEL_LABEL, "fewlabel_record"
# An export also says which decision stood, and has room for a remark on a new one.
DECISION, NOTE = "fewlabel_decision", "fewlabel_note"
# An audit sample also says its order, its pool's size, and the positives known when it was drawn.
DRAW, POOL, FOUND = "fewlabel_draw", "fewlabel_pool", "fewlabel_found"

# `labels` is null for a record without a decision, or with an unsettled conflict.
SCHEMA = pa.schema(
    dict.fromkeys(["id", "document", "group", "sampling"], pa.string())
    | dict.fromkeys(["text", "fields"], pa.large_string())
    | dict.fromkeys(["labels", "keywords", "identifiers"], tables.STRINGS)
    | {"first": pa.int32()}
)


@dataclass
class Audit:
    """A random sample of `sampled` from `pool` unlabelled records, with `hits` positive."""

    pool: int
    found_before: int
    sampled: int
    hits: int


@dataclass
class Snapshot:
    """Records with the labels that stand."""

    rows: list[Row] = field(default_factory=list)
    # For each row, the place of the first copy of its record.
    firsts: list[int] = field(default_factory=list)
    columns: Columns = field(default_factory=Columns)
    audit: Audit | None = None
    notes: list[str] = field(default_factory=list)

    def write(self, path: Path) -> None:
        """Store it."""
        rows = [
            {name: getattr(row, name) for name in SCHEMA.names[:-1]}
            | {"fields": json.dumps(row.fields), "first": first}
            for row, first in zip(self.rows, self.firsts, strict=True)
        ]
        header = {"columns": self.columns.model_dump(), "audit": self.audit and vars(self.audit)}
        tables.write_rows(rows, SCHEMA, path, notes=self.notes, **header)

    @classmethod
    def read(cls, path: Path) -> "Snapshot":
        """Read what `write` wrote."""
        header, stored = tables.read_header(path), tables.read(path).to_pylist()
        firsts = [row.pop("first") for row in stored]
        for row in stored:
            row |= {name: tuple(cell) for name, cell in row.items() if isinstance(cell, list)}
            row["fields"] = json.loads(row["fields"])
        audit = header["audit"] and Audit(**header["audit"])
        rows = [Row(**row) for row in stored]
        return cls(rows, firsts, Columns(**header["columns"]), audit, header["notes"])


class ProjectReader(Reader, tag="reader/project"):
    """The labelling project in the working directory. It takes no `path`."""

    def gives_sentences(self, columns: Columns) -> bool:
        return columns.document is not None

    def read(self, paths: list[Path], columns: Columns) -> ParsedRows:
        snapshot = Snapshot.read(paths[0])
        return ParsedRows(snapshot.rows, snapshot.columns)


def merge(
    snapshot: Snapshot, parsed: ParsedRows, unlabelled: Iterable[list[Row]], path: Path
) -> None:
    """Give a dataset's rows the labels that came back for them.

    Rows of the unlabelled files that have one are added to it, and so are labelled records that no
    input has any longer.
    """
    index, used = RecordIndex(snapshot.rows), set[int]()
    source = InputFile(path, parsed.columns, parsed.notes)
    classes = sorted({label for row in parsed.rows for label in row.labels or ()})

    def relabel(row: Row, number: int | None) -> bool:
        if number is not None:
            used.add(number)
            decided = snapshot.rows[number].labels
            row.sampling = snapshot.rows[number].sampling
            row.labels = as_known(source, decided, classes, parsed.columns.positive, f"id {row.id}")
            row.split = row.split or "train"
        return number is not None

    def newly_labelled() -> Iterator[Row]:
        for row, *_ in unlabelled:
            if relabel(row, index.find(row)) and row.labels is not None:
                yield row
        found = {snapshot.firsts[number] for number in used}
        for number, row in enumerate(snapshot.rows):
            if snapshot.firsts[number] == number and number not in found and row.labels is not None:
                relabel(row, number)
                yield row

    added = changed = 0
    for row in parsed.rows:
        before = row.labels
        if relabel(row, index.find(row)):
            added += before is None and row.labels is not None
            changed += before is not None and (row.labels is None or set(before) != set(row.labels))
    parsed.rows += (new := list(newly_labelled()))
    parsed.notes.append(f"Reviewed files added {added + len(new)} labels and changed {changed}.")
