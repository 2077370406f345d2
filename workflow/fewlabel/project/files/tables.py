"""Records as a table or as RIS: their original fields, between columns of fewlabel's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from fewlabel.core.errors import InputError
from fewlabel.ingest.columns.citations import citation
from fewlabel.ingest.formats.table import Cell, cell_values
from fewlabel.ingest.writers.citations import missing_columns
from fewlabel.ingest.writers.fields import field_columns, field_types, find_fields
from fewlabel.ingest.writers.ris import write_ris
from fewlabel.ingest.writers.tables import replacing, write_table
from fewlabel.project.files.columns import as_written

SUFFIXES = (".xlsx", ".csv", ".ris", ".jsonl", ".parquet")
_BATCH = 2000


def check_suffix(path: Path) -> None:
    """Refuse a name that no export can have."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: the name must end in one of {', '.join(SUFFIXES)}.")


def texts(values: Sequence[str | None]) -> pa.Array:
    """A column of texts, in which an empty one is a blank."""
    return pa.array([value or None for value in values], pa.string())


@dataclass
class RecordTable:
    """Each row's original fields, with the columns that go before them and after."""

    fields: Sequence[Mapping[str, Cell]]
    before: dict[str, pa.Array]
    after: dict[str, pa.Array]
    # The values that a column's drop-down offers in a workbook.
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The original columns, if they are to be more than these rows have.
    originals: dict[str, bool] | None = None

    def write(self, path: Path) -> list[str]:
        """Write a table in the format that the suffix names, and return notes for the user."""
        listed = find_fields(self.fields) if self.originals is None else self.originals
        ours = self.before | self.after
        # Tools ignore letter case, so a heading may not be one of fewlabel's in any spelling.
        renamed = {name: f"original_{name}" if name.lower() in ours else name for name in listed}
        cited = missing_columns(listed)
        types = {name: column.type for name, column in self.before.items()}
        types |= dict.fromkeys(cited, pa.string())
        types |= {renamed[name]: kind for name, kind in field_types(listed).items()}
        schema = pa.schema(types | {name: column.type for name, column in self.after.items()})
        # Where files call a field differently, its usual column serves all their records.
        usual = {name.strip().lower(): name for name in reversed(listed)} | {
            role: role for role in cited
        }

        def with_citation(fields: Mapping[str, Cell]) -> dict[str, Any]:
            known = {usual[role]: text for role, text in citation(fields).items() if role in usual}
            return known | dict(fields)

        def batches() -> Iterator[pa.RecordBatch]:
            for first in range(0, len(self.fields), _BATCH):
                rows = [with_citation(fields) for fields in self.fields[first : first + _BATCH]]
                cells = field_columns(listed | dict.fromkeys(cited, False), rows)
                columns = {renamed.get(name, name): values for name, values in cells.items()}
                columns |= {name: column[first : first + _BATCH] for name, column in ours.items()}
                yield from pa.table(columns, schema).to_batches()

        return write_table(batches(), schema, path, self.choices)


def write_references(
    fields: Sequence[Mapping[str, Cell]], remarks: Sequence[Sequence[str]], path: Path
) -> list[str]:
    """Write RIS, in which fewlabel's cells are notes. An earlier decision's note is left out."""

    def without_old_decision(cells: Mapping[str, Cell]) -> dict[str, Any]:
        notes = cell_values(cells.get("N1", ()))
        kept = [note for note in notes if not as_written(note).startswith("ASReview_")]
        return {**cells, "N1": kept}

    with replacing(path) as partial:
        notes = write_ris(map(without_old_decision, fields), remarks, partial)
    return [note.replace(partial.name, path.name) for note in notes]
