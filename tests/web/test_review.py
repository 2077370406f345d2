"""The review's pages, without a browser."""

import pytest

from support.pdfs import make_pdf
from support.reviews import paper, save_pdf, save_ris

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def review(app, tmp_path):
    preprint = paper(0, ID="pre0", DO="10.1101/0", JO="medRxiv", VL="", AB="An early version.")
    files = [save_ris(tmp_path / "a.ris", range(6)), save_ris(tmp_path / "b.ris", [3, preprint])]
    return app.create(files, criteria="heart")


def test_any_merge_can_be_seen_undone_and_made(app, review):
    ann = app.owner(review)
    assert "<mark>medRxiv</mark>" in ann.get("/duplicates").text
    done = ann.post("/duplicates/decide", first="p0", second="pre0", same="yes", at="0")
    assert "No doubtful pairs" in ann.follow(done).text
    assert "merged by hand (Ann)" in ann.get("/duplicates/merged").text
    assert "merged by hand" not in ann.get("/duplicates/merged", q="b.ris:p3").text

    done = ann.post("/duplicates/decide", first="p3", second="b.ris:p3", same="no")
    assert "Kept apart by <bdi>Ann</bdi>" in ann.follow(done).text
    assert list(review.duplicates()["id"]) == ["pre0"]
    found = ann.get("/duplicates/find", id="p1", q=paper(2)["TI"][:12]).text
    assert ('value="p1"' in found, 'value="p2"' in found, 'value="p4"' in found) == (
        True,
        True,
        False,
    )
    assert "The same: merge" in ann.get("/duplicates/compare", id=["p1", "p2"]).text
    ann.get("/duplicates/compare", 400, id="p1")


def test_a_refused_form_of_searches_saves_none_of_them(app, review):
    form = {"source": ["a.ris", "b.ris"], "database-0": MARKUP, "searched-1": "yesterday"}
    form |= {"origin-0": "database", "origin-1": "register"}
    app.owner(review).post("/searches", 400, **form)
    assert [search.database for search in review.flow().searches] == ["", ""]
    app.owner(review).post("/searches", **form | {"searched-1": "2024-05-03"})
    assert [search.searched for search in review.flow().searches] == ["", "2024-05-03"]
    for path in ("/searches", "/journal", "/prisma.svg", "/duplicates"):
        page = app.owner(review).get(path).text
        assert ("&lt;img" in page, "<img src=x" in page) == (True, False)


def test_an_attachment_never_reaches_the_browser_as_a_page(app, review, tmp_path):
    ann, ben = app.owner(review), app.invite(review, "Ben")
    # A browser would take this file for HTML, and PDFium takes it for a PDF.
    both = make_pdf(tmp_path / "page.html", [MARKUP, "some words"])
    both.write_bytes(b"<html><script>alert(1)</script>\n" + both.read_bytes())
    ben.upload("/pdf/add-to", both, 200, id="p3")
    (entry,) = ben.get("/api/pdfs", id="b.ris:p3").json()
    file = entry["file"]

    headers = ben.get("/pdf/download", file=file).headers
    assert headers["content-disposition"] == 'attachment; filename="page.pdf"'
    assert headers["content-type"] == "application/octet-stream"
    assert "sandbox" in headers["content-security-policy"]
    assert ben.get("/pdf/page.png", file=file, page=1).content.startswith(b"\x89PNG")
    assert "&lt;img src=x" in ben.get("/pdf", file=file, text="yes").text
    ben.get("/pdf/page.png", 400, file=file, page=2)
    ben.get("/pdf/download", 400, file="../labels.sqlite")

    (tmp_path / "cut.pdf").write_bytes(save_pdf(tmp_path / "whole.pdf", 0).read_bytes()[:99])
    assert "cut.pdf: the PDF is damaged" in ann.upload("/pdf/add", tmp_path / "cut.pdf", 400).text
    assert len(list((review.folder / "attachments").iterdir())) == 1


def test_the_list_of_reports_keeps_the_owner_blind(app, review):
    app.invite(review, "Ben")
    review.label("p0", "include", "Ben")
    review.label("p3", "include", "Ann")
    page = app.owner(review).get("/full-text").text
    assert (paper(0)["TI"] in page, paper(3)["TI"] in page) == (False, True)


def test_two_reasons_on_full_text_wait_under_conflicts(app, review):
    review.label("p0", "include", by="Ann")
    review.start_full_text()
    ann, ben = app.owner(review), app.invite(review, "Ben")
    form = {"id": "p0", "question": "full_text", "labels": "exclude", "seen": "99"}
    ann.post("/record", **form, reason="Wrong outcome")
    ben.post("/record", **form, reason="Wrong population")
    assert "choose one reason for 1 exclusion" in ann.get("/journal").text
    assert ann.get("/conflicts", id="p0", question="full_text").text.count("Report this") == 2
    ann.post("/record", **form, reason="Wrong outcome", settle="")
    assert "choose one reason" not in ann.get("/journal").text
    assert review.flow().full_text_reasons == {"Wrong outcome": 1}


def test_a_search_that_is_dropped_again_says_so(app, review, tmp_path):
    ann = app.owner(review)
    ann.upload("/searches/add", tmp_path / "a.ris", 303)
    assert "has this file already" in ann.get("/searches").text
