"""A pandas table as a Parquet file, so that it is read just as its file would be."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fewlabel.core.errors import InputError
from fewlabel.ingest.formats.table import Cell, to_cell

if TYPE_CHECKING:
    import pandas as pd

# What messages, and a project's list of sources, call it.
NAME = "DataFrame"


def is_frame(value: Any) -> bool:
    """Whether this is a DataFrame or a Series. Asking does not import pandas."""
    return hasattr(value, "iloc")


def write_frame(frame: "pd.DataFrame | pd.Series", folder: Path) -> Path:
    """Write the cells as a spreadsheet would show them. A named index becomes a column."""
    import pandas as pd
    import pyarrow as pa
    import pyarrow.parquet as pq

    if isinstance(frame, pd.Series):
        frame = frame.to_frame("text" if frame.name is None else frame.name)
    if levels := [name for name in frame.index.names if name is not None and name not in frame]:
        frame = frame.reset_index(levels)
    names = [str(name) for name in frame.columns]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{NAME}: two columns are called {repeated[0]!r}. Rename one of them.")
    columns = {}
    for name, (_, values) in zip(names, frame.items(), strict=True):
        cells = [_cell(value) for value in values]
        try:
            columns[name] = pa.array(_of_one_kind(cells))
        except UnicodeError as error:
            raise InputError(
                f"{NAME}: the column {name!r} holds half of a character. Read its file again, "
                "with the right encoding."
            ) from error
    pq.write_table(pa.table(columns), folder / NAME)
    return folder / NAME


def _cell(value: Any) -> Cell:
    import pandas as pd

    if pd.api.types.is_list_like(value) and not isinstance(value, dict):
        return to_cell(sorted(value, key=str) if isinstance(value, set) else list(value))
    return to_cell(None if pd.isna(value) else value)


def _of_one_kind(cells: list[Cell]) -> list[Any]:
    """In Parquet, a column that has a list has only lists and blanks."""
    if all(isinstance(cell, str) for cell in cells):
        return cells
    return [cell if isinstance(cell, tuple) else (cell,) if cell else None for cell in cells]
