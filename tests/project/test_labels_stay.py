"""Ways in which an earlier release lost a label, or put it on another record."""

import csv
import shutil
import sqlite3
import zipfile

import pytest

from fewlabel import InputError, Project
from fewlabel.project.deciding import Entry, StaleError, last_action
from fewlabel.project.store import backups
from support import synthetic

ANSWERS = ["good", "very bad service", "very good service", "good", "slow", "no comment"]


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def exported(project, column="fewlabel_label", key="text"):
    project.export(path := project.folder / "look.csv")
    return sorted((row[key], row[column]) for row in read(path) if row[column])


def edit(path, id_, save_as=None, **cells):
    changed = {f"fewlabel_{name}": cell for name, cell in cells.items()}
    rows = [row | changed if row["id"] == id_ else row for row in read(path)]
    return synthetic.save(rows, save_as or path)


def survey(tmp_path, rows, **options):
    path = synthetic.save(rows, tmp_path / "survey.csv")
    return Project.create(
        tmp_path / "p", path, **{"classes": ["good", "bad"]} | options, encoder=False
    )


@pytest.fixture
def project(tmp_path):
    return survey(tmp_path, [{"id": f"r{n}", "text": text} for n, text in enumerate(ANSWERS)])


@pytest.mark.parametrize("counter", [False, True])
def test_a_file_with_no_ids_keeps_its_labels_when_it_is_sorted_and_corrected(tmp_path, counter):
    def rows(texts):
        return [({"id": n} if counter else {}) | {"text": t} for n, t in enumerate(texts, 1)]

    project = survey(tmp_path, rows(ANSWERS))
    project.label("1", "good")
    project.label("2", "bad")
    again = sorted([*ANSWERS[:1], "very bad service!", *ANSWERS[2:], "rude"], reverse=True)
    project.add(synthetic.save(rows(again), tmp_path / "survey.csv"))
    assert exported(project) == [("good", "good"), ("very bad service!", "bad")]
    assert (project.status()["records"], project.status()["duplicates"]) == (7, 0)


@pytest.mark.parametrize("ids", [None, "{}", "r{}"])
def test_a_second_batch_under_the_first_ones_name_inherits_nothing(tmp_path, ids):
    def rows(texts):
        return [
            ({"id": ids.format(n)} if ids else {}) | {"text": t} for n, t in enumerate(texts, 1)
        ]

    project = survey(tmp_path, rows(ANSWERS))
    project.label((ids or "{}").format(2), "bad")
    batch = ["fine", "very kind people", "late again", "too dear", "quick", "good"]
    (note,) = project.add(synthetic.save(rows(batch), tmp_path / "survey.csv"))
    assert "a new source, 'survey.csv (2)'" in note
    assert (exported(project), project.status()["records"]) == ([("very bad service", "bad")], 12)


def test_an_id_carries_a_rewritten_text_and_the_old_version_is_kept(project, tmp_path):
    project.export(sheet := tmp_path / "sheet.csv")
    project.label("r4", "bad")
    rows = read(tmp_path / "survey.csv")
    rows[4]["text"], rows[5]["text"] = "We waited for hours", "Nothing to add"
    project.add(synthetic.save(rows, tmp_path / "survey.csv"))
    project.import_labels(edit(sheet, "r5", label="good"))
    assert exported(project) == [("Nothing to add", "good"), ("We waited for hours", "bad")]


def test_an_inputs_label_follows_its_file_unless_someone_has_decided_since(tmp_path):
    rows = [{"id": f"r{n}", "text": text, "label": "good"} for n, text in enumerate(ANSWERS)]
    project = survey(tmp_path, rows, classes=["good", "bad", "other"])
    project.label("r1", "other")
    project.label("r2", "other")
    for row, label in zip(rows, ["bad", "bad", "good", ""], strict=False):
        row["label"] = label
    notes = project.add(synthetic.save(rows, tmp_path / "survey.csv"))
    assert exported(project, key="id") == [
        ("r0", "bad"),
        ("r2", "other"),
        ("r4", "good"),
        ("r5", "good"),
    ]
    assert (project.status()["conflicts"], "conflicts with" in notes[-1]) == (["r1"], True)


@pytest.mark.parametrize("before", ["", "good"])
def test_a_cell_that_is_changed_and_changed_back_is_followed_both_ways(project, tmp_path, before):
    if before:
        project.label("r0", before)
    project.export(sheet := tmp_path / "sheet.csv")
    for cell in ("bad", before, "bad"):
        project.import_labels(edit(sheet, "r0", label=cell))
        assert exported(project, key="id") == [("r0", cell)] * bool(cell)


