import json
import time

import pytest

from fewlabel import InputError, Project
from fewlabel.cli import main
from support import synthetic


def work(project, truth, count, by=None):
    ids = list(project.next(count, by)["id"])
    for id_ in ids:
        project.label(id_, truth[id_], by)
    return ids


def create(tmp_path, rows, name="data.csv", **options):
    path = synthetic.save(rows, tmp_path / name)
    return Project.create(tmp_path / "made", path, **{"encoder": False} | options)


def test_screening_from_nothing_finds_the_relevant_early_and_then_says_stop(screening, capsys):
    project, truth = screening
    read = [id_ for _ in range(12) for id_ in work(project, truth, 4)]
    assert sum(truth[id_] == ["include"] for id_ in read) == 12
    assert not project.status()["stopping"]["stop"]
    work(project, truth, 69)
    assert main(["status", str(project.folder), "--json"]) == 0
    status = json.loads(capsys.readouterr().out)
    assert (status["stopping"]["stop"], status["unread"]) == (True, 3)
    assert "We screened 117 of 120 records" in status["statement"]
    assert main(["status", str(project.folder)]) == 0
    assert "You can stop" in capsys.readouterr().out


def test_criteria_or_one_known_paper_start_the_ranking(screening):
    project, truth = screening
    project.set_task(criteria=" ".join(synthetic.TELLING["heart"]))
    assert [truth[id_] for id_ in project.next(10)["id"]] == [["include"]] * 10
    project.set_task(criteria="")
    project.label(next(iter(truth)), "include")
    assert sum(truth[id_] == ["include"] for id_ in project.next(5)["id"]) >= 3


def test_records_that_were_not_offered_are_found_but_no_draws(screening):
    project, truth = screening
    for id_ in list(truth)[:118]:
        project.label(id_, truth[id_])
    test = project.status()["stopping"]
    assert (test["found"], test["draws"], test["stop"]) == (12, 0, False)


def test_next_changes_nothing_and_skipped_records_come_back_last(screening):
    project, _ = screening
    first, second = project.next(2)["id"]
    assert list(Project(project.folder).next(2)["id"]) == [first, second]
    project.skip(first)
    queue = list(project.next(500)["id"])
    assert (len(queue), queue[0], queue[-1]) == (120, second, first)
    assert (project.undo(), project.undo()) == (first, None)
    assert [entry["action"] for entry in project.history(first)] == ["skip", "undo"]


def test_two_labellers_are_blind_and_a_third_settles(screening):
    project, truth = screening
    read = work(project, truth, 20, "ana")
    offered = project.next(500, by="ben")
    assert set(read) <= set(offered["id"])
    assert offered["labels"].isna().all()
    for id_ in read[1:]:
        project.label(id_, truth[id_], "ben")
    project.label(read[0], {"include", "exclude"} - set(truth[read[0]]), "ben")
    status = project.status()
    assert (status["conflicts"], status["labelled"], status["unread"]) == ([read[0]], 19, 100)
    assert status["agreement"][0]["agreement"] == 0.95
    assert project.status()["classes"]["include"] + project.status()["classes"]["exclude"] == 19
    project.label(read[0], truth[read[0]], "cy")
    settled = project.status()
    assert (settled["conflicts"], settled["agreement"]) == ([], status["agreement"])
    project.undo("cy")
    assert project.status()["conflicts"] == [read[0]]


def test_a_repeated_request_decides_and_undoes_once(screening):
    project, truth = screening
    first, second = list(truth)[:2]
    for id_, request in ((first, "a"), (second, "b"), (second, "b")):
        project.label(id_, "include", request=request)
    assert [project.undo(request="c") for _ in range(2)] == [second] * 2
    assert project.status()["labelled"] == 1


def test_an_audit_comes_first_and_bounds_the_recall(screening):
    project, truth = screening
    for _ in range(12):
        work(project, truth, 4)
    project.start_audit(60)
    work(project, truth, 60)
    audit = project.status()["audit"]
    assert (audit["pool"], audit["sampled"], audit["hits"]) == (72, 60, 0)
    assert audit["least_recall"] == 12 / 13


