import pandas as pd
import pytest

import fewlabel


def test_a_row_for_each_record_with_its_original_fields(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("id,text,labels,year\na,One,yes,1999\nb,Two,,2000\nc,one,no,2001\n")
    table = fewlabel.read(path)
    assert list(table) == ["id", "text", "labels", "duplicate_of", "original_labels", "year"]
    assert list(table["labels"]) == [["yes"], None, ["no"]]
    assert table["duplicate_of"].dropna().to_dict() == {2: "a"}
    assert table.attrs["positive"] == "yes"
    assert any("conflicting labels" in note for note in table.attrs["notes"])


def test_files_without_labels_and_a_file_of_included_records(tmp_path):
    record = "TY  - JOUR\nTI  - A title that is long enough, {}\nER  - \n"
    for name, numbers in {"a.ris": "12", "b.ris": "3", "kept.ris": "2"}.items():
        (tmp_path / name).write_text("".join(map(record.format, numbers)))
    files = [tmp_path / "a.ris", str(tmp_path / "b.ris")]
    assert list(fewlabel.read(files)["labels"]) == [None] * 3
    labels = fewlabel.read(files, included=tmp_path / "kept.ris")["labels"]
    assert list(labels) == [["exclude"], ["include"], ["exclude"]]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"lable": "x"}, "Did you mean `label`"), ({"quoting": "x"}, "`quoting`"), ({}, "gone.csv")],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(fewlabel.InputError, match=message):
        fewlabel.read("gone.csv", **options)


def untidy_table():
    columns = {
        "body": ["No fever today", "A high fever", None, "Fever again"],
        "label": pd.array([0, 1, 0, None], "Int64"),
        "seen": pd.to_datetime(["2020-01-02", None, "2021-03-04", "2021-03-05"]),
        "tags": [["a", "b"], "c", None, []],
    }
    return pd.DataFrame(columns, index=pd.Index(["r1", "r2", "r3", "r4"], name="id"))


def test_a_dataframe_is_read_as_its_file_is_and_leaves_no_copy(tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    table, options = untidy_table(), {"text": "body", "label": "label"}
    table.drop(columns="tags").to_csv(tmp_path / "a.csv")
    found = fewlabel.read(table, **options)
    assert found.drop(columns="tags").equals(fewlabel.read(tmp_path / "a.csv", **options))
    assert list(found["tags"]) == [["a", "b"], ["c"], "", []]
    assert list(fewlabel.read(table["body"].dropna())["id"]) == ["r1", "r2", "r4"]
    assert not list(temporary.iterdir())
    with pytest.raises(fewlabel.InputError, match="two columns are called 'body'"):
        fewlabel.read(table[["body", "body"]])


def test_a_project_starts_from_a_dataframe_and_takes_more(tmp_path):
    table = untidy_table().drop(columns="tags")
    project = fewlabel.Project.create(tmp_path, table, encoder=False, text="body", label="label")
    project.add(table, text="body")
    project.add(pd.DataFrame({"id": ["r5"], "body": ["Something else"]}), text="body")
    project.export(tmp_path / "all.csv")
    assert list(pd.read_csv(tmp_path / "all.csv")["id"]) == ["r1", "r2", "r3", "r4", "r5"]