def test_a_note_alone_is_kept_once(project, tmp_path):
    project.export(sheet := tmp_path / "sheet.csv")
    project.import_labels(edit(sheet, "r0", note="ask Sam"))
    project.import_labels(edit(sheet, "r1", label="bad"))
    assert exported(project, "fewlabel_notes", "id") == [("r0", "ask Sam")]
    assert project.status()["labelled"] == 1


def test_an_untouched_cell_overrides_no_later_correction(project, tmp_path):
    project.export(sheet := tmp_path / "sheet.csv")
    project.import_labels(edit(sheet, "r0", label="bad"))
    project.label("r0", "good")
    project.import_labels(edit(sheet, "r1", label="bad"))
    project.import_labels(edit(sheet, "r2", tmp_path / "sheet v2.csv", label="good"))
    assert exported(project, key="id") == [("r0", "good"), ("r1", "bad"), ("r2", "good")]


def test_two_colleagues_copies_that_differ_are_a_conflict(project, tmp_path):
    project.export(sheet := tmp_path / "sheet.csv")
    project.import_labels(ana := edit(sheet, "r0", tmp_path / "ana/sheet.csv", label="good"))
    project.import_labels(edit(sheet, "r0", tmp_path / "ben/sheet.csv", label="bad"))
    assert project.status()["conflicts"] == ["r0"]
    project.import_labels(edit(ana, "r0", label="bad"))
    assert exported(project, key="id") == [("r0", "bad")]


def test_a_colleagues_agreeing_cell_outlives_the_others_change_of_mind(project, tmp_path):
    project.export(sheet := tmp_path / "sheet.csv")
    ana = edit(edit(sheet, "r0", tmp_path / "ana.csv", label="good"), "r1", label="good")
    ben = edit(ana, "r2", tmp_path / "ben.csv", label="bad")
    for file in (ana, ben):
        project.import_labels(file)
    project.import_labels(edit(edit(ana, "r0", label="bad"), "r1", label=""))
    assert exported(project, key="id") == [("r1", "good"), ("r2", "bad")]
    assert project.status()["conflicts"] == ["r0"]


def test_two_halves_that_are_saved_to_one_path_in_turn_both_stay(project, tmp_path):
    project.export(sheet := tmp_path / "sheet.csv")
    for first, second in (("r0", "r1"), ("r2", "r3")):
        half = edit(sheet, first, tmp_path / "download.csv", label="good")
        project.import_labels(edit(half, second, label="bad"))
    assert project.status()["classes"] == {"good": 2, "bad": 2}


def test_an_untouched_cell_means_what_it_meant_in_its_own_export(project, tmp_path):
    project.label("r0", "bad")
    project.label("r1", "bad")
    project.export(old := tmp_path / "old.csv")
    project.rename_class("bad", "poor")
    project.add_class("bad")
    project.label("r1", "good")
    project.export(new := tmp_path / "new.csv")
    project.import_labels(synthetic.save(read(new)[2:] + read(old)[:2], tmp_path / "pasted.csv"))
    assert exported(project, key="id") == [("r0", "poor"), ("r1", "good")]


def test_a_maybe_and_a_reason_in_a_sheet_are_kept(screening, tmp_path):
    project, truth = screening
    first, second, *_ = truth
    project.label(first, "exclude")
    project.export(sheet := tmp_path / "sheet.csv")
    edit(edit(sheet, second, label="Maybe", notes="oops"), first, reason="Animals")
    assert "'fewlabel_notes' is not read" in " ".join(project.import_labels(sheet))
    project.import_labels(edit(sheet, list(truth)[5], label="no"))
    flow = project.status()["prisma"]
    assert (flow["maybes"], flow["reasons"], flow["excluded"]) == (1, {"Animals": 1}, 2)


@pytest.mark.parametrize("way", ["restored", "apart", "combined"])
def test_another_projects_export_overrules_nothing(screening, tmp_path, way):
    project, truth = screening
    ids = list(truth)[:5]
    project.configure(target_recall=0.99)
    project.backup(backup := tmp_path / "copy.zip")
    other = (
        Project.restore(backup, tmp_path / "ben")
        if way == "restored"
        else Project.create(tmp_path / "ben", tmp_path / "search.csv", "", encoder=False)
    )
    for place, id_ in enumerate(ids):
        project.label(id_, "include" if place < 2 else "exclude", "ana")
        other.label(id_, "exclude", "ben")
    other.export(theirs := tmp_path / "ben.csv")
    if way == "combined":
        project.export(ours := tmp_path / "ana.csv")
        project = Project.create(tmp_path / "both", [ours, theirs], encoder=False)
    else:
        project.import_labels(theirs, by=None if way == "restored" else "ben")
    status = project.status()
    assert (status["conflicts"], status["records"]) == (ids[:2], 120)
    assert [pair["agreement"] for pair in status["agreement"]] == [0.6] * (way != "restored")
    assert status["stopping"]["target_recall"] == 0.99


