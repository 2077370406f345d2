"""Read labels in the forms in which scikit-learn's users give them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from fewlabel.core.errors import InputError
from fewlabel.models.saved.label_form import Form


class FitError(InputError, ValueError):
    """Bad data for a fit. scikit-learn's tools expect a ValueError."""


@dataclass
class Targets:
    """Each text's labels as a tuple, or None if it is unlabelled, and how they were given."""

    labels: list[tuple[Any, ...] | None]
    form: Form
    classes: list[Any]


def read_targets(given: Any) -> Targets:
    """Read a label for each text, a list for each text, or a 2-D array of 0 and 1."""
    if given is None:
        raise FitError("A classifier requires y to be passed, but the target y is None.")
    if hasattr(given, "__array__") and not hasattr(given, "ndim"):
        given = np.asarray(given)
    if sparse.issparse(given) or getattr(given, "ndim", 1) == 2:
        matrix = given.toarray() if sparse.issparse(given) else np.asarray(given)
        if matrix.shape[1] == 1:
            return read_targets(matrix[:, 0])
        if not np.isin(matrix, (0, 1)).all():
            raise FitError("A 2-D array of labels must hold 0 and 1, with a column for a class.")
        rows: list[Any] = [tuple(np.flatnonzero(row).tolist()) for row in matrix]
        return Targets(rows, "matrix", list(range(matrix.shape[1])))
    if isinstance(given, str):
        raise TypeError("expected a label for each text, not one string")
    items = list(given)
    listed = [pd.api.types.is_list_like(item) for item in items]
    rows = [
        tuple(filter(_is_label, item)) if is_list else (item,) if _is_label(item) else None
        for item, is_list in zip(items, listed, strict=True)
    ]
    classes = list(dict.fromkeys(label for row in rows for label in row or ()))
    for label in classes:
        if isinstance(label, float | np.floating) and not float(label).is_integer():
            raise FitError(
                f"Unknown label type: continuous. {label} is a measurement, not a class. Put the "
                "numbers in classes first, as `pandas.cut` does, or give the labels as text."
            )
    if all(listed) and _is_matrix(rows, classes):
        return read_targets(np.array(rows))
    return Targets(rows, "lists" if any(listed) else "single", classes)


def _is_matrix(rows: list[Any], classes: list[Any]) -> bool:
    """Whether lists are the rows of a matrix of 0 and 1. A list of labels would repeat none."""
    is_grid = len({len(row) for row in rows}) == 1 and set(classes) <= {0, 1}
    return is_grid and any(len(set(row)) < len(row) for row in rows)


def _is_label(value: Any) -> bool:
    """A blank is no label, as in a file."""
    return bool(value.strip()) if isinstance(value, str) else not pd.isna(value)


def sorted_classes(classes: list[Any]) -> list[Any]:
    """The classes in scikit-learn's order."""
    try:
        return sorted(classes)
    except TypeError:
        raise FitError("The labels mix text and numbers. Give them all as text.") from None
