"""A project's records with their decisions, as a file for people and their tools."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from fewlabel.core.errors import InputError
from fewlabel.ingest.columns.headings import NO_CLASS
from fewlabel.ingest.duplicates.identity import record_key
from fewlabel.ingest.reviewed import DECISION, LABEL, NOTE, PREFIX, RECORD
from fewlabel.ingest.rows import Row
from fewlabel.ingest.writers.citations import NAMES, citation, missing_columns
from fewlabel.ingest.writers.ris import write_ris
from fewlabel.ingest.writers.tables import replacing, write_table
from fewlabel.project.returned import ASREVIEW
from fewlabel.project.state import Labels, State

SUFFIXES = (".xlsx", ".csv", ".ris", ".jsonl", ".parquet")
_BATCH = 2000


def export(state: State, order: Sequence[int], path: Path) -> list[str]:
    """Write every record, in the order in which they were added. `order` ranks the unread ones."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: the name must end in one of {', '.join(SUFFIXES)}.")
    rows, ranks = state.store.rows(), {record: rank for rank, record in enumerate(order, 1)}
    for row in rows:
        fields = (row.fields or {"text": row.text}).items()
        row.fields = {name: cell for name, cell in fields if not name.startswith(PREFIX)}
    ours = [_our_columns(state, number, row, ranks) for number, row in enumerate(rows)]
    if path.suffix.lower() != ".ris":
        return _write_table(state, rows, ours, path)
    with replacing(path) as partial:
        notes = write_ris(map(_without_old_decision, rows), map(_remarks, ours), partial)
    return [note.replace(partial.name, path.name) for note in notes]


def _joined(labels: Labels) -> str:
    return ";".join(labels) or NO_CLASS


def _our_columns(state: State, number: int, row: Row, ranks: dict[int, int]) -> dict[str, Any]:
    outcome, first = state.outcome(number), state.first_copy[number]
    counted = [d for d in state.history.get(first, ()) if d.number not in state.undone]
    votes = [f"{who}: {_joined(labels)}" for who, labels in outcome.votes.items()]
    notes = [f"{d.labeller}: {d.note}" if d.labeller else d.note for d in counted if d.note]
    stands = outcome.decision
    columns = {
        LABEL: None if outcome.labels is None else _joined(outcome.labels),
        NOTE: None,
        "id": state.ids[number],
        f"{PREFIX}rank": ranks.get(first),
        f"{PREFIX}status": outcome.status,
        f"{PREFIX}labellers": "; ".join(
            dict.fromkeys(
                d.labeller or d.origin for d in counted if d.action in ("label", "settle")
            )
        )
        or None,
        f"{PREFIX}votes": "; ".join(votes) if len(votes) > 1 else None,
        f"{PREFIX}reason": (stands.reason or None) if stands else None,
        f"{PREFIX}notes": " | ".join(notes) or None,
        f"{PREFIX}duplicate_of": None if first == number else state.ids[first],
        f"{PREFIX}file": state.sources[number],
        DECISION: stands.number if stands else None,
        RECORD: record_key([row]),
    }
    if state.positive:
        columns[ASREVIEW] = (
            None if outcome.labels is None else int(state.positive in outcome.labels)
        )
    return columns


def _write_table(
    state: State, rows: list[Row], ours: list[dict[str, Any]], path: Path
) -> list[str]:
    """The column to fill in and the id come first, then the original fields, then the rest."""
    listed: dict[str, bool] = {}
    for row in rows:
        for name, cell in (row.fields or {}).items():
            listed[name] = listed.get(name, False) or not isinstance(cell, str)
    if all(
        (row.fields or {}).get("id", id_) == id_ for row, id_ in zip(rows, state.ids, strict=True)
    ):
        listed.pop("id", None)
    # Tools ignore letter case, so a heading may not be one of fewlabel's in any spelling.
    renamed = {name: f"original_{name}" if name.lower() in ours[0] else name for name in listed}
    cited, numbers = missing_columns(listed), (f"{PREFIX}rank", DECISION, ASREVIEW)
    added = {name: pa.int64() if name in numbers else pa.string() for name in ours[0]}
    originals = {
        renamed[name]: pa.list_(pa.string()) if is_list else pa.string()
        for name, is_list in listed.items()
    }
    leading = {name: added[name] for name in (LABEL, "id", f"{PREFIX}rank")}
    schema = pa.schema(leading | dict.fromkeys(cited, pa.string()) | originals | added)
    # Where files call a field differently, its usual column serves all their records.
    usual = {
        role: next((name for name in listed if name.strip().lower() == role), role)
        for role in NAMES
    }

    def cells(row: Row) -> dict[str, Any]:
        fields: dict[str, Any] = {
            usual[role]: text for role, text in citation(row.fields or {}).items()
        }
        fields |= row.fields or {}
        return {
            renamed.get(name, name): [cell] if listed.get(name) and isinstance(cell, str) else cell
            for name, cell in fields.items()
        }

    def batches() -> Iterator[pa.RecordBatch]:
        for first in range(0, len(rows), _BATCH):
            pairs = zip(rows[first : first + _BATCH], ours[first : first + _BATCH], strict=True)
            yield pa.RecordBatch.from_pylist(
                [cells(row) | columns for row, columns in pairs], schema
            )

    return write_table(batches(), schema, path, {LABEL: list(state.classes)})


def _without_old_decision(row: Row) -> dict[str, Any]:
    fields: dict[str, Any] = dict(row.fields or {})
    notes = [fields["N1"]] if isinstance(fields.get("N1"), str) else fields.get("N1", ())
    return fields | {"N1": [note for note in notes if not note.startswith(("ASReview_", PREFIX))]}


def _remarks(columns: dict[str, Any]) -> list[str]:
    """RIS has no columns of fewlabel's, so they are notes."""
    stood = f", {DECISION}: {columns[DECISION]}" if columns[DECISION] else ""
    remarks = [
        f"{PREFIX * (name == 'id')}{name}: {value}"
        for name, value in columns.items()
        if value is not None and name not in (RECORD, DECISION, ASREVIEW)
    ]
    verdict = {1: ["ASReview_relevant"], 0: ["ASReview_irrelevant"]}.get(
        columns.get(ASREVIEW, -1), []
    )
    return [*remarks, f"{RECORD}: {columns[RECORD]}{stood}", *verdict]