def test_checking_labels_that_one_can_see_is_no_independent_vote(project, tmp_path):
    project.label("r0", "good", "ana")
    project.export(sheet := tmp_path / "sheet.csv")
    project.import_labels(edit(sheet, "r0", label="bad"), by="ben")
    assert (project.status()["conflicts"], project.status()["agreement"]) == (["r0"], [])


def test_copies_that_a_correction_makes_different_stop_sharing_a_label(tmp_path):
    rows = [{"id": f"r{n}", "text": f"Report {n} is here"} for n in range(9)]
    pending = [
        {"id": f"p{n}", "text": "Report pending, awaiting dictation by the radiologist"}
        for n in range(3)
    ]
    project = survey(tmp_path, rows + pending)
    project.label("p0", "good")
    pending[0]["text"] = "The lungs are clear, and the heart is of normal size"
    project.add(synthetic.save(rows + pending, tmp_path / "survey.csv"))
    assert (exported(project, key="id"), project.status()["duplicates"]) == ([("p0", "good")], 1)


def test_equal_answers_are_told_apart_by_the_columns_that_both_versions_have(tmp_path):
    rows = [{"asked": asked, "text": "no"} for asked in ("kind", "pain", "late")]
    project = survey(tmp_path, rows, text="text")
    project.label("1", "bad")
    project.label("2", "good")
    grown = [{"asked": "new", "text": f"answer {n}"} for n in range(6)]
    again = [row | {"wave": "1"} for row in rows[::-1] + grown]
    project.add(synthetic.save(again, tmp_path / "survey.csv"), text="text")
    assert exported(project, key="asked") == [("kind", "bad"), ("pain", "good")]
    assert project.status()["records"] == 9


def test_templated_reports_are_not_taken_for_one_another_by_their_numbers(tmp_path):
    def reports(findings, **more):
        template = "The heart is of normal size. The mediastinum is unremarkable. There is {}."
        return [{"id": f"R{n}", "text": template.format(f)} | more for n, f in enumerate(findings)]

    project = survey(tmp_path, reports(["no fracture", "no effusion"]))
    project.label("R0", "good")
    project.add(synthetic.save(reports(["a fracture", "an effusion"]), tmp_path / "survey.csv"))
    project.import_labels(synthetic.save(reports(["a mass"], label="bad"), tmp_path / "more.csv"))
    assert [(text[-12:], label) for text, label in exported(project)] == [
        ("e is a mass.", "bad"),
        ("no fracture.", "good"),
    ]


def test_labels_that_were_declined_stay_out_until_their_column_is_named(tmp_path):
    path = synthetic.save(rows := synthetic.documents(9), tmp_path / "a.csv")
    project = Project.create(tmp_path, path, label=False, encoder=False)
    project.add(synthetic.save(rows[::-1], path))
    assert project.status()["labelled"] == 0
    project.add(path, label="label")
    assert (project.status()["labelled"], project.status()["records"]) == (9, 9)


def test_a_named_persons_sheet_holds_their_votes(project, tmp_path):
    project.export(sheet := tmp_path / "sheet.csv")
    project.label("r0", "good", "ana")
    project.import_labels(edit(sheet, "r0", label="good"), by="ben")
    assert project.status()["agreement"][0]["labellers"] == ["ana", "ben"]


def test_a_new_project_from_an_export_has_its_votes_reasons_notes_and_edits(screening, tmp_path):
    project, truth = screening
    first, second, third, *_ = truth
    project.label(first, "exclude", "ana", "too small", "Wrong design")
    project.label(second, "exclude", "ana")
    project.label(second, "include", "ben")
    for suffix in ("ris", "csv"):
        project.export(path := tmp_path / f"all.{suffix}")
        copy = Project.create(tmp_path / suffix, path, encoder=False)
        assert copy.status()["prisma"] == project.status()["prisma"]
        assert copy.history(first) == project.history(first)
    copy = Project.create(tmp_path / "edited", edit(path, third, label="yes"), encoder=False)
    assert copy.status()["classes"] == {"include": 1, "exclude": 1}


def test_with_classes_given_no_other_column_is_taken_for_labels(tmp_path):
    rows = [{"text": f"{text} {n}", "age": 20 + n % 3} for n, text in enumerate(ANSWERS * 5)]
    assert survey(tmp_path, rows).status()["unread"] == 30
    labelled = synthetic.save(synthetic.documents(9), tmp_path / "b.csv")
    assert (
        Project.create(tmp_path / "b", labelled, label=False, encoder=False).status()["unread"] == 9
    )


