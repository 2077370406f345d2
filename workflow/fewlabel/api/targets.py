"""Read labels in the forms in which scikit-learn's users give them."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from fewlabel.core.errors import InputError

Form = Literal["single", "lists", "matrix"]


@dataclass
class Targets:
    """Each text's labels as a tuple, or None if it is unlabelled, and how they were given."""

    labels: list[tuple[Any, ...] | None]
    form: Form
    classes: list[Any]


def read_targets(given: Any) -> Targets:
    """Read a label for each text, a list for each text, or a 2-D array of 0 and 1."""
    if sparse.issparse(given) or getattr(given, "ndim", 1) == 2:
        matrix = given.toarray() if sparse.issparse(given) else np.asarray(given)
        if matrix.shape[1] == 1:
            return read_targets(matrix[:, 0])
        if not np.isin(matrix, (0, 1)).all():
            raise InputError("A 2-D array of labels must hold 0 and 1, with a column for a class.")
        rows: list[Any] = [tuple(np.flatnonzero(row).tolist()) for row in matrix]
        return Targets(rows, "matrix", list(range(matrix.shape[1])))
    if isinstance(given, str):
        raise TypeError("expected a label for each text, not one string")
    items = list(given)
    listed = [pd.api.types.is_list_like(item) for item in items]
    rows = [
        tuple(item) if is_list else None if pd.isna(item) else (item,)
        for item, is_list in zip(items, listed, strict=True)
    ]
    classes = list(dict.fromkeys(label for row in rows for label in row or ()))
    return Targets(rows, "lists" if any(listed) else "single", classes)


def sorted_classes(classes: list[Any]) -> list[Any]:
    """The classes in scikit-learn's order."""
    try:
        return sorted(classes)
    except TypeError:
        raise InputError("The labels mix text and numbers. Give them all as text.") from None
