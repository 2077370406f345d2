"""Records' original fields as the columns of a table."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from fewlabel.core.storage import tables


def find_fields(records: Iterable[Mapping[str, Any]]) -> dict[str, bool]:
    """Each field that any record has, and whether any has a list there."""
    found: dict[str, bool] = {}
    for fields in records:
        for name, cell in fields.items():
            found[name] = found.get(name, False) or isinstance(cell, list | tuple)
    return found


def field_types(fields: Mapping[str, bool]) -> dict[str, pa.DataType]:
    """The type of each column."""
    return {name: tables.STRINGS if listed else pa.string() for name, listed in fields.items()}


def field_columns(
    fields: Mapping[str, bool], records: Sequence[Mapping[str, Any]]
) -> dict[str, list[Any]]:
    """The cells of each column. Among lists, a single value becomes one."""
    return {
        name: [
            [cell] * bool(cell) if listed and isinstance(cell, str) else cell
            for cell in (record.get(name) for record in records)
        ]
        for name, listed in fields.items()
    }
