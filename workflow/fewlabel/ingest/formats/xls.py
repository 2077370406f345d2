"""Excel's workbooks from before 2007, which Web of Science still exports."""

import io
from collections.abc import Iterator
from functools import partial
from typing import Any

from fewlabel.core.errors import InputError
from fewlabel.ingest.formats.grid import GridRow, read_grid
from fewlabel.ingest.formats.sheets import choose_sheet, shown
from fewlabel.ingest.formats.table import Table
from fewlabel.ingest.source import InputFile

# Files called .xls are often plain text, so only the content counts.
SUFFIXES = ()
OPTIONS = ("sheet",)

# A sheet has 65,536 rows at most, and the whole file is held in memory.
_MAX_BYTES = 256 << 20


def recognises(source: InputFile) -> bool:
    """Recognise an old Office file by its signature."""
    return source.first_bytes(4) == b"\xd0\xcf\x11\xe0"


def read(source: InputFile) -> Table:
    """Read the rows below the header of the one sheet that holds the table."""
    import xlrd

    if len(content := source.first_bytes(_MAX_BYTES)) == _MAX_BYTES:
        raise source.error("the workbook is past the limit of 256 MB for .xls. Save it as CSV.")
    try:
        book = xlrd.open_workbook(
            file_contents=content, logfile=io.StringIO(), formatting_info=True, ragged_rows=True
        )
        sheets = {sheet.name: partial(_rows, book, sheet) for sheet in book.sheets()}
        visible = [sheet.name for sheet in book.sheets() if not sheet.visibility]
        rows = list(sheets[choose_sheet(source, sheets, visible)]())
    except InputError:
        raise
    except Exception as error:  # xlrd lets through whatever a damaged file causes.
        raise source.error(
            f"this is an Office file but no .xls workbook, or it is damaged or has a password "
            f"({error}). Save it as .xlsx or CSV."
        ) from error
    return read_grid(source, iter(rows), aligned=True)


def _rows(book: Any, sheet: Any) -> Iterator[GridRow]:
    for number, cells in enumerate(sheet.get_rows(), 1):
        row = [shown(_value(book, cell), _format(book, cell)) for cell in cells]
        if any(map(str.strip, row)):
            yield f"row {number}", row


def _format(book: Any, cell: Any) -> str:
    found = book.format_map.get(book.xf_list[cell.xf_index].format_key)
    return (found and found.format_str) or ""


def _value(book: Any, cell: Any) -> object:
    import xlrd

    if cell.ctype == xlrd.XL_CELL_DATE:
        return xlrd.xldate_as_datetime(cell.value, book.datemode)
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code[cell.value]
    return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
