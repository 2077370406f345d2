"""From rows of cells, as in a spreadsheet, to a table: finding the header and what is under it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, dropwhile, islice

from fewlabel.core.limits import MAX_COLUMNS
from fewlabel.ingest.columns import headings
from fewlabel.ingest.exporters.known import MARKS, recognise
from fewlabel.ingest.formats.table import Record, Table
from fewlabel.ingest.source import InputFile, option, quoted

# A row's place in the file, and its cells.
GridRow = tuple[str, list[str]]

SAMPLE_ROWS = 50
_MAX_HEADING_WORDS = 5
_TOTALS = re.compile(r"(grand )?totals?:?\t[\d\s.,%-]+", re.IGNORECASE)


def is_blank(cells: Sequence[str]) -> bool:
    """Tell whether a row has nothing in it."""
    return not any(map(str.strip, cells))


def count_headings(source: InputFile, cells: Sequence[str]) -> int:
    """Count the cells that are a usual column name, or one that the options name."""
    known = headings.KNOWN | MARKS | set(map(headings.meaning, source.columns.named()))
    return sum(headings.meaning(cell) in known for cell in cells if len(cell) < 500)


def find_header(source: InputFile, rows: Sequence[list[str]]) -> int:
    """Find the first row of the table proper, below any titles, among rows that are not blank."""
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in rows]
    usual = Counter(filled).most_common(1)[0][0]
    first_full = next(i for i, count in enumerate(filled) if count >= usual)
    known = [count_headings(source, cells) for cells in rows]
    # Below the first full row, one heading alone may be a value, such as a class called "report".
    candidates = [i for i, count in enumerate(known) if count > (i > first_full)]
    # An exporter may add a second header, with more of the usual words, below its own.
    if marked := [i for i in candidates if recognise(rows[i], ())]:
        return marked[0]
    if candidates:
        return max(candidates, key=known.__getitem__)
    return next((i for i, count in enumerate(filled) if count >= max(2, usual / 2)), first_full)


def read_grid(source: InputFile, rows: Iterator[GridRow], *, aligned: bool = False) -> Table:
    """Name the columns from the header, and make a record of each row below it.

    Unless cells are `aligned`, as in a workbook, a row that is longer than the header has
    probably been cut in the wrong places.
    """
    # A lone "" marks an empty text in a file of one column, as opposed to an empty row.
    rows = (row for row in rows if not is_blank(row[1]) or row[1] == [""])
    sample = list(islice(dropwhile(lambda row: is_blank(row[1]), rows), SAMPLE_ROWS))
    for place, cells in sample:
        if len(cells) > MAX_COLUMNS:
            raise source.error(
                f"there are more than the limit of {MAX_COLUMNS:,} columns. Remove some.", place
            )
    if not sample:
        return Table([], iter(()))
    filled = [row for row in sample if not is_blank(row[1])]
    place, header = filled[find_header(source, [cells for _, cells in filled])]
    below = sample[sample.index((place, header)) + 1 :]
    if _is_data(source, header, [cells for _, cells in below if cells != header]):
        source.note("there is no header, so the columns are called 'column 1' and so on")
        header, below = [""] * len(header), sample
    elif place != sample[0][0]:
        source.note(f"the header is on {place}, and what is above it was passed over")
    names = _unique_names(source, header)
    body = _without_totals(source, _without_repeats(source, header, chain(below, rows)))
    return Table(names, _records(source, names, body, aligned), any(header))


def _is_data(source: InputFile, first: list[str], below: list[list[str]]) -> bool:
    """Decide whether the first row is a record or a header."""
    recurring = {
        cell
        for i, cell in enumerate(first)
        if cell.strip() and any(row[i : i + 1] == [cell] for row in below)
    }
    if count_headings(source, [cell for cell in first if cell not in recurring]):
        return False
    has_prose = any(len(cell.split()) > _MAX_HEADING_WORDS for cell in first)
    # A heading such as "include" may well be among its own column's values.
    return has_prose or len(recurring) > count_headings(source, list(recurring))


def _unique_names(source: InputFile, header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {number}"
        while name in names:
            source.note(f"a second column called {name!r} is known as '{name} ({number})'")
            name = f"{name} ({number})"
        names[name] = None
    return list(names)


def _without_repeats(
    source: InputFile, header: list[str], rows: Iterable[GridRow]
) -> Iterator[GridRow]:
    for place, cells in rows:
        if cells == header and len(header) > 1:
            source.note("a repeat of the header was passed over", place)
        else:
            yield place, cells


def _without_totals(source: InputFile, rows: Iterator[GridRow]) -> Iterator[GridRow]:
    """Leave out a last row that has only the word "Total" and numbers."""
    last = next(rows, None)
    if last is None:
        return
    for row in rows:
        yield last
        last = row
    if _TOTALS.fullmatch("\t".join(last[1]).strip()):
        source.note(f"the totals on {last[0]} were passed over")
    else:
        yield last


def _records(
    source: InputFile, names: list[str], rows: Iterable[GridRow], aligned: bool
) -> Iterator[Record]:
    for place, cells in rows:
        if len(cells) != len(names):
            if is_blank(cells):
                continue
            if not aligned:
                _check_width(source, place, cells, len(names))
            elif not is_blank(cells[len(names) :]):
                source.note("cells to the right of the last heading were passed over", place)
        yield Record(place, dict(zip(names, cells, strict=False)))


def _check_width(source: InputFile, place: str, cells: list[str], width: int) -> None:
    if not is_blank(cells[width:]):
        raise source.error(
            f"there are more cells than the header's {width}: {quoted(cells[width:])}. Give "
            "every column a heading, put quotation marks around a text that holds the "
            f"delimiter, or name the delimiter with {option('delimiter')}.",
            place,
        )
    if len(cells) != width + 1:  # some programs end each row with the delimiter
        source.note(f"not every row has the header's {width} cells; check their alignment", place)
