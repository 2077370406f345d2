"""Records' texts and fields, as the store keeps them."""

import json
from collections.abc import Iterable
from typing import Any

from fewlabel.ingest.rows import Row
from fewlabel.project.store.database import Store

_SELECT = "SELECT record, text, document, details, {} FROM versions JOIN records "
_SELECT += "ON record = records.number"


def add_version(store: Store, record: int, row: Row) -> None:
    """Make a row the present version of a record."""
    details = [row.id, row.group, row.keywords, row.identifiers, *row.traits]
    store.insert("versions", record=record, text=row.text, details=details, fields=row.fields or {})


def all_versions(store: Store, fields: bool = True) -> list[tuple[int, Row]]:
    """Every version with its record's number, oldest first."""
    select = _SELECT.format("fields" if fields else "NULL")
    return [(row[0], _row(*row[1:])) for row in store.query(f"{select} ORDER BY versions.number")]


def read_rows(store: Store, records: Iterable[int] | None = None, fields: bool = True) -> list[Row]:
    """Some records or all, as they are now: with their files' ids, and with no labels."""
    if records is None:
        return list(dict(all_versions(store, fields)).values())
    select = _SELECT.format("fields" if fields else "NULL")
    select += " WHERE record = ? ORDER BY versions.number DESC LIMIT 1"
    with store.transaction(write=False):
        return [_row(*store.query(select, [int(record)])[0][1:]) for record in records]


def _row(text: str, document: str | None, details: str, fields: str | None) -> Row:
    id_, group, keywords, identifiers, *traits = json.loads(details)
    cells: dict[str, Any] = json.loads(fields or "{}")
    return Row(
        id_,
        text,
        document=document,
        group=group,
        keywords=tuple(keywords),
        fields={
            name: tuple(cell) if isinstance(cell, list) else cell for name, cell in cells.items()
        },
        identifiers=tuple(identifiers),
        traits=tuple(traits),
    )
