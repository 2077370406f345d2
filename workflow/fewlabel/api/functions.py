"""`fewlabel.read` and `fewlabel.load`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fewlabel.ingest.records import read_records, records_frame
from fewlabel.ingest.source_settings import reading_settings
from fewlabel.models.saved.folder import load_model
from fewlabel.models.saved.model import Model

if TYPE_CHECKING:
    import pandas as pd

File = str | os.PathLike[str]


def read(files: File | Sequence[File] = (), **options: Any) -> "pd.DataFrame":
    """A row for each record: `id`, `text`, `labels`, `duplicate_of`, then the original fields.

    The options are those of `fewlabel check`. `labels` is a list, or None if the record is
    unlabelled. `attrs["positive"]` is the positive class, and `attrs["notes"]` holds the warnings.
    Bad input raises `InputError`.
    """
    parsed = read_records(reading_settings(files, options))
    frame = records_frame(parsed.rows)
    frame.attrs = {"positive": parsed.columns.positive, "notes": parsed.notes}
    return frame


def load(folder: File) -> Model:
    """The model in `folder`, with `classes_`, `predict(texts)` and `predict_proba(texts)`.

    Loading runs no code from the folder. A damaged folder, or one of a newer format, raises
    `InputError`.
    """
    return load_model(Path(folder))
