"""Seeing, undoing and making merges."""

import fewlabel
from fewlabel import Project
from support.reviews import paper, save_ris


def test_a_doubtful_pair_waits_for_a_person(review, tmp_path):
    preprints = [
        paper(n, ID=f"pre{n}", DO=f"10.1101/{n}", JO="medRxiv", VL="", AB="An early version.")
        for n in (0, 3)
    ]
    review.add(save_ris(tmp_path / "c.ris", preprints))
    pairs = review.possible_duplicates()
    assert pairs[["first", "second"]].to_numpy().tolist() == [["p0", "pre0"], ["p3", "pre3"]]
    assert review.status()["duplicates"] == 4

    review.merge_records("p0", "pre0", by="Ann")
    review.separate_records("p3", "pre3")
    assert review.possible_duplicates().empty
    merged = review.duplicates().set_index("id")
    assert merged.loc["pre0"].tolist() == ["p0", "merged by hand", "Ann", "c.ris"]
    assert merged.loc["b.ris:p8", ["duplicate_of", "by"]].tolist() == ["p8", ""]
    assert "by hand we merged 1 pair and kept 1 pair apart" in review.status()["statement"]

    review.add(save_ris(tmp_path / "d.ris", preprints[1:]))
    assert review.possible_duplicates().empty


def test_undoing_a_merge_leaves_each_decision_where_it_was_made(screened):
    screened.merge_records("p0", "p1")
    assert screened.status()["conflicts"] == ["p0"]
    screened.separate_records("p0", "p1")
    screened.separate_records("p9", "b.ris:p9")
    status = screened.status()
    assert (status["conflicts"], status["classes"]["include"], status["duplicates"]) == ([], 6, 3)
    assert list(screened.next(9)["id"]) == ["b.ris:p9"]


def test_the_fullest_copy_is_exported_with_the_decision_on_another(tmp_path):
    files = [
        save_ris(tmp_path / "a.ris", [paper(0, ID="bare", AB=""), 1]),
        save_ris(tmp_path / "b.ris", [0]),
    ]
    project = Project.create(tmp_path / "p", files, "heart", encoder=False)
    project.label("bare", "include", by="Ann", note="Looks right")
    project.export(tmp_path / "kept.csv", only="included")
    (text,) = fewlabel.read(tmp_path / "kept.csv")["text"]
    assert text.endswith(paper(0)["AB"])
    again = Project.create(tmp_path / "again", tmp_path / "kept.csv", encoder=False)
    assert [entry["note"] for entry in again.history("p0")] == ["Looks right"]
    project.import_labels(tmp_path / "kept.csv")
    assert (len(project.history("bare")), project.status()["records"]) == (1, 3)
