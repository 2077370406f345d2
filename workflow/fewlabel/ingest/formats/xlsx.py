"""Excel workbooks."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache
from itertools import islice
from typing import IO, Any

from fewlabel.core.errors import InputError
from fewlabel.ingest import headings
from fewlabel.ingest.formats.grid import SAMPLE_ROWS, GridRow, count_headings, is_blank, read_grid
from fewlabel.ingest.formats.table import Record, Table, to_text
from fewlabel.ingest.source import InputFile, option, quoted

SUFFIXES = (".xlsx", ".xlsm")

# How Excel stores a control character, such as the carriage return of a pasted line break,
# and the underscore of a text that only looks like such a code.
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F]|005F)_")
_ZERO_PADDED = re.compile(r"00+")


def recognises(source: InputFile) -> bool:
    """Tell a workbook by the parts that its archive starts with."""
    start = source.first_bytes(1 << 16)
    return start.startswith(b"PK\x03\x04") and b"xl/" in start


def read(source: InputFile) -> Table:
    """Read the rows below the header of the one sheet that holds the table."""
    return Table([], _records(source), headed=True)


def _records(source: InputFile) -> Iterator[Record]:
    with source.open_seekable() as file:
        try:
            with closing(_load(file, results=False)) as book:
                title = _choose_sheet(source, book)
                results = cache(lambda: enumerate(_cells(_load(file, results=True)[title]), 1))
                rows = (row for row in _rows(source, book[title], results) if not is_blank(row[1]))
                yield from read_grid(source, rows, aligned=True).records
        except InputError:
            raise
        except Exception as error:  # openpyxl lets through whatever a damaged part causes.
            raise source.error(
                f"this is not an .xlsx workbook, or it is damaged or has a password ({error}). "
                "Open it in a spreadsheet program and save it as .xlsx or CSV."
            ) from error


def _load(file: IO[bytes], *, results: bool) -> Any:
    """Open a workbook to stream its formulas or else their results: openpyxl gives only one."""
    import openpyxl

    # It warns of the styles and extensions that it would lose on saving.
    warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
    return openpyxl.load_workbook(file, read_only=True, data_only=results, keep_links=False)


def _cells(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # Some programs record a size that would cut rows off.
    return sheet.iter_rows()


def _choose_sheet(source: InputFile, book: Any) -> str:
    titles = [sheet.title for sheet in book.worksheets]
    if (given := source.columns.sheet) is not None:
        for title in titles:
            if headings.fold(title) == headings.fold(given):
                return title
        if source.strict:
            raise source.error(
                f"there is no sheet {given!r}. Set {option('sheet')} to one of {quoted(titles)}."
            )
    tops = {sheet.title: _top(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}
    filled = [title for title, rows in tops.items() if rows]
    known = {title: max(count_headings(source, row) for row in tops[title]) for title in filled}
    # A sheet of notes may mention one heading in a row, but hardly two.
    best = min(2, max(known.values(), default=0))
    tables = [title for title in filled if known[title] >= best] or titles[:1]
    if len(tables) > 1:
        raise source.error(f"which sheet: {quoted(tables)}? Name one with {option('sheet')}.")
    if len(filled) > 1:
        source.note(f"only the sheet {tables[0]!r} was read; {option('sheet')} names another")
    return tables[0]


def _top(sheet: Any) -> list[list[str]]:
    rows = ([_shown(cell) for cell in cells] for cells in _cells(sheet))
    return list(islice((row for row in rows if not is_blank(row)), SAMPLE_ROWS))


def _rows(
    source: InputFile, sheet: Any, results: Callable[[], Iterator[tuple[int, tuple[Any, ...]]]]
) -> Iterator[GridRow]:
    """Yield the rows as shown. `results` runs through the sheet again, if it has formulas."""
    for number, cells in enumerate(_cells(sheet), 1):
        place = f"row {number}"
        if any(cell.data_type == "f" for cell in cells):
            computed = next(row for index, row in results() if index == number)
            cells = tuple(
                _result(source, place, *pair) for pair in zip(cells, computed, strict=True)
            )
        yield place, [_shown(cell) for cell in cells]


def _result(source: InputFile, place: str, written: Any, computed: Any) -> Any:
    if written.data_type == "f" and computed.value is None and computed.data_type == "n":
        source.note("formulas that were saved without a result were read as text", place)
        return written
    return computed


def _shown(cell: Any) -> str:
    text = to_text(cell.value)
    if isinstance(cell.value, str):
        text = _ESCAPED_CONTROL.sub(lambda code: chr(int(code[1], 16)), text)
        return text.replace("\r\n", "\n")
    if text.isdigit() and _ZERO_PADDED.fullmatch(cell.number_format):
        return text.zfill(len(cell.number_format))
    return text
