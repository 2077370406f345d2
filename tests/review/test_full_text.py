"""The second stage, studies, and PDFs."""

import io

import pytest
from PIL import Image

from fewlabel import InputError, Project
from fewlabel.project.review import attachments, pages
from support.pdfs import make_pdf
from support.reviews import save_pdf

NEW_KEYS = (
    "not_retrieved",
    "assessed",
    "full_text_reasons",
    "reports_included",
    "studies_included",
)


def test_the_second_stage_is_asked_of_the_included_and_leaves_the_first_alone(screened):
    before = screened.status()
    screened.start_full_text()
    screened.start_full_text()
    assert set(screened.next(99, question="full_text")["id"]) == {f"p{n}" for n in range(0, 18, 3)}
    screened.label("p0", "exclude", by="Ann", reason="Wrong design", question="full_text")
    screened.label("p3", "not retrieved", by="Ann", question="full_text")
    screened.label("p6", "include", by="Ann", question="full_text")
    screened.label("p6", "exclude", by="Ben", question="full_text")
    assert len(screened.next(99, question="full_text")) == 3

    first, second = screened.status(), screened.status("full_text")
    assert (first["classes"], first["conflicts"]) == (before["classes"], [])
    assert (second["conflicts"], second["prisma"]) == (["p6"], first["prisma"])
    flow = first["prisma"]
    assert (flow["included"], flow["reasons"], flow["awaiting_full_text"]) == (6, {}, 4)
    assert [flow[key] for key in NEW_KEYS] == [1, 1, {"Wrong design": 1}, 0, 0]
    assert "So far, we excluded 1 report on full text" in first["statement"]


def test_a_record_that_is_excluded_after_all_leaves_the_second_stage(assessed):
    assert [assessed.status()["prisma"][key] for key in NEW_KEYS[3:]] == [3, 2]
    assessed.label("p9", "exclude", by="Ann")
    assert [assessed.status()["prisma"][key] for key in NEW_KEYS[3:]] == [2, 1]


def test_a_report_leaves_its_study_without_parting_the_others(assessed):
    assessed.link_reports("p3", "p9")
    assert assessed.status()["prisma"]["studies_included"] == 1
    assessed.unlink_report("p3")
    assert Project(assessed.folder).status()["prisma"]["studies_included"] == 2
    with pytest.raises(InputError, match="copies of one report"):
        assessed.link_reports("p9", "b.ris:p9")


def test_only_a_review_has_full_texts(review, tmp_path):
    project = Project.create(tmp_path / "q", tmp_path / "a.ris", classes=["a", "b"], encoder=False)
    for call in (project.start_full_text, lambda: project.export_prisma(tmp_path / "x.svg")):
        with pytest.raises(InputError, match="This is for screening"):
            call()


def test_a_folder_of_pdfs_finds_its_records_and_the_rest_are_matched_by_hand(screened, tmp_path):
    folder = tmp_path / "pdfs"
    save_pdf(folder / "by doi.pdf", 0, title=False)
    save_pdf(folder / "more/by title.PDF", 9, doi=False)
    save_pdf(folder / "excluded.pdf", 1)
    save_pdf(folder / "unknown.pdf", 99)
    scan = make_pdf(folder / "scan.pdf", [], [])
    (folder / "sign-in.pdf").write_text("<html>")
    (folder / "._scan.pdf").write_text("left by a Mac")

    summary, *notes = screened.attach(folder)
    assert summary == "3 of 6 PDFs matched to a record."
    expected = ["is not included", "probably a scan", "not a PDF", "no one record"]
    assert all(words in note for words, note in zip(expected, notes, strict=True))
    screened.attach(scan, "p3")
    screened.detach("unknown.pdf")
    found = screened.attachments()
    assert dict(zip(found["name"], found["id"], strict=True)) == {
        "by doi.pdf": "p0",
        "excluded.pdf": "p1",
        "more/by title.PDF": "p9",
        "scan.pdf": "p3",
    }
    assert {str(path) for path in (screened.folder / "attachments").iterdir()} == {*found["path"]}
    with pytest.raises(InputError, match="not a PDF"):
        screened.attach(folder / "sign-in.pdf")

    screened.backup(tmp_path / "copy.zip")
    restored = Project.restore(tmp_path / "copy.zip", tmp_path / "restored")
    with restored.reading() as state:
        entry = attachments.find_attachment(state, "by doi.pdf")
    (hit,) = pages.search(attachments.page_texts(restored, entry), "ADULTS  at")
    assert (hit.page, hit.found) == (2, "adults at")
    plain, marked = (
        Image.open(io.BytesIO(attachments.page_image(restored, entry, 2, phrase)))
        for phrase in ("", "ADULTS  at")
    )
    assert plain.size == marked.size
    assert (plain.getextrema()[2][0], plain.tobytes() != marked.tobytes()) == (0, True)
