"""Several questions, one of them conditional: labelled, exported, run and reported."""

import json

import pandas as pd
import pytest
import yaml

from fewlabel import InputError, Project
from fewlabel.cli import main
from fewlabel.cli.options import build_parser
from fewlabel.cli.project_run import project_settings
from fewlabel.cli.questions import read_questions
from support import synthetic
from support.commands import rows
from support.in_process import QUICK, run_fewlabel

QUESTIONS = {
    "state": {"classes": ["normal", "abnormal"]},
    "findings": {
        "classes": {"heart": ["cardiomegaly"], "lung": {"nodule": "A round opacity", "scar": ""}},
        "multi_label": True,
        "only_if": {"state": "abnormal"},
    },
}
FINDING = {"heart": "heart > cardiomegaly", "lung": "lung > nodule"}
REPORTS = synthetic.documents(90)


@pytest.fixture
def project(tmp_path):
    path = synthetic.save(REPORTS, tmp_path / "reports.csv")
    return Project.create(tmp_path / "study", path, questions=QUESTIONS, label=False, encoder=False)


def label_both(project, count):
    truth = {row["id"]: row["label"] for row in REPORTS}
    for id_ in project.next(count)["id"]:
        project.label(id_, "normal" if truth[id_] == "skin" else "abnormal")
    for id_ in project.next(count // 2, question="findings")["id"]:
        project.label(id_, [FINDING[truth[id_]]], question="findings")


def test_an_answer_that_becomes_moot_is_kept_and_stops_counting(project):
    assert project.next(5, question="findings").empty
    project.label("d1", "abnormal")
    assert list(project.next(5, question="findings")["id"]) == ["d1"]
    project.label("d1", ["nodule", "heart"], question="findings")
    counted = project.status("findings")
    assert [name for name, n in counted["classes"].items() if n] == ["heart", "lung > nodule"]
    project.label("d1", "normal")
    moot = project.status("findings")
    assert (moot["labelled"], moot["unread"], moot["not_asked"]) == (0, 0, 90)
    assert project.history("d1", "findings")[0]["labels"] == ["heart", "lung > nodule"]
    project.undo()
    assert project.status("findings") == counted


def test_each_question_has_a_column_that_comes_back(project, tmp_path):
    label_both(project, 12)
    project.export(path := tmp_path / "all.xlsx")
    table = pd.read_excel(path, dtype=str).set_index("id")
    assert table["fewlabel_label_findings"].notna().sum() == 6
    unread = table.index[table["fewlabel_label"].isna()][0]
    table.loc[unread, ["fewlabel_label", "fewlabel_label_findings"]] = "Abnormal", "Scar; heart"
    table.to_excel(path)
    project.import_labels(path)
    assert project.history(unread, "findings")[-1]["labels"] == ["heart", "lung > scar"]
    table.loc[unread, "fewlabel_label"] = "heart"
    table.to_excel(path)
    with pytest.raises(InputError, match="a class of the question 'findings'"):
        project.import_labels(path)
    project.export(path)
    copy = Project.create(tmp_path / "copy", path, encoder=False)
    assert [copy.status(name) for name in QUESTIONS] == [project.status(name) for name in QUESTIONS]


def test_a_run_trains_and_reports_each_question_with_the_projects_settings(project):
    label_both(project, 60)
    project.add_question("tone", classes=["calm", "urgent"])
    output = run_fewlabel("run", "--out", project.folder, *QUICK)
    assert "'tone' has too few labels" in output
    results = project.folder / "results"
    scored = {
        (row["dataset"], row["model"]) for row in rows(results / "tables/leaderboard.parquet")
    }
    assert scored == {(f"study-{q}", m) for q in QUESTIONS for m in ("tfidf-svm", "stack")}
    assert "study-findings" in (results / "report.html").read_text()
    for name in QUESTIONS:
        offered = rows(results / f"review/study-{name}/label_next.parquet")
        assert [row["id"] for row in offered] == list(project.next(50, question=name)["id"])
    card = (results / "models/study-state/README.md").read_text()
    assert "Scores are for the test rows among the 10 that were drawn at random" in card

    sheet = pd.read_excel(path := results / "review/study-findings/label_next.xlsx", dtype=str)
    sheet.loc[0, "fewlabel_label"] = "scar"
    sheet.to_excel(path, index=False)
    run_fewlabel("run", "--out", project.folder, *QUICK, "--dry-run")
    assert project.status("findings")["classes"]["lung > scar"] == 1


def test_questions_come_from_yaml_and_their_labels_from_columns_of_their_names(tmp_path, capsys):
    table = [
        {"id": row["id"], "text": row["text"], "Sick": "no" if row["label"] == "skin" else "yes"}
        | {"organ": row["label"].replace("skin", "")}
        for row in REPORTS
    ]
    (questions := tmp_path / "questions.yaml").write_text(
        "sick: {classes: [yes, no]}\norgan: {classes: [heart, lung], only_if: {sick: yes}}\n"
    )
    path, out = synthetic.save(table, tmp_path / "a.csv"), tmp_path / "out"
    flags = ["--questions", questions, "--encoder", "none", "--out", out]
    run_fewlabel("run", path, *flags, *QUICK, "--dry-run")
    assert yaml.safe_load((out / "fewlabel.yaml").read_text())["run"] == ["a-sick", "a-organ"]
    assert main(["status", str(out), "--json", "--question", "organ"]) == 0
    assert json.loads(capsys.readouterr().out)["classes"] == {"heart": 30, "lung": 30}


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ({"clases": ["a", "b"]}, "Did you mean `classes`"),
        ({"classes": ["a", "b"], "only_if": {"stat": "normal"}}, "Did you mean `state`"),
        ({"classes": ["a", "b"], "only_if": {"state": "odd"}}, "no class 'odd'"),
        ({"classes": ["a"]}, "at least two"),
    ],
)
def test_a_wrong_question_is_named_and_not_added(project, task, message):
    with pytest.raises(InputError, match=message):
        project.add_question("third", **task)
    assert project.status()["questions"] == list(QUESTIONS)


def test_a_level_is_never_guessed_from_a_name_and_a_split_class_is_offered_again(project):
    project.add_question("age", classes=["age > 65", "age"])
    project.label("d0", "age", question="age")
    project.label("d1", "age > 65", question="age")
    project.split_class("age", ["child", "adult"], question="age")
    assert next(iter(project.next(3, question="age")["id"])) == "d0"
    project.label("d0", "adult", question="age")
    assert "d0" not in set(project.next(99, question="age")["id"])
    with project.reading() as state:
        assert state.question("age").parents == {"age > child": "age", "age > adult": "age"}


def test_a_multi_label_that_is_no_yaml_is_named(tmp_path):
    (path := tmp_path / "q.yaml").write_text('state: {classes: [a, b], multi_label: "["}')
    with pytest.raises(InputError, match="must be true or false"):
        read_questions(path)


def test_a_run_that_starts_a_project_gives_the_notes_on_reading_its_file(tmp_path, capsys):
    table = [
        {"title": row["text"], "abstract": f"<i>{row['text']}</i>", "organ": row["label"]}
        for row in REPORTS
    ]
    file, questions = synthetic.save(table, tmp_path / "reports.csv"), tmp_path / "q.yaml"
    questions.write_text(yaml.safe_dump({"organ": {"classes": synthetic.CLASSES}}))
    flags = ["--questions", questions, "--encoder", "none", "--out", tmp_path / "out"]
    project_settings(build_parser().parse_args(["run", *map(str, [file, *flags])]))
    assert capsys.readouterr().err.count("HTML") == 1
