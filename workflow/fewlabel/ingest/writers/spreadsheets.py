"""CSV and xlsx that a spreadsheet program opens safely, whatever the texts hold."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count, islice, zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa

from fewlabel.ingest.formats.formulas import guard

# Excel's limits. It counts a cell in UTF-16 code units, and a sheet's rows with the header.
CELL_UNITS = 32_767
SHEET_ROWS = 1_048_576

CUT_MARK = " […cut]"
# The values that a column's drop-down offers. They are on a hidden sheet, since a list that is
# written into the rule may have no commas, and 255 characters at most.
Choices = Mapping[str, Sequence[str]]
_CHOICES_SHEET = "choices"
# Columns are as wide as suits this many rows.
_SAMPLE_ROWS = 50
# What XML cannot hold. Tabs and line breaks are text.
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_FIRST_CONTROL_PICTURE = 0x2400
# Excel would read "_x0041_" as "A", unless its underscore is itself written as a code.
_CHARACTER_CODE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")


def write_csv(batches: Iterable[pa.RecordBatch], schema: pa.Schema, path: Path) -> list[str]:
    """Write UTF-8 with a byte-order mark, without which Excel assumes another encoding."""
    cells = _Cells()
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        for row in chain([schema.names], _rows(batches, schema)):
            values = cells.fit(row)
            guarded = [guard(value) if isinstance(value, str) else value for value in values]
            if guarded != values:
                cells.note("cells that look like formulas start with an apostrophe")
            writer.writerow(guarded)
    if cells.rows > SHEET_ROWS:
        cells.notes.append(f"a spreadsheet program will show only the first {SHEET_ROWS:,} rows")
    return cells.notes


def write_xlsx(
    batches: Iterable[pa.RecordBatch], schema: pa.Schema, path: Path, choices: Choices | None = None
) -> list[str]:
    """Write a workbook that is ready to read, going on to further sheets when one is full."""
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font

    book, cells, rows = Workbook(write_only=True), _Cells(), _rows(batches, schema)
    header = cells.fit(schema.names)
    ahead, choices = list(islice(rows, _SAMPLE_ROWS)), choices or {}
    widths = [_width(name, [row[n] for row in ahead]) for n, name in enumerate(schema.names)]
    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(bold=True)
    for number in count(1):
        sheet = book.create_sheet(f"Sheet{number}")
        _lay_out(sheet, dict(zip(schema.names, widths, strict=True)), choices)
        try:
            sheet.append([_cell(sheet, name, font=bold) for name in header])
            rows = chain(ahead, rows)
            for values in map(cells.fit, islice(rows, SHEET_ROWS - 1)):
                sheet.append([_cell(sheet, value, alignment=wrapped) for value in values])
        finally:
            sheet.close()
        if not (ahead := list(islice(rows, 1))):
            break
    if choices:
        sheet = book.create_sheet(_CHOICES_SHEET)
        sheet.sheet_state = "hidden"
        for offered in zip_longest(*choices.values()):
            sheet.append([_cell(sheet, value) for value in _Cells().fit(offered)])
    book.save(path)
    if number > 1:
        cells.notes.append(f"the rows do not fit on one sheet, so they run over {number} sheets")
    return cells.notes


def _rows(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> Iterator[tuple[Any, ...]]:
    for batch in batches:
        yield from zip(*(batch[name].to_pylist() for name in schema.names), strict=True)


def _width(name: str, values: Sequence[object]) -> int:
    """In characters. A long text gets a wide column, so that its rows stay low."""
    longest = max((len(str(value or "")) for value in values), default=0)
    return 100 if longest > 400 else min(max(len(name), longest, 8) + 2, 45)


def _lay_out(sheet: Any, widths: Mapping[str, int], choices: Choices) -> None:
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    sheet.freeze_panes = "A2"
    for number, (name, width) in enumerate(widths.items(), 1):
        column = get_column_letter(number)
        sheet.column_dimensions[column].width = width
        if choices.get(name):
            listed = get_column_letter(list(choices).index(name) + 1)
            values = f"{_CHOICES_SHEET}!${listed}$1:${listed}${len(choices[name])}"
            # Other entries stay possible: yes and no, or several classes.
            rule = DataValidation("list", values, allow_blank=True, showErrorMessage=False)
            rule.add(f"{column}2:{column}{SHEET_ROWS}")
            sheet.data_validations.append(rule)


def _cell(sheet: Any, value: object, **style: Any) -> Any:
    """Make a cell. Text stays text, even if it starts with `=` or spells an error like #N/A."""
    from openpyxl.cell import WriteOnlyCell

    if value is None:
        return None
    cell = WriteOnlyCell(
        sheet, _CHARACTER_CODE.sub("_x005F_", value) if isinstance(value, str) else value
    )
    cell.data_type = "s" if isinstance(value, str) else cell.data_type
    for name, setting in style.items():
        setattr(cell, name, setting)
    return cell


class _Cells:
    """Makes values fit for cells, and keeps notes of what that changed."""

    def __init__(self) -> None:
        self.rows = 0
        self.notes: list[str] = []
        self._noted: set[str] = set()

    def fit(self, row: Iterable[object]) -> list[object]:
        """Give the values for the next row."""
        self.rows += 1
        return [self._fit(value) for value in row]

    def note(self, remark: str) -> None:
        """Tell the user something once, with the first row that it applies to."""
        if remark not in self._noted:
            self._noted.add(remark)
            self.notes.append(f"{remark} (first: row {self.rows})")

    def _fit(self, value: object) -> object:
        if isinstance(value, float):
            return value if math.isfinite(value) else None
        if isinstance(value, list):
            value = ";".join(str(item) for item in value if item is not None)
        if not isinstance(value, str):
            return value
        text, replaced = _CONTROL.subn(_picture, value)
        if replaced:
            self.note("control characters are shown as symbols such as ␀")
        if 2 * len(text) > CELL_UNITS and len(units := text.encode("utf-16-le")) > 2 * CELL_UNITS:
            self.note(
                f"cells past Excel's {CELL_UNITS:,} characters end in{CUT_MARK}; "
                ".parquet and .jsonl keep them whole"
            )
            return (
                units[: 2 * (CELL_UNITS - len(CUT_MARK))].decode("utf-16-le", "ignore") + CUT_MARK
            )
        return text


def _picture(control: re.Match[str]) -> str:
    return chr(_FIRST_CONTROL_PICTURE + ord(control[0])) if control[0] < " " else "\ufffd"