def test_a_record_that_joins_two_differently_decided_ones_raises_a_conflict(tmp_path):
    title, abstract = "Exercise for depression in older adults", "We randomised 200 adults to walk."
    rows = [
        {"id": "a", "title": title, "abstract": "", "doi": "10.1000/a", "pmid": ""},
        {"id": "b", "title": "", "abstract": abstract, "doi": "", "pmid": "77"},
    ]
    project = Project.create(tmp_path, synthetic.save(rows, tmp_path / "a.csv"), "", encoder=False)
    project.label("a", "include", "ana")
    project.label("b", "exclude", "ana")
    both = [{"id": "c", "title": title, "abstract": abstract, "doi": "10.1000/a", "pmid": "77"}]
    project.add(synthetic.save(both, tmp_path / "b.csv"))
    assert (project.status()["duplicates"], project.status()["conflicts"]) == (2, ["a"])
    project.label("c", "include", "ana")
    assert project.status()["classes"] == {"include": 1, "exclude": 0}


def test_a_write_that_has_not_seen_a_newer_decision_is_refused(project):
    project.decide([Entry("r0", "vote", ["good"], seen=0)], "ana", "one.1")
    project.decide([Entry("r0", "vote", ["bad"], seen=0)], "ana", "one.2")
    project.decide([Entry("r0", "vote", ["good"], seen=0)], "ben", "two.1")
    for entry, by in (
        (Entry("r0", "vote", ["good"], seen=0), "ana"),
        (Entry("r0", "settle", ["good"], seen=2), "cy"),
    ):
        with pytest.raises(StaleError, match="since this page showed it"):
            project.decide([Entry("r1", "vote", ["good"]), entry], by, "three.1")
    assert (project.status()["conflicts"], project.status()["labelled"]) == (["r0"], 0)


def test_one_action_is_undone_as_one_and_a_change_is_named(project):
    project.decide([Entry(id_, "vote", ["good"]) for id_ in ("r0", "r1")], None)
    project.rename_class("good", "fine")
    with project.reading() as state:
        assert last_action(state, state.person(None)).description == "renamed good to fine"
    assert (project.undo(), project.status()["labelled"]) == ("r0", 0)


@pytest.mark.parametrize("replace", [shutil.copyfile, shutil.move])
def test_a_store_that_is_replaced_while_open_is_noticed(project, tmp_path, replace):
    project.label("r0", "good")
    (earlier,) = backups.rolling_copies(project.folder / "labels.sqlite")
    project.label("r1", "bad", note="=only here")
    replace(earlier, project.folder / "labels.sqlite")
    with pytest.warns(UserWarning, match="was replaced.*lacks: 1"):
        project.label("r2", "good")
    assert exported(project, key="id") == exported(Project(project.folder), key="id")
    assert exported(project, key="id") == [("r0", "good"), ("r2", "good")]
    (missing,) = read(next(project.folder.glob("backups/*.csv")))
    assert (missing["id"], missing["labels"], missing["note"]) == ("r1", "bad", "'=only here")


def test_a_backup_restores_with_its_attachments_and_nothing_else(project, tmp_path):
    project.label("r0", "good")
    (project.folder / "attachments").mkdir()
    (project.folder / "attachments" / (name := f"{'a' * 64}.pdf")).write_text("pdf")
    project.backup(path := tmp_path / "copy.zip")
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("Snakefile", "not a part of any project")
    copy = Project.restore(path, tmp_path / "restored")
    assert copy.status() == project.status()
    assert {file.name for file in copy.folder.rglob("*")} == {"labels.sqlite", "attachments", name}
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(InputError, match="no whole backup"):
        Project.restore(path, tmp_path / "other")
    assert not (tmp_path / "other/labels.sqlite").exists()


def test_rolling_copies_keep_the_latest_and_one_of_each_recent_day(project, monkeypatch):
    (folder := project.folder / "backups").mkdir()
    stamps = [f"2020010{day}-{hour}0000" for day in range(1, 8) for hour in (10, 11, 12)]
    for stamp in stamps:
        (folder / f"labels-{stamp}.sqlite").touch()
    monkeypatch.setattr(backups, "EVERY_SECONDS", 0)
    project.label("r0", "good")
    *old, new = backups.rolling_copies(project.folder / "labels.sqlite")
    assert [path.stem[7:] for path in old] == [*stamps[11:18:3], *stamps[-2:]]
    assert sqlite3.connect(new).execute("SELECT count(*) FROM decisions").fetchone() == (1,)


@pytest.mark.parametrize(
    "classes", ["a,b", 5, [None, "a"], [["a"], "b"], {"a": 1, "b": ""}, ["a", "A"]]
)
def test_malformed_classes_are_bad_input(tmp_path, classes):
    with pytest.raises(InputError):
        survey(tmp_path, [{"text": "one"}], classes=classes)
    assert not (tmp_path / "p/labels.sqlite").exists()
