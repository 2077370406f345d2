"""PDFs: adding and matching them, and reading one beside the criteria.

A browser gets a PDF's pages as images. The file itself is only ever sent as a download.
"""

from collections import Counter
from pathlib import PurePosixPath
from typing import Any

from starlette.responses import FileResponse, Response

from fewlabel.core.limits import MAX_PDF_BYTES
from fewlabel.project.review import attachments, pages
from fewlabel.project.review.attachments import Attaching, Attachment
from fewlabel.project.review.stages import is_full_text
from fewlabel.web.routing import Access, Area
from fewlabel.web.visit import Visit

area = Area()
_MAX_HITS = 100


def _attachment(visit: Visit) -> Attachment:
    with visit.project.reading() as state:
        return attachments.find_attachment(state, visit.text("file"))


@area.upload("/pdf/add", Access.OWNER, limit=MAX_PDF_BYTES)
def add(visit: Visit) -> Response:
    """Take in one of many files. The page then shows what became of each."""
    if not visit.file.name.startswith("."):
        with visit.project.reading() as state:
            moment = state.generation, len(state.imports), len(state.records.links), len(state.log)
        # What is prepared for matching the first file serves the others too.
        if visit.desk.kept.get("attaching", [None])[0] != moment:
            visit.desk.kept["attaching"] = moment, Attaching(visit.project, visit.by)
        visit.desk.kept["attaching"][1].run([(visit.file, visit.file.name)])
    return visit.go("/full-text")


@area.upload("/pdf/add-to", Access.MEMBER, limit=MAX_PDF_BYTES)
def add_to_record(visit: Visit) -> None:
    """Attach a file to the record `id`."""
    visit.project.attach(visit.file, visit.text("id"), visit.by)


@area.post("/pdf/match", Access.OWNER)
def match(visit: Visit) -> Response:
    """Give a `file` to the record `id`, or to none."""
    with visit.changing("matched a PDF") as state:
        record = state.record(visit.text("id")) if visit.text("id") else None
        attachments.assign(state, _attachment(visit), record, visit.by)
    return visit.go("/full-text")


@area.post("/pdf/remove", Access.OWNER)
def remove(visit: Visit) -> Response:
    """Delete a `file`."""
    entry = _attachment(visit)
    visit.confirm(f"Delete the project's copy of {entry.name}?")
    visit.project.detach(entry.sha256, visit.by)
    return visit.go("/full-text")


@area.get("/api/pdfs", Access.MEMBER)
def files(visit: Visit) -> list[dict[str, Any]]:
    """The files of the record `id`, or else the one `file`."""
    with visit.project.reading() as state:
        if visit.text("id"):
            record = state.records.first_copy[state.record(visit.text("id"))]
            found = attachments.by_record(state).get(record, [])
        else:
            found = [_attachment(visit)]
    return [
        {
            "file": entry.sha256,
            "name": entry.name,
            "pages": entry.details["pages"],
            "scanned": bool(entry.details.get("scanned")),
        }
        for entry in found
    ]


@area.get("/api/pdf/search", Access.MEMBER)
def search(visit: Visit) -> dict[str, Any]:
    """The first places of the phrase `q` in a `file`, and their number on each page."""
    texts = attachments.page_texts(visit.project, _attachment(visit))
    hits = pages.search(texts, visit.text("q"))
    return {
        "hits": [hit._asdict() for hit in hits[:_MAX_HITS]],
        "total": len(hits),
        "pages": Counter(hit.page for hit in hits),
    }


@area.get("/pdf/page.png", Access.MEMBER)
def page_image(visit: Visit) -> Response:
    """A `page` of a `file`, with the phrase `q` highlighted."""
    page = int(visit.number("page", 1))
    image = attachments.page_image(visit.project, _attachment(visit), page, visit.text("q"))
    return Response(image, media_type="image/png")


@area.get("/pdf/download", Access.MEMBER)
def download(visit: Visit) -> Response:
    """A `file` to save, under a name that makes it open as a PDF and as nothing else."""
    entry = _attachment(visit)
    return FileResponse(
        attachments.stored_file(visit.project, entry),
        headers={"Content-Security-Policy": "default-src 'none'; sandbox"},
        media_type="application/octet-stream",
        filename=f"{PurePosixPath(entry.name).stem}.pdf",
    )


@area.get("/pdf", Access.MEMBER)
def reader(visit: Visit) -> Response:
    """A `file` by itself: its pages or, with `text`, their text to copy or to have read aloud."""
    entry = _attachment(visit)
    texts = attachments.page_texts(visit.project, entry) if visit.text("text") else None
    return visit.render("review/pdf.html", entry=entry, texts=texts)


@area.panel("label", Access.MEMBER)
def beside_the_criteria(visit: Visit) -> str | None:
    """The PDF of whichever report is being assessed."""
    return visit.fragment("review/viewer.html", of={}) if is_full_text(visit.question) else None


@area.panel("record", Access.MEMBER)
def under_a_record(visit: Visit) -> str | None:
    """A record's PDF, if it has one. At the first stage, that would hint at another's vote."""
    if not (visit.sighted or is_full_text(visit.question)):
        return None
    if not visit.text("id") or not files(visit):
        return None
    return visit.fragment("review/viewer.html", of={"data-id": visit.text("id")})