def test_duplicates_show_once_unless_something_contradicts_and_count_by_source(tmp_path):
    title = "Exercise for depression in older adults"
    rows = [
        {"title": title, "abstract": "", "doi": "10.1000/a"},
        {"title": title, "abstract": "A letter.", "doi": "10.1000/b"},
        {"title": "Another chapter of the same book", "abstract": "", "doi": "10.1000/a"},
        *[{"title": "Editorial", "abstract": "", "doi": ""}] * 2,
    ]
    project = create(tmp_path, rows, criteria="")
    later = tmp_path / "embase.ris"
    later.write_text(f"TY  - JOUR\nT1  - {title.upper()}.\nDO  - 10.1000/A\nER  - \n")
    project.add(later)
    project.label("10.1000/a", "exclude", reason="Wrong population")
    project.add(
        synthetic.save(
            [*rows, rows[0] | {"title": "New", "doi": "10.1000/c"}], tmp_path / "again.csv"
        )
    )
    assert len(project.next(50)) == 5
    prisma = project.status()["prisma"]
    assert prisma["identified"] == {"data.csv": 5, "embase.ris": 1, "again.csv": 6}
    assert (prisma["duplicates_removed"], prisma["reasons"]) == (6, {"Wrong population": 1})


def test_classifying_covers_the_pool_mixes_in_random_records_and_learns(tmp_path):
    rows = synthetic.documents(300)
    project = create(tmp_path, [row | {"label": ""} for row in rows], classes=synthetic.CLASSES)
    truth = {row["id"]: [row["label"]] for row in rows}
    assert project.estimate() is None
    for _ in range(10):
        work(project, truth, 8)
    assert project.status()["chosen"] == {"cover": 12, "random": 10, "uncertain": 58}
    estimate = project.estimate()
    assert (estimate["records"], estimate["accuracy"] > 0.85, estimate["ci_low"] < 0.75) == (
        10,
        True,
        True,
    )


def test_classes_are_added_renamed_and_merged_without_losing_a_decision(tmp_path):
    project = create(tmp_path, synthetic.documents(30))
    project.export(tmp_path / "old.csv")
    project.add_class("bone", "Fractures")
    project.label("d0", "bone")
    project.rename_class("skin", "derma")
    project.merge_classes("lung", "heart")
    expected = {"heart": 19, "derma": 10, "bone": 1}
    assert Project(project.folder).status()["classes"] == expected
    project.import_labels(tmp_path / "old.csv")
    assert project.status()["classes"] == expected


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda project, id_: project.label("gone", "include"), "no record has the id 'gone'"),
        (lambda project, id_: project.label(id_, "inclde"), "Did you mean `include`"),
        (lambda project, id_: project.label(id_, ["include", "exclude"]), "exactly one"),
        (lambda project, id_: project.add_class("maybe"), "screening project"),
        (lambda project, id_: project.export("out.docx"), "must end in"),
        (lambda project, id_: Project.create(project.folder, "x.csv"), "has a project already"),
        (lambda project, id_: Project(project.folder / "gone"), "no project"),
    ],
)
def test_mistakes_are_named_and_change_nothing(screening, mistake, message):
    project, truth = screening
    with pytest.raises(InputError, match=message):
        mistake(project, next(iter(truth)))
    assert project.status()["unread"] == 120


def test_next_never_waits_for_the_encoder_and_uses_it_once_it_is_there(encoder_folder, tmp_path):
    rows = [row | {"included": ""} for row in synthetic.screening(100, 10)]
    with create(tmp_path, rows, criteria="heart", encoder=encoder_folder) as project:
        project.next(1)
        assert project.status()["encoder"] == {"done": 0, "total": 100, "problem": None}
        deadline = time.monotonic() + 400
        while project.status()["encoder"]["done"] < 100 and time.monotonic() < deadline:
            time.sleep(0.2)
        # No record has the word "heart": only the encoder knows what is like it. Chance gives 1.
        assert sum("heart" in text for text in project.next(10)["text"]) >= 4


def test_simulate_replays_a_labelled_file(records, encoder_folder, tmp_path, capsys):
    options = ["--encoder", str(encoder_folder), "--budget", "40"]
    assert main(["simulate", str(synthetic.save(records, tmp_path / "a.csv")), *options]) == 0
    assert "at a recall of 100.0%" in capsys.readouterr().out
    path = synthetic.save(synthetic.documents(90), tmp_path / "b.csv")
    assert main(["simulate", str(path), *options]) == 0
    labels, score = capsys.readouterr().out.splitlines()[-1].split()
    assert (labels, float(score) > 90) == ("40", True)
