"""Writing tables."""

import csv
import json

import pyarrow as pa
import pytest
from openpyxl import load_workbook

from fewlabel.core.errors import InputError
from fewlabel.ingest.rows import Columns, Row
from fewlabel.ingest.source import InputFile
from fewlabel.ingest.userfile import read_labelled
from fewlabel.ingest.writers import spreadsheets
from fewlabel.ingest.writers.tables import write_table

SUFFIXES = [".parquet", ".csv", ".jsonl", ".xlsx"]
SCHEMA = pa.schema(
    {"id": pa.string(), "text": pa.string(), "labels": pa.list_(pa.string()), "=p": pa.float64()}
)


def batches(*texts, score=-0.5):
    for number, text in enumerate(texts):
        row = {"id": f"00{number}", "text": text, "labels": ["=a", "b"], "=p": score}
        yield pa.RecordBatch.from_pylist([row], SCHEMA)


def failing():
    yield from batches("one")
    raise RuntimeError("the model failed")


def read_back(path):
    return read_labelled(InputFile(path, Columns())).rows


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_what_is_written_reads_back(tmp_path, suffix):
    texts = ["=1+1", "'=1", "-1", "@a", "#N/A", "", 'a, "b"\nc', "日本語 😀", "_x000D_", "<b>&amp;"]
    path = tmp_path / "new" / f"out{suffix}"
    write_table(batches(*texts), SCHEMA, path)
    assert read_back(path) == [Row(f"00{i}", text, ("=a", "b")) for i, text in enumerate(texts)]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_no_rows(tmp_path, suffix):
    assert write_table([], pa.schema({"id": pa.string()}), tmp_path / f"out{suffix}") == []
    assert (tmp_path / f"out{suffix}").exists()


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_failure_leaves_the_earlier_file(tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    path.write_text("earlier")
    with pytest.raises(RuntimeError):
        write_table(failing(), SCHEMA, path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "earlier"


@pytest.mark.parametrize("name", ["out.xls", "folder.csv", "file/out.csv"])
def test_a_bad_path_is_refused_before_any_work(tmp_path, name):
    (tmp_path / "folder.csv").mkdir()
    (tmp_path / "file").touch()
    untouched = batches("one")
    with pytest.raises(InputError, match=name):
        write_table(untouched, SCHEMA, tmp_path / name)
    assert len(list(untouched)) == 1


def test_formulas_stay_text_in_csv(tmp_path):
    path = tmp_path / "out.csv"
    assert write_table(batches("\t+cmd"), SCHEMA, path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["id", "text", "labels", "'=p"],
            ["000", "'\t+cmd", "'=a;b", "-0.5"],
        ]


def test_formulas_stay_text_in_xlsx(tmp_path):
    write_table(batches("#N/A"), SCHEMA, tmp_path / "out.xlsx")
    sheet = load_workbook(tmp_path / "out.xlsx").active
    assert ["".join(cell.data_type for cell in row) for row in sheet] == ["ssss", "sssn"]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_control_characters_and_long_cells_are_marked(tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    notes = write_table(batches("a\0b\x1b\uffff", "😀" * 20_000), SCHEMA, path)
    control, long = (row.text for row in read_back(path))
    assert control == "a␀b␛\ufffd"
    assert long.endswith("😀" + spreadsheets.CUT_MARK)
    assert len(long.encode("utf-16-le")) <= 2 * spreadsheets.CELL_UNITS
    assert any("control" in note and "row 2" in note for note in notes)
    assert any("32,767" in note and "row 3" in note for note in notes)


@pytest.mark.parametrize(("count", "heights"), [(2, [3]), (4, [3, 3]), (5, [3, 3, 2])])
def test_rows_run_on_to_further_sheets(tmp_path, monkeypatch, count, heights):
    monkeypatch.setattr(spreadsheets, "SHEET_ROWS", 3)
    notes = write_table(batches(*"abcde"[:count]), SCHEMA, tmp_path / "out.xlsx")
    assert [sheet.max_row for sheet in load_workbook(tmp_path / "out.xlsx")] == heights
    assert bool(notes) == (len(heights) > 1)


def test_nan_is_null_in_json(tmp_path):
    write_table(batches("a", score=float("nan")), SCHEMA, tmp_path / "out.jsonl")
    assert json.loads((tmp_path / "out.jsonl").read_text())["=p"] is None
