"""What every format is read into: named columns, and records of cells."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from typing import NamedTuple

Cell = str | tuple[str, ...]


class Record(NamedTuple):
    """One record's cells by column name. A cell that is left out is blank."""

    # Where the user can find the record: "line 3", "row 3".
    place: str
    cells: dict[str, Cell]
    # All that the file says of the record, under the file's own names, if `cells` is not that.
    original: dict[str, Cell] | None = None

    @property
    def fields(self) -> dict[str, Cell]:
        """The record as the user gave it."""
        return self.cells if self.original is None else self.original

    def with_cells(self, cells: Mapping[str, Cell]) -> "Record":
        """The record with some cells added or replaced. Its `fields` stay."""
        return Record(self.place, {**self.cells, **cells}, self.fields)

    def text(self, column: str, separator: str = " ") -> str:
        """Give a cell as one string, without the space around it."""
        return cell_text(self.cells.get(column, ""), separator)


@dataclass
class Table:
    """A file's records, which can be gone through once."""

    # The columns that are known beforehand. Records may bring more.
    names: list[str]
    records: Iterator[Record]
    # Whether the names are the file's own, and not those that fewlabel gives the format.
    headed: bool = False


def cell_values(cell: str | Sequence[str]) -> Sequence[str]:
    """A cell's values, whether it has one or several."""
    return (cell,) if isinstance(cell, str) else cell


def cell_text(cell: Cell, separator: str = " ") -> str:
    """A cell as one string, without the space around it."""
    return (cell if isinstance(cell, str) else separator.join(cell)).strip()


def to_cell(value: object) -> Cell:
    """Turn a typed value into a cell."""
    return tuple(map(to_text, value)) if isinstance(value, list) else to_text(value)


def to_text(value: object) -> str:
    """Write a typed value as a spreadsheet shows it."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bytes():
            return value.decode("utf-8", "backslashreplace")
        case float() if value != value:  # NaN, which is how pandas writes a blank.
            return ""
        case float() if value.is_integer():
            return str(int(value))
        case datetime() if value.time() == time.min:
            return value.date().isoformat()
        case dict() | list():
            return json.dumps(value, ensure_ascii=False, default=str)
        case _:
            return str(value)
