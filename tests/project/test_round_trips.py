"""An export that comes back says only what was changed in it, in every format."""

import csv
import html
import re

import pytest

from fewlabel import InputError, Project
from support import synthetic

TITLES = ["Tea and sleep", "Moss on slate roofs", "Yoga for back pain", "Salt in bread"]
QUESTIONS = {
    "tone": {"classes": {"good": ["kind"], "bad": ["rude"]}},
    "topic": {"classes": ["staff", "food"]},
}
# How other tools write that a reference is included, and that it is excluded.
DECISIONS = {
    "Rayyan": [f'N1  - RAYYAN-INCLUSION: {{"Ann"=>"{vote}"}}' for vote in ("Included", "Excluded")],
    "EndNote": ["LB  - Included", "LB  - Excluded"],
    "ASReview": ["N1  - ASReview_relevant", "N1  - ASReview_irrelevant"],
}


def start(folder, lines=(), **task):
    """A project of references. The first have these further lines."""
    further = [f"{line}\n" for line in lines] + [""] * len(TITLES)
    references = (
        f"TY  - JOUR\nID  - r{n}\nTI  - {title}\n{further[n]}ER  - \n\n"
        for n, title in enumerate(TITLES)
    )
    (folder / "in.ris").write_text("".join(references))
    return Project.create(folder / "p", folder / "in.ris", encoder=False, **task)


def rows_of(project):
    project.export(path := project.folder / "look.csv")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def cells(project, column="label"):
    return [row[f"fewlabel_{column}"] for row in rows_of(project)]


def rewrite(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def save_with_zotero(path):
    """It makes HTML of each note."""
    notes = re.compile("(?m)(?<=^N1  - ).*")
    path.write_text(notes.sub(lambda note: f"<p>{html.escape(note[0])}</p>", path.read_text()))


@pytest.mark.parametrize("suffix", ["xlsx", "csv", "ris", "jsonl", "parquet"])
def test_an_untouched_export_undoes_no_later_decision(tmp_path, suffix):
    project = start(tmp_path, classes=["good", "bad"])
    project.label("r0", "good")
    project.export(sheet := tmp_path / f"sheet.{suffix}")
    project.label("r0", "bad")
    assert project.import_labels(sheet) == []
    assert cells(project) == ["bad", "", "", ""]


@pytest.mark.parametrize("suffix", ["csv", "ris"])
@pytest.mark.parametrize("tool", DECISIONS)
def test_an_untouched_export_does_not_bring_back_the_inputs_label(tmp_path, tool, suffix):
    project = start(tmp_path, DECISIONS[tool], criteria="tea")
    project.label("r0", "exclude", reason="Wrong\ndesign")
    project.export(sheet := tmp_path / f"sheet.{suffix}")
    project.label("r0", "exclude", reason="Animals")
    project.import_labels(sheet)
    assert cells(project) == ["exclude", "exclude", "", ""]
    assert cells(project, "reason")[0] == "Animals"


@pytest.mark.parametrize("tool", DECISIONS)
def test_decisions_that_another_tool_adds_to_an_export_are_taken_in(tmp_path, tool):
    project, (included, excluded) = start(tmp_path, criteria="tea"), DECISIONS[tool]
    project.label("r0", "include")
    project.export(sheet := tmp_path / "sheet.ris")
    rewrite(sheet, "ID  - r1\n", f"ID  - r1\n{excluded}\n")
    rewrite(sheet, "ID  - r2\n", f"ID  - r2\n{included}\n")
    project.import_labels(sheet)
    assert cells(project) == ["include", "exclude", "include", ""]


@pytest.mark.parametrize("save", [lambda path: None, save_with_zotero])
def test_each_question_can_be_answered_in_the_notes_of_ris(tmp_path, save):
    project = start(tmp_path, questions=QUESTIONS)
    for id_ in ("r0", "r1"):
        project.label(id_, "kind")
    project.export(sheet := tmp_path / "sheet.ris")
    rewrite(sheet, "fewlabel_label: good > kind", "fewlabel_label: rude;")
    rewrite(sheet, "ID  - r2\n", "ID  - r2\nN1  - fewlabel_label_topic: food\n")
    rewrite(sheet, "ID  - r3\n", "ID  - r3\nN1  - fewlabel_note_topic: ask\n")
    save(sheet)
    assert project.import_labels(sheet) == ["sheet.ris: 3 decisions were taken in."]
    assert cells(project) == ["bad > rude", "good > kind", "", ""]
    assert cells(project, "label_topic") == ["", "", "food", ""]
    assert cells(project, "notes_topic") == ["", "", "", "ask"]
    copy = Project.create(tmp_path / "copy", sheet, encoder=False)
    assert cells(copy, "label_topic") == ["", "", "food", ""]
    assert "<p>" not in str(rows_of(copy))


def test_the_export_of_a_person_who_had_decided_nothing_comes_back_as_their_votes(tmp_path):
    project = start(tmp_path, criteria="tea")
    project.configure(overlap=True)
    project.label("r0", "include", by="Ben")
    project.write_export(sheet := tmp_path / "own.csv", by="Ann")
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = [row | {"fewlabel_label": "exclude"} for row in csv.DictReader(file)]
    nameless = [row | {"fewlabel_as_exported": ""} for row in rows]
    with pytest.raises(InputError, match="no longer says whose"):
        project.import_labels(synthetic.save(nameless, sheet))
    project.import_labels(synthetic.save(rows, sheet))
    assert cells(project, "votes")[0] == "Ben: include; Ann: exclude"
    assert project.status()["conflicts"] == ["r0"]
