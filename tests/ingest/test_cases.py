"""Files in the structure of real exporters, each with its right reading."""

import json

import pytest

import fewlabel


def check(case, path):
    if "refusal" in case:
        with pytest.raises(fewlabel.InputError) as refusal:
            fewlabel.read(path, **case["options"])
        return [word for word in case["refusal"] if word not in str(refusal.value)]
    frame = fewlabel.read(path, **case["options"])
    if len(frame) != len(case["rows"]):
        return [f"{len(frame)} rows"]
    wrong = []
    for row, right in zip(frame.itertuples(), case["rows"], strict=True):
        labels = row.labels
        if labels and isinstance(right["labels"], bool):
            labels = labels == [frame.attrs["positive"]]
        if (sorted(labels) if isinstance(labels, list) else labels) != right["labels"]:
            wrong.append(row.labels)
        wrong += [part for part in right["has"] if part not in row.text]
        wrong += [part for part in right.get("lacks", ()) if part in row.text]
        wrong += [row.id] * (row.id not in right.get("id", [row.id]))
    duplicates = frame.duplicate_of.notna().sum()
    return wrong + [f"{duplicates} duplicates"] * int(
        duplicates != case.get("duplicates", duplicates)
    )


def test_each_case_beside_the_mirror_gives_its_right_reading(mirror):
    folder = mirror.parent / "cases"
    if not (folder / "cases.json").exists():
        pytest.skip("needs the folder `cases` beside the mirror")
    cases = json.loads((folder / "cases.json").read_text("utf-8"))
    found = {case["file"]: check(case, folder / case["file"]) for case in cases}
    assert {file: wrong for file, wrong in found.items() if wrong} == {}
