"""`fewlabel.read` and `fewlabel.load`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fewlabel.models.saved.folder import load_model
from fewlabel.models.saved.model import Model

if TYPE_CHECKING:
    import pandas as pd

File = str | os.PathLike[str]


def read(
    files: "File | pd.DataFrame | Sequence[File | pd.DataFrame]" = (), **options: Any
) -> "pd.DataFrame":
    """Read files as the command line does, whatever their format.

    Args:
        files: The path of a file or folder, a DataFrame, or a list of those.
        **options: The flags of `fewlabel check`, where its guesses are wrong. For example,
            `text` and `label` name columns, `positive` names the wanted one of two classes, and
            `label_map` is a dict of labels to rename.

    Returns:
        A row for each record, with `id`, `text`, `labels`, `duplicate_of` and the original
        fields. `labels` is a list, or None if the record is unlabelled. `attrs["positive"]` is the
        positive class, and `attrs["notes"]` holds the warnings.

    Raises:
        InputError: If a file or an option is wrong. The message names the place and the fix.
    """
    # Imported here, since a model is loaded in places that lack the readers' libraries.
    from fewlabel.ingest.records import read_records, records_frame
    from fewlabel.ingest.source_settings import reading_settings

    parsed = read_records(reading_settings(files, options))
    frame = records_frame(parsed.rows)
    frame.attrs = {"positive": parsed.columns.positive, "notes": parsed.notes}
    return frame


def load(folder: File) -> Model:
    """Load a saved model. This runs no code from the folder.

    Args:
        folder: A run's `results/models/NAME`, or what `TextClassifier.save` wrote.

    Returns:
        A model with `classes_`, `predict(texts)`, which gives a list of labels for each text,
        `predict_proba(texts)`, which has a column for each class, `explain` and `flags`.

    Raises:
        InputError: If the folder is missing, is damaged, or has a newer format.
    """
    return load_model(Path(folder))
