"""Labels that come back to a run. Each of these lost or misread labels in the first release."""

import os
import shutil
from pathlib import Path

import openpyxl
import pytest

from fewlabel import InputError, Project
from fewlabel.cli.options import build_parser
from fewlabel.cli.overlay import run_overlay
from fewlabel.evaluate.recall_bound import Audit
from fewlabel.ingest.dataset.assembly import DatasetFiles, read_dataset
from fewlabel.pipeline.directory import follow_rename, intake_of
from fewlabel.pipeline.returned import publish
from support import synthetic
from support.commands import rows
from support.in_process import run_fewlabel, run_snakemake

pytestmark = pytest.mark.xdist_group("returned")

REVIEW = Path("out/results/review/data")
QUICK = [
    "--models",
    "bow-svm",
    "--cores",
    "2",
    "--",
    "--config",
    "folds=2",
    "learning_curve={seeds: 0}",
]


def save_inputs(folder):
    labelled = [
        {"id": row["id"], "text": row["text"], "labels": row["label"]}
        for row in synthetic.documents(30)
    ]
    pool = [
        {"id": f"u{n}", "text": row["text"]}
        for n, row in enumerate(synthetic.documents(20, seed=1))
    ]
    pool += [{"id": f"e{n}", "text": "Editorial"} for n in range(2)]
    synthetic.save(labelled, folder / "data.csv")
    synthetic.save(pool, folder / "pool.csv")


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    save_inputs(folder := tmp_path_factory.mktemp("returned"))
    run_fewlabel(
        "run",
        "data.csv",
        "--unlabelled",
        "pool.csv",
        "--out",
        "out",
        *QUICK,
        cwd=folder,
    )
    return folder


@pytest.fixture(autouse=True)
def copy_of_the_run(first_run, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(first_run, tmp_path / "copy"))


def fill_in(labels, path=REVIEW / "ranked.xlsx", save_as=None, drop=None):
    book = openpyxl.load_workbook(path)
    header, *records = book.active.iter_rows()
    names = [cell.value for cell in header]
    for cells in records:
        cells[0].value = labels.get(cells[names.index("id")].value)
    for name in drop or ():
        book.active.delete_cols([cell.value for cell in book.active[1]].index(name) + 1)
    book.save(save_as or path)


def next_run(*given, data="data.csv"):
    """The labels beyond the input's that a run would train on, and what it would say."""
    options = build_parser().parse_args(["run", data, "--unlabelled", "pool.csv", "--out", "out"])
    intake = intake_of(Path("out"), run_overlay(options))
    notes = follow_rename(intake, False) + intake.take_in(list(map(Path, given)))
    intake.snapshot().write(snapshot := Path("snapshot.parquet"))
    files = DatasetFiles(intake.labelled, intake.unlabelled, snapshot)
    dataset = read_dataset(intake.reader, intake.settings, files, 2, 0)
    labels = {row.id: ";".join(row.labels) for row, *_ in dataset.labelled}
    return {id_: name for id_, name in labels.items() if id_[0] != "d"}, " ".join(notes)


def test_the_models_own_labels_and_a_shared_short_text_label_nothing():
    fill_in(filled := {"u1": "lung", "u2": "heart", "e1": "skin"})
    assert next_run()[0] == filled == next_run()[0]


@pytest.mark.parametrize("checksums", [None, "", "[1]"])
def test_an_edit_is_found_whatever_became_of_the_checksums(checksums):
    fill_in({"u1": "lung"})
    path = REVIEW / ".checksums.json"
    path.unlink() if checksums is None else path.write_text(checksums)
    assert next_run()[0] == {"u1": "lung"}


def test_an_edit_during_a_run_is_kept_before_it_is_replaced():
    fill_in({"u1": "lung"})
    os.chdir("out")
    fresh = {Path("results/review/data/ranked.xlsx"): Path("work/datasets/data/review/ranked.xlsx")}
    assert "was edited" in publish(fresh, "data")[0]
    os.chdir("..")
    assert next_run()[0] == {"u1": "lung"}


