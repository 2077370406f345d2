"""Ways of working in which an earlier release said "You can stop" when it was not so."""

import pytest

from fewlabel import Project
from fewlabel.project.statements import stopping_advice
from support import synthetic


def save(rows, path):
    return synthetic.save([row | {"included": ""} for row in rows], path)


def truth_of(rows):
    return {row["doi"]: "include" if row["included"] == "1" else "exclude" for row in rows}


@pytest.fixture
def review(tmp_path):
    """Of its 160 records, 40 are relevant, and the criteria rank those first."""
    rows, criteria = synthetic.screening(160, 4), " ".join(synthetic.TELLING["heart"])
    with Project.create(
        tmp_path / "p", save(rows, tmp_path / "a.csv"), criteria, encoder=False
    ) as made:
        yield made, truth_of(rows)


def screen(project, truth, count, by="ana"):
    ids = list(project.next(count, by)["id"])
    for id_ in ids:
        project.label(id_, truth[id_], by)
    return ids


def to_do(project):
    status = project.status()
    assert status["stopping"]["stop"] == ("You can stop" in stopping_advice(project.counts()))
    assert status["stopping"]["stop"] == ("was rejected" in status["statement"])
    assert not (status["stopping"]["stop"] and status["stopping"]["to_do"])
    return None if status["stopping"]["stop"] else [w["text"] for w in status["stopping"]["to_do"]]


def test_maybes_are_decided_before_stopping_and_count_as_screened(review):
    project, truth = review
    maybes = list(project.next(12, "ana")["id"])
    for id_ in maybes:
        project.skip(id_, "ana")
    screen(project, truth, 130)
    assert to_do(project) == ["Decide your 12 maybes"]
    flow = project.status()["prisma"]
    assert (flow["screened"], flow["unresolved"], flow["not_screened"]) == (142, 12, 18)
    assert screen(project, truth, 12) == maybes
    assert to_do(project) is None


def test_conflicts_and_a_second_reviewers_share_are_open_work(review):
    project, truth = review
    read = screen(project, truth, 140)
    assert to_do(project) is None
    assert list(project.next(20, "ben")["id"]) == read[:20]
    project.label(read[0], "exclude", "ben")
    assert to_do(project)[1].startswith("Have a second reviewer screen 139 records")
    assert [len(project.next(160, who)) for who in ("ana", "ben")] == [1, 139]
    screen(project, truth, 139, "ben")
    assert to_do(project) == ["Resolve 1 conflict"]
    project.label(read[0], "include", "ana", settle=True)
    assert to_do(project) is None


def test_double_screening_that_was_asked_for_needs_a_second_reviewer(review):
    project, truth = review
    project.configure(overlap=True)
    screen(project, truth, 140)
    assert len(to_do(project)) == 1
    project.configure(overlap=False)
    assert to_do(project) is None


def test_records_that_are_added_late_void_the_stop_and_the_audit_until_they_are_read(
    review, tmp_path
):
    project, truth = review
    screen(project, truth, 100)
    project.start_audit(40)
    screen(project, truth, 40)
    bound = project.status()["audit"]["least_recall"]
    assert (to_do(project), bound) == (None, 40 / 42)
    project.add(save(late := synthetic.screening(10, 2, seed=1), tmp_path / "b.csv"))
    assert to_do(project) == ["Screen 10 records added since the test was passed"]
    assert project.status()["audit"]["least_recall"] is None
    assert "gives no bound on recall" in project.status()["statement"]
    assert set(screen(project, truth_of(late), 10)) == truth_of(late).keys()
    assert (to_do(project), project.status()["audit"]["least_recall"]) == (None, 45 / 47)


def test_a_maybe_leaves_an_audit_unfinished(review):
    project, truth = review
    project.start_audit(20)
    first, second, *rest = project.next(20)["id"]
    project.skip(second)
    for id_ in [first, *rest]:
        project.label(id_, truth[id_])
    audit = project.status()["audit"]
    assert (audit["size"], audit["sampled"], audit["finished"]) == (20, 19, False)
    assert audit["least_recall"] is None
    project.label(second, truth[second])
    assert project.status()["audit"]["least_recall"] > 0


def test_records_with_no_text_are_offered_early_and_must_be_read(tmp_path):
    rows = synthetic.screening(160, 4)
    for row in rows[:2]:
        row |= {"title": "", "abstract": ""}
    criteria, truth = " ".join(synthetic.TELLING["heart"]), truth_of(rows)
    project = Project.create(tmp_path, save(rows, tmp_path / "a.csv"), criteria, encoder=False)
    assert list(project.next(20)["text"]).count("") == 2
    screen(project, truth, 140)
    project.add(save([rows[0] | {"doi": "10.1000/late"}], tmp_path / "b.csv"))
    assert to_do(project) == ["Screen 1 record with no text to rank by"]
    assert list(project.next(1)["id"]) == ["10.1000/late"]
    # Its abstract comes after the draws, which therefore say nothing of it.
    found = rows[4] | {"doi": "10.1000/late", "title": "Found at last", "abstract": "voab " * 9}
    project.add(save([found], tmp_path / "b.csv"), source="b.csv")
    assert to_do(project) == ["Screen 1 record that had no text, or had been taken for duplicates"]


def test_only_the_excludes_of_an_offer_are_no_draws(review):
    project, truth = review
    for id_ in project.next(150)["id"]:
        if truth[id_] == "exclude":
            project.label(id_, "exclude")
    assert (to_do(project), project.status()["stopping"]["passed_over"]) == ([], 110)


def test_the_order_in_which_an_offer_is_decided_does_not_matter(tmp_path):
    """At random, the relevant are spread out. Deciding them first must not make a run of misses."""
    rows = synthetic.screening(200, 5)
    project = Project.create(tmp_path, save(rows, tmp_path / "a.csv"), criteria="", encoder=False)
    truth = truth_of(rows)
    for id_ in sorted(project.next(150)["id"], key=lambda id_: truth[id_] == "exclude"):
        project.label(id_, truth[id_])
    assert (to_do(project), project.status()["stopping"]["draws"]) == ([], 150)


@pytest.mark.parametrize("kept", ["every row", "the filled rows"])
def test_only_the_excludes_of_a_ranked_sheet_are_no_draws(review, tmp_path, kept):
    project, truth = review
    sheet = [
        {"fewlabel_label": "", "rank": rank, "advice": "", "id": record.id, "text": record.text}
        for rank, record in enumerate(project.next(160).itertuples(), 1)
    ]
    for row in sheet[:150]:
        row["fewlabel_label"] = "no" * (truth[row["id"]] == "exclude")
    rows = [row for row in sheet if row["fewlabel_label"] or kept == "every row"]
    project.import_labels(path := synthetic.save(rows, tmp_path / "ranked.csv"))
    assert (project.status()["labelled"], to_do(project)) == (110, [])
    assert "passed over" in stopping_advice(project.counts())
    for row in sheet[:150]:
        row["fewlabel_label"] = truth[row["id"]]
    project.import_labels(synthetic.save(sheet, path))
    assert to_do(project) is None
