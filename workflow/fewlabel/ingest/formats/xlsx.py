"""Excel workbooks."""

import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache, partial
from typing import IO, Any

from fewlabel.core.errors import InputError
from fewlabel.core.limits import MAX_FILE_BYTES, MAX_LINES, MAX_RECORD_CHARACTERS, MAX_RECORDS
from fewlabel.ingest.formats.grid import GridRow, is_blank, read_grid
from fewlabel.ingest.formats.sheets import choose_sheet, shown
from fewlabel.ingest.formats.size_limits import scan, too_large, too_long, too_many
from fewlabel.ingest.formats.table import Record, Table
from fewlabel.ingest.source import InputFile

SUFFIXES = (".xlsx", ".xlsm")
OPTIONS = ("sheet",)

# How Excel stores a control character, such as the carriage return of a pasted line break,
# and the underscore of a text that only looks like such a code.
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F]|005F)_")


def recognises(source: InputFile) -> bool:
    """Recognise a workbook by the parts that its archive starts with."""
    start = source.first_bytes(1 << 16)
    return start.startswith(b"PK\x03\x04") and b"xl/" in start


def read(source: InputFile) -> Table:
    """Read the rows below the header of the one sheet that holds the table."""
    return Table([], _records(source), headed=True)


def _records(source: InputFile) -> Iterator[Record]:
    with source.open_seekable() as file:
        try:
            _check_size(source, file)
            with closing(_load(file, results=False)) as book:
                sheets = {sheet.title: partial(_filled_rows, sheet) for sheet in book.worksheets}
                visible = [
                    sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"
                ]
                title = choose_sheet(source, sheets, visible)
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


def _check_size(source: InputFile, file: IO[bytes]) -> None:
    """Refuse parts that unpack to too much. Only the sheets are streamed, a row at a time."""
    with zipfile.ZipFile(file) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
        if sum(part.file_size for part in parts) > MAX_FILE_BYTES:
            raise too_large(source)
        for part in (part for part in parts if part.file_size > MAX_RECORD_CHARACTERS):
            sheet = "worksheets/" in part.filename
            with archive.open(part) as content:
                found = scan(content, b"row" if sheet else b"si>", MAX_LINES)
            if found.longest > MAX_RECORD_CHARACTERS:
                raise too_long(source, None)
            if found.marks > MAX_LINES:
                raise too_large(source)
            with archive.open(part) as content:
                if sheet and scan(content, b"</row>", MAX_RECORDS).marks > MAX_RECORDS:
                    raise too_many(source)


def _filled_rows(sheet: Any) -> Iterator[GridRow]:
    rows = (("", [_shown(cell) for cell in cells]) for cells in _cells(sheet))
    return (row for row in rows if not is_blank(row[1]))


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
    if isinstance(value := cell.value, str):
        value = _ESCAPED_CONTROL.sub(lambda code: chr(int(code[1], 16)), value)
    return shown(value, cell.number_format if isinstance(value, int | float) else "")
