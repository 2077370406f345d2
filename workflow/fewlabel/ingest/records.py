"""A user's files as records in memory, with any number of labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fewlabel.core.errors import InputError
from fewlabel.ingest.dataset import checks
from fewlabel.ingest.dataset.combine import read_by_class, read_several
from fewlabel.ingest.dataset.documents import gather_rows
from fewlabel.ingest.duplicates.clusters import duplicate_sets
from fewlabel.ingest.formats.registry import refuse_unused
from fewlabel.ingest.rows import ParsedRows, Row
from fewlabel.ingest.source_settings import EXCLUDE, SourceSettings

if TYPE_CHECKING:
    import pandas as pd


def read_records(settings: SourceSettings) -> ParsedRows:
    """All rows of the settings' files, with the notes that `fewlabel check` would give."""
    paths, columns = [Path(path) for path in settings.path], settings.columns()
    refuse_unused(columns, map(Path, settings.labelled_files()))
    if by_class := [(label, Path(file)) for label, file in settings.class_files().items()]:
        parsed = read_by_class(paths, by_class, settings.included and EXCLUDE, columns)
    elif paths:
        parsed = read_several(paths, columns, need_labels=False)
    else:
        raise InputError("Name a file to read, or a file for each class with `classes=`.")
    if labelled := [rows for rows in gather_rows(parsed.rows) if rows[0].labels is not None]:
        parsed.notes += checks.warnings(labelled, None, parsed.columns.positive)
    return parsed


def first_copies(rows: Sequence[Row]) -> list[int | None]:
    """For each row, the earlier row that it duplicates. Sentences count as whole documents."""
    numbers = {id(row): number for number, row in enumerate(rows)}
    documents, earlier = gather_rows(rows), dict[int, int]()
    for first, *others in duplicate_sets(documents):
        for other in others:
            for row, original in zip(documents[other], documents[first], strict=False):
                earlier[id(row)] = numbers[id(original)]
    return [earlier.get(id(row)) for row in rows]


def records_frame(
    rows: Sequence[Row], duplicate_of: Sequence[str | None] | None = None
) -> "pd.DataFrame":
    """The table that `fewlabel.read` gives.

    An original field named like one of the first four columns is left out if it says the same,
    and otherwise gets the prefix `original_`.
    """
    import pandas as pd

    if duplicate_of is None:
        duplicate_of = [None if first is None else rows[first].id for first in first_copies(rows)]
    columns: dict[str, list[Any]] = {
        "id": [row.id for row in rows],
        "text": [row.text for row in rows],
        "labels": [None if row.labels is None else list(row.labels) for row in rows],
        "duplicate_of": list(duplicate_of),
    }
    for name in dict.fromkeys(name for row in rows for name in row.fields or ()):
        cells = ((row.fields or {}).get(name) for row in rows)
        values = [list(cell) if isinstance(cell, tuple) else cell for cell in cells]
        while columns.setdefault(name, values) != values:
            name = f"original_{name}"
    frame = pd.DataFrame(columns)
    return frame.astype({"labels": object})
