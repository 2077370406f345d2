"""From rows of cells, as in a spreadsheet, to a table: finding the header and what is under it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from fewlabel.ingest import headings
from fewlabel.ingest.formats.table import Record, Table
from fewlabel.ingest.source import Source, option, quoted

# A row's place in the file, and its cells.
GridRow = tuple[str, list[str]]

SAMPLE_ROWS = 50
_MAX_HEADING_WORDS = 5


def is_blank(cells: Sequence[str]) -> bool:
    """Tell whether a row has nothing in it."""
    return not any(map(str.strip, cells))


def count_headings(source: Source, cells: Sequence[str]) -> int:
    """Count the cells that are a usual column name, or one that the options name."""
    known = headings.KNOWN | set(map(headings.meaning, source.columns.named()))
    return sum(headings.meaning(cell) in known for cell in cells if len(cell) < 500)


def find_header(source: Source, rows: Sequence[list[str]]) -> int:
    """Find the first row of the table proper, below any titles, among rows that are not blank."""
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in rows]
    usual = Counter(filled).most_common(1)[0][0]
    first_full = next(i for i, count in enumerate(filled) if count >= usual)
    known = [count_headings(source, cells) for cells in rows]
    # Below the first full row, one heading alone may be a value, such as a class called "report".
    candidates = [i for i, count in enumerate(known) if count > (i > first_full)]
    if candidates:
        return max(candidates, key=known.__getitem__)
    return next((i for i, count in enumerate(filled) if count >= max(2, usual / 2)), first_full)


def read_grid(source: Source, rows: Iterator[GridRow]) -> Table:
    """Name the columns from the header, and make a record of each row below it."""
    sample = list(
        islice((row for row in rows if not is_blank(row[1]) or row[1] == [""]), SAMPLE_ROWS)
    )
    filled = [row for row in sample if not is_blank(row[1])]
    if not filled:
        return Table([], iter(()))
    place, header = filled[find_header(source, [cells for _, cells in filled])]
    start = sample.index((place, header))
    below = sample[start + 1 :]
    if _is_data(source, header, [cells for _, cells in below]):
        source.note("there is no header, so the columns are called 'column 1' and so on")
        header, below = [""] * max(len(cells) for _, cells in sample), sample
    elif place != filled[0][0]:
        source.note(f"the header is on {place}, and what is above it was passed over")
    names = _unique_names(source, header)
    return Table(names, _records(source, header, names, chain(below, rows)))


def _is_data(source: Source, first: list[str], below: list[list[str]]) -> bool:
    """Tell a first row that is a record from one that is a header."""
    if count_headings(source, first):
        return False
    return any(
        len(cell.split()) > _MAX_HEADING_WORDS or any(row[i : i + 1] == [cell] for row in below)
        for i, cell in enumerate(first)
        if cell.strip()
    )


def _unique_names(source: Source, header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {number}"
        while name in names:
            source.note(f"a second column called {name!r} is known as '{name} ({number})'")
            name = f"{name} ({number})"
        names[name] = None
    return list(names)


def _records(
    source: Source, header: list[str], names: list[str], rows: Iterator[GridRow]
) -> Iterator[Record]:
    for place, cells in rows:
        # In a file of one column, "" is how an empty text is told from an empty row.
        if is_blank(cells) and not (cells == [""] and len(names) == 1):
            continue
        if cells == header:
            source.note("a repeat of the header was passed over", place)
        elif len(cells) > len(names) and not is_blank(extra := cells[len(names) :]):
            raise source.error(
                f"there are more cells than the header's {len(names)}: {quoted(extra)}. Give "
                "every column a heading, put quotation marks around a text that holds the "
                f"delimiter, or name the delimiter with {option('delimiter')}.",
                place,
            )
        else:
            yield Record(place, dict(zip(names, cells, strict=False)))
