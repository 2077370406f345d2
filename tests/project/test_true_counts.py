"""Counts and claims that an earlier release got wrong."""

import pytest

from fewlabel import Project
from fewlabel.project.agreement import krippendorff_alpha
from support import synthetic


def save(rows, path):
    return synthetic.save([row | {"included": ""} for row in rows], path)


@pytest.mark.parametrize("second", ["embase.csv", "other/export.csv"])
def test_a_second_search_is_a_source_whatever_it_shares(tmp_path, second):
    rows = synthetic.screening(68, 10)
    first = save(rows[:40], tmp_path / "export.csv")
    project = Project.create(tmp_path / "p", first, criteria="", encoder=False)
    (note,) = project.add(save(rows[30:], tmp_path / second))
    assert "28 records are new, and 10 are duplicates" in note
    flow = project.status()["prisma"]
    assert (list(flow["identified"].values()), flow["duplicates_removed"]) == ([40, 38], 10)

    rows[0]["abstract"] += " Corrected."
    (note,) = project.add(save(rows[39::-1], first))
    assert "the source 'export.csv' again: 0 records are new; 1 text was corrected" in note
    assert project.status()["prisma"] == flow


def test_the_user_can_say_which_source_a_file_is(tmp_path):
    rows = synthetic.screening(20, 10)
    project = Project.create(tmp_path / "p", save(rows, tmp_path / "a.csv"), "", encoder=False)
    project.add(save(rows[::-1], tmp_path / "a v2.csv"), source="a.csv")
    assert project.status()["records"] == 20
    project.add(tmp_path / "a.csv", source="new")
    assert project.status()["prisma"]["identified"] == {"a.csv": 20, "a.csv (2)": 20}
    assert project.status()["duplicates"] == 20


def test_reasons_outlive_a_later_decision_and_are_counted_whatever_their_spelling(screening):
    project, truth = screening
    ids = list(truth)
    for id_, reason in zip(ids, ["Wrong design", "wrong  design.", None, "Animals"], strict=False):
        project.label(id_, "exclude", "ana", reason=reason)
        project.label(id_, "exclude", "ben")
    project.label(ids[3], "include", "ana", settle=True)
    flow = project.status()["prisma"]
    assert (flow["reasons"], flow["no_reason_given"]) == ({"Wrong design": 2}, 1)


def test_kappa_is_of_the_first_votes_and_the_same_after_a_restart(screening):
    project, truth = screening
    ids = list(truth)[:30]
    for id_ in reversed(ids):
        project.label(id_, truth[id_], "ana")
    for place, id_ in enumerate(ids):
        project.label(id_, "include" if place < 5 else truth[id_], "ben")
    (before,) = project.status()["agreement"]
    assert (before["agreement"], round(before["kappa"], 2)) == (26 / 30, 0.53)
    for id_ in project.status()["conflicts"]:
        project.label(id_, truth[id_], "Ben")
    after = Project(project.folder).status()
    assert (after["conflicts"], after["agreement"]) == ([], [before])


def test_alpha_in_a_worked_case():
    """Four a and five b are paired. Observed disagreement is 2/9, and expected 2 * 4 * 5 / 72."""
    units = ["aaa", "abb", "bbb", "a"]
    votes = [{who: (name,) for who, name in enumerate(unit)} for unit in units]
    assert krippendorff_alpha(votes) == pytest.approx(1 - (2 / 9) / (40 / 72))


def test_the_statement_says_how_labels_were_chosen(tmp_path):
    rows = synthetic.documents(60)
    path = synthetic.save(
        [*rows[:3], *(row | {"label": ""} for row in rows[3:])], tmp_path / "a.csv"
    )
    project = Project.create(tmp_path, path, encoder=False)
    for id_ in [*(offered := list(project.next(4)["id"])), *{"d57", "d58", "d59"} - {*offered}][:5]:
        project.label(id_, "heart")
    assert project.status()["statement"] == (
        "We labelled 8 of 60 records in fewlabel. Of the labelled records, 3 were chosen by "
        "fewlabel's model, 1 was drawn at random, 1 was picked by hand and 3 were labelled in a "
        "file."
    )
