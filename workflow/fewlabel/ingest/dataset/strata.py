"""The time, site and subgroups of each labelled document, which validation divides it by."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import accumulate

from fewlabel.core.errors import InputError
from fewlabel.core.limits import MAX_SUBGROUPS
from fewlabel.ingest.columns import headings
from fewlabel.ingest.columns.dates import Order, read_dates, readings
from fewlabel.ingest.dataset.checks import Documents
from fewlabel.ingest.formats.table import cell_text
from fewlabel.ingest.rows import Row
from fewlabel.ingest.source import InputFile, option, quoted

BLANK = "(blank)"
# The share of the documents that a split by time tests on.
LATER_SHARE = 0.25


@dataclass
class Strata:
    """Lists have an entry for each labelled document."""

    # The values of each subgroup column, and of the site column.
    values: dict[str, list[str]] = field(default_factory=dict)
    site: str | None = None
    # The fold that tests each site, by its name in lower case.
    site_folds: dict[str, int] = field(default_factory=dict)
    time: str | None = None
    date_order: Order | None = None
    first_tested: date | None = None

    def folds(self) -> list[int | None]:
        """The fold that tests each document's site."""
        return [self.site_folds.get(site.casefold()) for site in self.values[self.site or ""]]

    def fold_of(self, row: Row) -> int | None:
        """The fold that tests a row's site."""
        return self.site_folds.get(cell_of(row, self.site).casefold()) if self.site else None

    def may_be_later(self, row: Row) -> bool:
        """Whether a row has a date that is not plainly before the tested period."""
        if not (self.time and self.first_tested and (cell := cell_of(row, self.time))):
            return False
        return max(readings(cell, self.date_order), default=date.max) >= self.first_tested


def read_strata(
    source: InputFile, documents: Documents, blank: Sequence[Row], folds: int
) -> Strata:
    """Read the columns that the options name. A time also sets each row's `split`."""
    columns = source.columns
    strata = Strata(site=columns.site, time=columns.time, date_order=columns.date_order)
    for name in dict.fromkeys([*filter(None, [columns.site]), *columns.subgroup]):
        strata.values[name] = _values(source, documents, name, name == columns.site)
    if columns.site:
        strata.site_folds = _site_folds(source, strata.values[columns.site], folds)
    if columns.time:
        strata.first_tested = _split_by_time(source, documents, blank, columns.time)
    return strata


def cell_of(row: Row, column: str) -> str:
    """A row's cell, also from a file that spells the column's name otherwise."""
    fields = row.fields or {}
    if column not in fields:
        column = next((n for n in fields if headings.fold(n) == headings.fold(column)), column)
    return " ".join(cell_text(fields.get(column, "")).split())


def _cells(source: InputFile, documents: Documents, column: str, needed: bool) -> list[str]:
    """Each document's first filled cell. Only a record that came back from review may have none."""
    cells = [next(filter(None, (cell_of(row, column) for row in rows)), "") for rows in documents]
    if not any(cells):
        known = documents[0][0].fields or {}
        raise source.error(f"no labelled row has a {column!r}. Name one of {quoted(known, 40)}.")
    for rows, cell in zip(documents, cells, strict=True):
        if needed and not cell and rows[0].sampling is None:
            raise source.error(f"{column!r} is blank. Fill it in.", _place(rows[0]))
    return cells


def _place(row: Row) -> str:
    return row.place or f"id {row.id}"


def _values(source: InputFile, documents: Documents, column: str, needed: bool) -> list[str]:
    """Each document's value, in its commonest spelling."""
    cells, usual = _cells(source, documents, column, needed), {"": BLANK}
    for cell, _ in Counter(cells).most_common():
        usual.setdefault(cell.casefold(), cell)
    if len(usual) - 1 > MAX_SUBGROUPS:
        raise source.error(
            f"{column!r} has {len(usual) - 1:,} values, and the limit is {MAX_SUBGROUPS}. "
            "Put them into bands, such as age groups or regions, in a further column."
        )
    return [usual[cell.casefold()] for cell in cells]


def _site_folds(source: InputFile, sites: list[str], folds: int) -> dict[str, int]:
    """A fold for each site. If there are more sites than folds, the smallest share one."""
    sizes = Counter(site for site in sites if site != BLANK)
    if len(sizes) < 2:
        raise source.error(
            f"all labelled rows are from the site {quoted(sizes)}, so none can be left out. Name "
            f"another column with {option('site')}."
        )
    filled, fold_of = [0] * folds, {}
    for site, size in sizes.most_common():
        fold_of[site.casefold()] = fold = filled.index(min(filled))
        filled[fold] += size
    if len(sizes) > folds:
        source.note(
            f"the {len(sizes)} sites are left out in {folds} sets; `folds: {len(sizes)}` leaves "
            "out one at a time"
        )
    return fold_of


def _split_by_time(
    source: InputFile, documents: Documents, blank: Sequence[Row], column: str
) -> date:
    """Put the latest documents in the test split, and return their first day."""
    cells = _cells(source, documents, column, True)
    rows = [*(own[0] for own in documents), *blank]
    cells += [cell_of(row, column) for row in blank]
    places = {cell: _place(row) for row, cell in reversed([*zip(rows, cells, strict=True)]) if cell}
    dates = read_dates(source, column, dict(reversed(places.items())))
    counts = sorted(Counter(dates[cell] for cell in cells[: len(documents)] if cell).items())
    if len(counts) < 2:
        raise InputError(
            f"{source.path}: all labelled rows have the same date in {column!r}, so there is no "
            f"later part to test on. Name another column with {option('time')}."
        )
    earlier = list(accumulate(count for _, count in counts))
    wanted = (1 - LATER_SHARE) * earlier[-1]
    first = counts[1 + min(range(len(counts) - 1), key=lambda n: abs(earlier[n] - wanted))][0]
    for own, cell in zip([*documents, *([row] for row in blank)], cells, strict=True):
        for row in own:
            row.split = "test" if cell and dates[cell] >= first else "train"
    return first