@pytest.mark.parametrize("drop", [[], ["fewlabel_record"], ["fewlabel_record", "id"]])
def test_save_as_and_deleted_columns_lose_nothing(drop):
    fill_in({"u1": "lung"}, save_as=REVIEW / "ranked (ana).xlsx", drop=drop)
    assert next_run()[0] == {"u1": "lung"}


def test_a_renamed_input_keeps_its_labels_and_another_file_does_not_get_them():
    fill_in({"u1": "lung"})
    synthetic.save(synthetic.documents(30, seed=7), Path("other.csv"))
    labels, notes = next_run(data="other.csv")
    assert (labels, "are not used" in notes) == ({}, True)
    Path("data.csv").rename("final.csv")
    assert next_run(data="final.csv")[0] == {"u1": "lung"}


def test_an_edited_or_removed_record_litter_and_a_resaved_ris_block_nothing():
    fill_in({"u1": "lung", "u2": "skin"})
    lines = Path("pool.csv").read_text().splitlines()
    Path("pool.csv").write_text("\n".join([*lines[:2], lines[2] + " Mended.", *lines[4:]]))
    Path("out/reviewed/data").mkdir(parents=True)
    Path("out/reviewed/data/Thumbs.db").write_bytes(b"\xd0\xcf\x11\xe0")
    (REVIEW / "ranked.ris").write_text((REVIEW / "ranked.ris").read_text())
    assert next_run()[0] == {"u1": "lung", "u2": "skin"}


def test_two_colleagues_files_that_differ_are_a_conflict_which_the_next_sheet_resolves():
    fill_in({"u1": "lung", "u2": "skin"}, save_as="ana.xlsx")
    fill_in({"u1": "skin", "u2": "skin"}, save_as="ben.xlsx")
    next_run("ana.xlsx")
    labels, notes = next_run("ben.xlsx")
    assert labels == {"u2": "skin"}
    assert "'lung' from ana.xlsx conflicts with 'skin' from ben.xlsx" in notes
    run_fewlabel("run", "data.csv", "--unlabelled", "pool.csv", "--out", "out", *QUICK)
    flags = {row["id"]: row["flag"] for row in rows(REVIEW / "ranked.parquet")}
    assert flags["u1"] == "conflict: lung or skin"
    fill_in({"u1": "heart"})
    assert next_run()[0] == {"u1": "heart", "u2": "skin"}


def test_a_released_directory_opens_as_a_project_with_all_its_labels(first_run):
    """Its files gave one key to both editorials."""
    Path("out/reviewed/data").mkdir(parents=True)
    Path("out/labels.sqlite").unlink()
    sheet = [{"fewlabel_label": "skin", "id": "e1", "text": "Editorial", "fewlabel_record": "r00"}]
    synthetic.save(sheet, Path("out/reviewed/data/001-ranked.csv"))
    status = Project("out").status()
    assert (status["records"], status["classes"]["skin"]) == (52, 11)


def test_asreviews_label_and_a_respelled_audit_come_back(tmp_path):
    records = [row | {"included": ""} for row in synthetic.screening(9, 3)]
    project = Project.create(
        "p", synthetic.save(records, tmp_path / "a.csv"), criteria="", encoder=False
    )
    theirs = [
        records[0] | {"included": "0", "asreview_label": "1"},
        records[1] | {"asreview_label": ""},
    ]
    project.import_labels(synthetic.save(theirs, tmp_path / "asreview.csv"))
    assert project.status()["classes"] == {"include": 1, "exclude": 0}
    header = "Fewlabel Label,Fewlabel Draw,Fewlabel Pool,Fewlabel Found,doi\n"
    body = f"Y,1.0,8.0,1.0,{records[3]['doi']}\nN,{{}},8,1,{records[4]['doi']}\n"
    Path("audit.csv").write_text(header + body.format("#REF!"))
    with pytest.raises(InputError, match="line 3: 'fewlabel_draw' holds '#REF!'"):
        project.import_labels("audit.csv")
    assert project.status()["labelled"] == 1
    Path("audit.csv").write_text(header + body.format("2"))
    project.import_labels("audit.csv")
    assert vars(Audit(8, 1, 2, 1)).items() <= project.status()["audit"].items()


