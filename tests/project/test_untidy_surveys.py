"""Shares stay true when files overlap, classes are split and cells are mistyped."""

import pandas as pd
import pytest

from fewlabel import InputError, Project

CLASSES = ["booking", "parking"]


def answers(count, wave=1):
    texts = [f"{CLASSES[n % 2]} trouble {wave}-{n}" if n % 5 else "Nothing" for n in range(count)]
    return pd.DataFrame({"id": [f"r{n}" for n in range(count)], "text": texts, "w": 1.0})


def start(tmp_path, rows):
    rows.to_csv(tmp_path / "first.csv", index=False)
    return Project.create(tmp_path / "p", tmp_path / "first.csv", classes=CLASSES, encoder=False)


def add(project, rows, name):
    rows.to_csv(project.folder / name, index=False)
    return project.add(project.folder / name)


def label_all(project):
    with project.changing():
        for record in project.next(1000).itertuples():
            project.label(record.id, "parking" if "parking" in record.text else "booking")


def among(project):
    label_all(project)
    return int(project.shares().attrs["statement"].split("among ")[1].split()[0])


def test_cumulative_files_without_ids_count_each_answer_once(tmp_path):
    project = start(tmp_path, answers(40)[["text"]])
    add(project, answers(60)[["text"]], "more.csv")
    add(project, answers(70)[["text"]], "final.csv")
    assert among(project) == 70


@pytest.mark.parametrize("columns", [["id", "text"], ["text"]])
def test_a_second_wave_loses_nobody_who_gave_the_same_short_answer(tmp_path, columns):
    project = start(tmp_path, answers(40)[columns])
    add(project, answers(40, wave=2)[columns], "second.csv")
    assert among(project) == 80


def test_a_later_file_corrects_the_weights(tmp_path):
    project, rows = start(tmp_path, answers(10)), answers(20)
    rows["w"] = rows.text.str.contains("parking") * 2 + 1
    add(project, rows, "final.csv")
    label_all(project)
    shares = project.shares(weight="w").set_index("label").value
    assert shares["parking"] == pytest.approx(rows.w[rows.w == 3].sum() / rows.w.sum())


def test_the_intervals_of_a_split_class_allow_for_the_records_not_yet_recoded(tmp_path):
    project = start(tmp_path, answers(20))
    label_all(project)
    project.split_class("booking", ["phone", "online"])
    with pytest.warns(UserWarning, match="random sample"):
        shares = project.shares().set_index("label")
    assert shares.ci_high["booking > phone"] == pytest.approx(0.6)
    with pytest.raises(InputError, match="one class at a time"):
        project.merge_classes(["phone", "online"], "booking")


def test_blank_answers_are_named_beside_the_shares(tmp_path):
    rows = answers(10)
    rows.loc[:1, "text"] = ""
    label_all(project := start(tmp_path, rows))
    said = project.shares().attrs
    assert "include 2 records with no text" in said["statement"]
    assert "give them the weight 0" in said["notes"][0]


@pytest.mark.parametrize("asked_for", [False, True])
def test_a_corrected_cell_makes_the_question_take_one_class_again(tmp_path, asked_for):
    project, sheet = start(tmp_path, answers(6)), tmp_path / "sheet.csv"
    project.export(sheet)
    table = pd.read_csv(sheet, dtype=str)
    for cell in ("booking; parking", "booking"):
        table.loc[1, "fewlabel_label"] = cell
        table.to_csv(sheet, index=False)
        project.import_labels(sheet)
        if asked_for:
            project.set_task(multi_label=True)
    if asked_for:
        project.label("r2", CLASSES)
        assert project.status()["classes"] == {"booking": 2, "parking": 1}
    else:
        with pytest.raises(InputError, match="exactly one"):
            project.label("r2", CLASSES)


def test_agreement_after_a_merge_says_so(tmp_path):
    project = start(tmp_path, answers(6))
    project.add_class("phone")
    project.label("r1", "booking", by="ann")
    project.label("r1", "phone", by="ben")
    assert "merged" not in project.status()["statement"]
    project.rename_class("parking", "car park")
    assert "merged" not in project.status()["statement"]
    project.merge_classes("phone", "booking")
    assert "agreement is on the classes as they are now" in project.status()["statement"]
