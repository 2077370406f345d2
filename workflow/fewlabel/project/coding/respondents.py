"""Who counts in a share, in which group, and with what weight."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fewlabel.core.errors import InputError
from fewlabel.core.limits import MAX_SUBGROUPS
from fewlabel.core.settings import suggest
from fewlabel.ingest.columns.headings import fold
from fewlabel.ingest.dataset.groups import group_key
from fewlabel.ingest.dataset.strata import BLANK, cell_of
from fewlabel.ingest.rows import Row
from fewlabel.project.state import State

# A number with a decimal point, and perhaps marks between its thousands.
_NUMBER = re.compile(r"\+?(\d+|[1-9]\d{0,2}([, '’]\d{3})+)?(\.\d*)?([eE][-+]?\d{1,2})?")
_SWAPPED_MARKS = str.maketrans(".,", ",.")


@dataclass
class Respondents:
    """One entry for each record that is no duplicate. Equal answers are each an entry."""

    # The record whose label each one has.
    labelled_as: np.ndarray
    weights: np.ndarray
    # The entries of each group.
    groups: dict[str, np.ndarray]

    @classmethod
    def of(cls, state: State, by: str | None, weight: str | None) -> "Respondents":
        """Read the groups and the weights from the columns of these names."""
        firsts = state.records.grouped_by(("duplicate",))
        own = sorted(set(firsts))
        rows = state.rows() if by is not None or weight is not None else []

        def cells(column: str) -> list[str]:
            """Each one's latest filled cell, among its duplicates: a later file corrects."""
            _check_column(rows, column)
            filled: dict[int, str] = {}
            for first, row in zip(firsts, rows, strict=True):
                filled[first] = cell_of(row, column) or filled.get(first, "")
            return [filled[record] for record in own]

        weights = np.ones(len(own))
        if weight is not None:
            weights = read_weights(cells(weight), weight, [state.records.ids[n] for n in own])
        groups = {} if by is None else _groups(cells(by), by)
        return cls(np.array(state.records.first_copy, np.int64)[own], weights, groups)

    def by_record(self, entries: np.ndarray | slice = slice(None)) -> tuple[np.ndarray, np.ndarray]:
        """The records whose labels these entries have, and the weight behind each."""
        totals = np.bincount(self.labelled_as[entries], self.weights[entries])
        return np.flatnonzero(totals), totals[totals > 0]


def column_names(rows: Sequence[Row]) -> list[str]:
    """The records' original columns."""
    return list(dict.fromkeys(name for row in rows for name in row.fields or ()))


def _check_column(rows: Sequence[Row], column: object) -> None:
    if not isinstance(column, str):
        raise InputError(f"Name one column of the records, not {column!r}.")
    names = column_names(rows)
    if column not in names and fold(column) not in map(fold, names):
        raise InputError(f"The records have no column {column!r}. {suggest(column, names)}")


def _groups(cells: list[str], column: str) -> dict[str, np.ndarray]:
    """Values that differ only as typed are one group, under its commonest spelling."""
    usual = {"": BLANK}
    for cell, _ in Counter(cells).most_common():
        usual.setdefault(_key(cell), cell)
    if len(usual) - 1 > MAX_SUBGROUPS:
        raise InputError(
            f"{column!r} has {len(usual) - 1:,} values, and the limit is {MAX_SUBGROUPS}. "
            "Put them into bands, such as age groups or regions, in a further column."
        )
    members: dict[str, list[int]] = {}
    for entry, cell in enumerate(cells):
        members.setdefault(usual[_key(cell)], []).append(entry)
    return {name: np.array(members[name]) for name in sorted(members, key=_natural_order)}


def _key(cell: str) -> str:
    return group_key(unicodedata.normalize("NFKC", cell))


def _natural_order(name: str) -> tuple[bool, list[str]]:
    """Ward 9 comes before ward 10, and the blank group last."""
    parts = re.split(r"(\d+)", name.casefold())
    return name == BLANK, [part.zfill(20) if part.isdecimal() else part for part in parts]


def read_weights(cells: Sequence[str], column: str, ids: Sequence[str]) -> np.ndarray:
    """Numbers from 0, with a decimal point or a decimal comma throughout."""
    cells = [unicodedata.normalize("NFKC", cell) for cell in cells]
    with_point = [_number(cell) for cell in cells]
    with_comma = [_number(cell.translate(_SWAPPED_MARKS)) for cell in cells]
    readings = sorted([with_point, with_comma], key=lambda numbers: numbers.count(None))
    if None in readings[0]:
        place = readings[0].index(None)
        held = f"is {cells[place]!r}" if cells[place] else "is blank"
        raise InputError(
            f"The weight of the record {ids[place]!r} {held}. Give each record a number from 0 in "
            f"the column {column!r}, all written alike, and add the corrected file. A weight of 0 "
            "leaves a record out."
        )
    weights = np.array(readings[0], float)
    if not weights.any():
        raise InputError(f"All weights in the column {column!r} are 0. Name another column.")
    # 1,250 beside 980 may be either. Points alone are decimal, as every program writes them.
    if None not in readings[1] and any("," in cell for cell in cells):
        other = np.array(readings[1], float)
        if not np.allclose(weights / weights.sum(), other / other.sum(), 1e-9, 0):
            place = next(n for n, cell in enumerate(cells) if "," in cell)
            raise InputError(
                f"The weight {cells[place]!r} of the record {ids[place]!r} may be "
                f"{with_point[place]:g} or {with_comma[place]:g}. Write the column {column!r} "
                "with decimal points and no mark between thousands, and add the corrected file."
            )
    return weights


def _number(cell: str) -> float | None:
    if not _NUMBER.fullmatch(cell) or not re.match(r"\+?\.?\d", cell) or len(cell) > 40:
        return None
    return float(re.sub(r"[^\d.eE+-]", "", cell))
