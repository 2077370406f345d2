"""Workbooks."""

import gzip
import io
import zipfile

import pytest
from openpyxl import Workbook

from fewlabel.core.errors import InputError
from fewlabel.ingest.rows import Row

TABLE = [["text", "label"], ["one", "a"]]


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def edited(content, old, new):
    """Change a workbook's XML into what openpyxl does not write."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as before, zipfile.ZipFile(file, "w") as after:
        for name in before.namelist():
            after.writestr(name, before.read(name).replace(old, new))
    return file.getvalue()


def test_cells_are_read_as_shown(read):
    book = workbook(
        data=[
            ["Screening"],
            [],
            [None, "ID", "Text", "Label"],
            [None, 7, "Two_x000D_\nlines", 1.0],
            [],
            [None, 12.0, 5, 0, "a remark in the margin"],
        ]
    )
    book["data"]["B4"].number_format = "000"
    rows = [Row("007", "Two\nlines", ("1",)), Row("12", "5", ("0",))]
    assert read(saved(book), "data.xlsx").rows == rows
    assert read(gzip.compress(saved(book)), "data.xlsx.gz").rows == rows


def test_a_formula_gives_its_result_or_else_its_text(read):
    content = saved(workbook(data=[*TABLE, ["=A2", "b"], ["three", "=1+1"]]))
    content = edited(content, b"<f>1+1</f>", b"<f>1+1</f><v>2</v>")
    assert read(content, "data.xlsx").rows[1:] == [
        Row("2", "=A2", ("b",)),
        Row("3", "three", ("2",)),
    ]


def test_a_wrong_recorded_size_loses_no_row(read):
    content = edited(saved(workbook(data=TABLE)), b'ref="A1:B2"', b'ref="A1:A1"')
    assert read(content, "data.xlsx").rows == [Row("1", "one", ("a",))]


def test_the_table_is_found_behind_a_sheet_of_notes(read):
    reading = read(saved(workbook(about=[["Notes"], ["Made in May"]], data=TABLE)), "data.xlsx")
    assert reading.rows == [Row("1", "one", ("a",))]
    assert "'data'" in reading.notes[0]


def test_two_tables_get_a_question(read):
    content = saved(workbook(first=TABLE, second=[TABLE[0], ["two", "b"]]))
    with pytest.raises(InputError, match=r"'first', 'second'.*`sheet:` or --sheet"):
        read(content, "data.xlsx")
    with pytest.raises(InputError, match="no sheet 'third'"):
        read(content, "data.xlsx", sheet="third")
    assert read(content, "data.xlsx", sheet="Second").rows[0].text == "two"
