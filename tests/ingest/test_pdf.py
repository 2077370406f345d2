"""Reading PDFs, and finding their records."""

import pytest

from fewlabel.core import limits
from fewlabel.core.errors import InputError
from fewlabel.ingest.pdf import RecordFinder, ScannedPdfError, read_pdf
from fewlabel.ingest.rows import Row
from support.pdfs import make_pdf

NAPS = "Afternoon naps and the recall of words in night nurses"
MOSS = "Moss on slate roofs under trees: a survey of forty villages"
ROPE = "Rope wear on canal locks after wet winters"
RECORDS = [
    {"title": NAPS, "doi": "10.5555/naps", "authors": "Lund, K."},
    {"title": MOSS, "authors": "Moor, A."},
    {"title": ROPE, "authors": "Fell, B.", "year": "2001"},
    {"title": ROPE, "authors": "Dessick, M.", "year": "2019"},
]
BODY = ["We asked ninety people about it, and wrote down what they said to us."] * 6
OTHER = ("Chalk dust and coughs among village teachers", 16)
PASSWORD = (
    f"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> "
    f"/U <{'22' * 32}> >>"
)


def rows(records):
    return [Row(str(n), fields["title"], fields=fields) for n, fields in enumerate(records)]


def test_text_title_and_own_doi(tmp_path):
    first = [("Afternoon naps and the recall", 16), ("of words in night nurses", 16), *BODY]
    second = ["Last words.", "References", "1. Moor A. Moss. doi:10.5555/moss"]
    pdf = read_pdf(make_pdf(tmp_path / "a.pdf", [*first, "(doi:10.5555/NAPS)"], second))
    assert (pdf.title, pdf.dois, len(pdf.pages)) == (NAPS, ("10.5555/naps",), 2)
    assert "Last words.\nReferences" in pdf.text


@pytest.mark.parametrize(
    ("pages", "place"),
    [
        ([[OTHER, "https://doi.org/10.5555/naps", *BODY]], 0),
        ([[(MOSS[:31], 16), (MOSS[32:], 13), "Ann Moor", *BODY]], 1),
        ([["Invented Journal 12", MOSS.upper(), *BODY]], 1),
        ([["Downloaded from a library", *BODY], [(MOSS, 16), *BODY]], 1),
        ([[(ROPE, 16), "Mo Dessick", *BODY]], 3),
        ([[(ROPE, 16), *BODY]], None),
        ([[(NAPS, 16), "doi: 10.1101/2020.1", *BODY]], None),
        ([[(f"Correction: {NAPS}", 16), "Correction to:", "doi:10.5555/naps", *BODY]], None),
        ([[OTHER, *BODY, "References", NAPS, "doi:10.5555/naps"]], None),
        ([[OTHER, "As Lund et al. found (doi:10.5555/naps), naps help.", MOSS, *BODY]], None),
        ([[OTHER, *BODY], ["doi:10.5555/naps", *BODY]], None),
    ],
)
def test_a_pdf_finds_its_own_record_and_none_that_it_cites(tmp_path, pages, place):
    assert RecordFinder(rows(RECORDS)).find(read_pdf(make_pdf(tmp_path / "a.pdf", *pages))) == place


def test_real_articles_find_their_records(mirror):
    if not (folder := mirror.parent / "formats" / "pdf").exists():
        pytest.skip("needs the folder `formats` beside the mirror")
    records = [
        {"title": "Another title", "doi": "10.1186/S12984-016-0129-6"},
        {"title": "Construction of the literature graph in semantic scholar."},
        *RECORDS,
    ]
    pdfs = [read_pdf(folder / name) for name in ("article.pdf", "two-columns.pdf")]
    assert [RecordFinder(rows(records)).find(pdf) for pdf in pdfs] == [0, 1]


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: None, "no such file"),
        (lambda path: path.write_text("<html>Sign in"), "not a PDF"),
        (lambda path: path.write_bytes(make_pdf(path, BODY).read_bytes()[:90]), "damaged"),
        (lambda path: make_pdf(path, BODY, trailer=PASSWORD), "encrypted"),
        (lambda path: make_pdf(path, *[[]] * (limits.MAX_PDF_PAGES + 1)), "2,000 pages"),
        (lambda path: make_pdf(path, []), "probably a scan"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, write, message):
    write(path := tmp_path / "upload")
    with pytest.raises(InputError, match=f"^lund.pdf: .*{message}") as error:
        read_pdf(path, "lund.pdf")
    assert isinstance(error.value, ScannedPdfError) == ("scan" in message)


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("MAX_PDF_BYTES", "is over"),
        ("MAX_PDF_SECONDS", "seconds to read"),
        ("MAX_PDF_MEMORY", "MB to read"),
        ("MAX_TEXT_CHARACTERS", "characters"),
    ],
)
def test_reading_stops_at_each_limit(tmp_path, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 0)
    with pytest.raises(InputError, match=message):
        read_pdf(make_pdf(tmp_path / "a.pdf", *[BODY] * 500))
