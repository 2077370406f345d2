"""The pages and the downloads."""

import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import quote

from starlette.responses import FileResponse, RedirectResponse, Response

from fewlabel.core.errors import InputError
from fewlabel.project.status import stopping_advice
from fewlabel.web.visit import Visit

EXPORTS = {"xlsx": "Excel", "csv": "CSV", "ris": "RIS", "jsonl": "JSON lines"}
# The report is one file with its styles and images inside it, and needs no script.
_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"


def label(visit: Visit) -> Response:
    """The record to decide on, which a script fetches."""
    if not (settings := visit.desk.settings)["classes"]:
        return RedirectResponse("/start", 303)
    task = {
        "project": settings["identity"],
        "by": visit.by,
        "classes": list(settings["classes"]),
        "positive": settings["positive"],
        "multiLabel": bool(settings.get("multi_label")),
        "keywords": settings.get("keywords", []),
        "tally": visit.desk.tally(),
    }
    reasons = (visit.desk.status()["prisma"] or {"reasons": {}})["reasons"]
    return visit.render("label.html", task=task, classes=settings["classes"], reasons=reasons)


def start(visit: Visit) -> Response:
    """What was read, and the task."""
    desk = visit.desk
    return visit.render(
        "start.html", settings=desk.settings, figures=desk.status(), files=desk.files()
    )


def progress(visit: Visit) -> Response:
    """How far the project is, and the button that trains a model."""
    status = visit.desk.status()
    shown: dict[str, Any]
    if status["task"] == "screening":
        shown = {
            "advice": stopping_advice(status["stopping"]),
            "finds": visit.desk.found_by_reading(),
        }
    else:
        shown = {"estimate": visit.desk.estimate() if status["labelled"] else None}
    return visit.render("progress.html", figures=status, exports=EXPORTS, **shown)


def prisma(visit: Visit) -> Response:
    """The flow diagram."""
    if (counts := visit.desk.status()["prisma"]) is None:
        raise InputError("Only a screening project has a PRISMA diagram.")
    return visit.render("prisma.svg", counts=counts)


def records(visit: Visit) -> Response:
    """A page of the list."""
    query, show, page = (visit.fields.get(key, "") for key in ("q", "show", "page"))
    number = int(page) if page.isdecimal() and len(page) < 10 else 1
    found = visit.desk.browse(visit.by, query, show or "all", number)
    return visit.render(
        "records.html",
        found=found,
        query=query,
        show=show or "all",
        settings=visit.desk.settings,
        exports=EXPORTS,
    )


def record(visit: Visit) -> Response:
    """One record, with its history."""
    found = visit.desk.record(visit.fields.get("id", ""), visit.by)
    return visit.render("record.html", record=found, settings=visit.desk.settings)


def export(visit: Visit) -> Response:
    """All records with their decisions, as a download."""
    if (kind := visit.fields.get("format")) not in EXPORTS:
        raise InputError(f"Export as one of {', '.join(EXPORTS)}.")
    with tempfile.TemporaryDirectory() as folder:
        visit.desk.export(file := Path(folder) / f"export.{kind}")
        name = quote(f"{visit.desk.folder.name}.{kind}", safe="")
        headers = {"Content-Disposition": f"attachment; filename*=utf-8''{name}"}
        return Response(file.read_bytes(), 200, headers, "application/octet-stream")


def report(visit: Visit) -> Response:
    """The last run's report."""
    if not visit.training.report.exists():
        raise InputError("There is no report yet. Train a model, under Progress.")
    return FileResponse(visit.training.report, headers={"Content-Security-Policy": _REPORT_POLICY})
