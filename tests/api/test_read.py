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
