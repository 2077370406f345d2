"""Projects that release 1ce77e8 wrote open whole. `release-1ce77e8/write.py` made them."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from fewlabel import InputError, Project
from fewlabel.project import migration
from support import synthetic

RELEASED = Path(__file__).parent / "release-1ce77e8"
SAME = "task records duplicates labelled unread skipped conflicts classes chosen labellers"


@pytest.fixture(params=["review", "coding"])
def released(request, tmp_path):
    return Path(shutil.copytree(RELEASED / request.param, tmp_path / request.param))


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def dump(path):
    with closing(sqlite3.connect(path)) as database:
        return list(database.iterdump())


def test_counts_histories_and_exports_are_the_releases_and_the_original_is_kept(released):
    expected = json.loads((released / "expected.json").read_text())
    project = Project(released)
    status = project.status()
    assert {key: status[key] for key in SAME.split()} == {
        key: expected["status"][key] for key in SAME.split()
    }
    assert {id_: project.history(id_) for id_ in expected["history"]} == expected["history"]
    project.export(released / "again.csv")
    for old, new in zip(
        *map(read_csv, (released / "export.csv", released / "again.csv")), strict=True
    ):
        # ASReview cannot read headings that differ only in case, so each pair is one column now.
        old = {
            name: cell
            for name, cell in old.items()
            if name not in ("Title", "DOI", "fewlabel_rank")
        }
        # ASReview would take a column `included` for the decisions.
        new = {"included": new.get("original_included")} | new
        assert old == {name: new[name] for name in old} | {
            "fewlabel_reason": old["fewlabel_reason"]
        }
        assert old["fewlabel_reason"] in ("", new["fewlabel_reason"])
    kept = released / "backups/labels-version-1.sqlite"
    assert dump(kept) == dump(RELEASED / released.name / "labels.sqlite")
    assert Project(released).status() == status


def test_the_audit_the_stopping_test_and_undo_go_on(tmp_path):
    project = Project(shutil.copytree(RELEASED / "review", tmp_path / "review"))
    old = json.loads((project.folder / "expected.json").read_text())["status"]
    assert project.settings["keywords"] == ["heartab"]
    assert [work["kind"] for work in project.status()["stopping"]["to_do"]] == [
        "maybes",
        "conflicts",
        "second opinions",
    ]
    assert project.status()["stopping"]["target_recall"] == 0.9
    audit = project.status()["audit"]
    assert old["audit"].items() <= audit.items()
    assert project.status()["agreement"][0]["agreement"] == old["agreement"][0]["agreement"]
    project.undo("ben")
    assert project.status()["skipped"] == 0


def test_a_released_export_comes_back_with_only_its_edits(released):
    project, sheet = Project(released), read_csv(released / "export.csv")
    before = project.status()
    labelled = next(row for row in sheet if row["fewlabel_status"] == "labelled")
    unread = next(row for row in sheet if row["fewlabel_status"] == "unread")
    other = next(name for name in before["classes"] if name != labelled["fewlabel_label"])
    project.label(labelled["id"], other, settle=True)
    unread["fewlabel_label"] = other
    project.import_labels(synthetic.save(sheet, released / "edited.csv"))
    assert project.history(labelled["id"])[-1]["labels"] == [other]
    assert project.status()["labelled"] == before["labelled"] + 1
    assert project.status()["conflicts"] == before["conflicts"]


def test_a_released_export_starts_a_project_with_its_conflicts_and_reasons(released, tmp_path):
    old = json.loads((released / "expected.json").read_text())["status"]
    new = Project.create(tmp_path / "new", released / "export.csv", encoder=False).status()
    for key in ("task", "records", "duplicates", "classes", "conflicts", "skipped"):
        assert new[key] == old[key]
    assert (new["prisma"] or {}).get("reasons") == (old["prisma"] or {}).get("reasons")


def test_a_copy_that_fails_the_check_leaves_the_store_as_it_was(released, monkeypatch):
    before = dump(released / "labels.sqlite")
    monkeypatch.setattr(migration._Version1, "labels", lambda self: {})
    with pytest.raises(InputError, match="failed the check"):
        Project(released)
    assert dump(released / "labels.sqlite") == before