def test_a_module_takes_in_an_edit_and_then_has_nothing_to_do(first_run):
    out = Path("module").absolute()
    config = {"datasets": {"data": {"path": str(first_run / "data.csv"), "models": ["bow-svm"]}}}
    config["datasets"]["data"] |= {"unlabelled": str(first_run / "pool.csv"), "folds": 2}
    shutil.copytree(REVIEW, out / "results/review/data")
    fill_in({"u1": "lung"}, out / "results/review/data/ranked.xlsx")
    (out / "Snakefile").write_text(
        f"import fewlabel\nmodule few:\n    snakefile: fewlabel.SNAKEFILE\n    config: {config!r}\n"
        "use rule * from few as few_*\n"
    )
    command = [
        "--cores",
        "2",
        "results/review/data/ranked.xlsx",
        "results/heldout/data.parquet",
    ]
    run_snakemake(*command, cwd=out)
    assert "u1" in {row["id"] for row in rows(out / "results/heldout/data.parquet")}
    assert "Nothing to be done" in run_snakemake(*command, cwd=out)


def test_a_run_trains_on_a_project_and_says_what_the_scores_rest_on():
    made = synthetic.documents(60)
    path = synthetic.save([row | {"label": ""} for row in made], Path("blank.csv"))
    project = Project.create("mine", path, classes=synthetic.CLASSES, encoder=False)
    for id_ in project.next(32)["id"]:
        project.label(id_, made[int(id_[1:])]["label"])
    path.unlink()
    run_fewlabel("run", "--out", "mine", *QUICK)
    assert (
        "24 were chosen by fewlabel&#39;s model and 8 were drawn at random"
        in Path("mine/results/report.html").read_text()
    )
    left = rows("mine/results/review/mine/ranked.parquet")
    assert {row["id"] for row in left} == set(project.next(99)["id"])
    fill_in({left[0]["id"]: "skin"}, Path("mine/results/review/mine/ranked.xlsx"))
    project.label(left[1]["id"], "lung")
    assert "snapshot" in run_fewlabel("run", "--out", "mine", *QUICK, "--dry-run")
    assert project.status()["labelled"] == 34


@pytest.mark.parametrize("release", ["1ce77e8", "de8b544, which had no store"])
def test_a_working_directory_of_an_earlier_release_keeps_every_label(release):
    released = Path(__file__).parents[1] / "project/release-1ce77e8/run"
    folder = shutil.copytree(released, Path("earlier"))
    if release != "1ce77e8":
        (folder / "labels.sqlite").unlink()
    flags = ["--unlabelled", "pool.csv", "--out", "."]
    output = run_fewlabel("run", "data.csv", *flags, *QUICK, cwd=folder)
    assert "added 4 labels and changed 0" in output
    trained = {row["id"]: row["gold"] for row in rows(folder / "results/heldout/data.parquet")}
    assert {id_: gold for id_, gold in trained.items() if id_[0] != "d"} == {
        "1": ["heart"],
        "2": ["lung"],
        "3": ["skin"],
        "10": ["skin"],
    }
    status = Project(folder).status()
    assert (status["records"], status["labelled"], status["conflicts"]) == (34, 28, [])


def test_a_run_on_an_export_knows_how_its_labels_were_chosen():
    made = synthetic.documents(40)
    project = Project.create(
        "p",
        synthetic.save(made, Path("a.csv")),
        classes=synthetic.CLASSES,
        label=False,
        encoder=False,
    )
    for id_ in project.next(20)["id"]:
        project.label(id_, made[int(id_[1:])]["label"])
    project.export("coded.csv")
    run_fewlabel("run", "coded.csv", "--out", "again", *QUICK)
    assert "the scores are biased" in Path("again/results/models/coded/README.md").read_text()
