"""The pages and the downloads."""

import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import quote

from starlette.responses import FileResponse, RedirectResponse, Response

from fewlabel.core.errors import InputError
from fewlabel.project.browsing import Browser, for_reading, standing
from fewlabel.project.choosing import is_blind
from fewlabel.project.statements import stopping_advice
from fewlabel.web.api import tally
from fewlabel.web.visit import Visit

EXPORTS = {"xlsx": "Excel", "csv": "CSV", "ris": "RIS", "jsonl": "JSON lines"}
# The report is one file with its styles and images inside it, and needs no script.
_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"


def label(visit: Visit) -> Response:
    """The record to decide on, which a script fetches."""
    if not (settings := visit.project.settings)["classes"]:
        return RedirectResponse("/start", 303)
    task = {
        "project": settings["identity"],
        "by": visit.by,
        "classes": list(settings["classes"]),
        "positive": settings["positive"],
        "multiLabel": bool(settings.get("multi_label")),
        "keywords": settings.get("keywords", []),
        "tally": tally(visit.project),
    }
    reasons = (visit.project.status()["prisma"] or {"reasons": {}})["reasons"]
    return visit.render("label.html", task=task, classes=settings["classes"], reasons=reasons)


def start(visit: Visit) -> Response:
    """What was read, and the task."""
    project = visit.project
    with project.reading() as state:
        files = [{"name": n.name, "records": n.rows, "notes": n.notes} for n in state.imports]
    return visit.render(
        "start.html", settings=project.settings, figures=project.status(), files=files
    )


def progress(visit: Visit) -> Response:
    """How far the project is, and the button that trains a model."""
    status = visit.project.status()
    shown: dict[str, Any]
    if status["task"] == "screening":
        shown = {
            "advice": stopping_advice(visit.project.counts()),
            "finds": _found_by_reading(visit),
        }
    else:
        shown = {"estimate": visit.project.estimate() if status["labelled"] else None}
    return visit.render("progress.html", figures=status, exports=EXPORTS, **shown)


def _found_by_reading(visit: Visit) -> list[int]:
    with visit.project.reading() as state:
        question = state.question()
        read = enumerate(state.outcomes(question).values(), 1)
        return [n for n, outcome in read if question.positive in (outcome.labels or ())]


def prisma(visit: Visit) -> Response:
    """The flow diagram."""
    if (counts := visit.project.status()["prisma"]) is None:
        raise InputError("Only a screening project has a PRISMA diagram.")
    return visit.render("prisma.svg", counts=counts)


def records(visit: Visit) -> Response:
    """A page of the list."""
    query, show, page = (visit.fields.get(key, "") for key in ("q", "show", "page"))
    number = int(page) if page.isdecimal() and len(page) < 10 else 1
    among = (
        [d.record for d in visit.project.doubts() if d.doubt > 0.5] if show == "doubted" else None
    )
    with visit.project.reading() as state:
        kind = "labelled" if show == "doubted" else show or "all"
        found = Browser().page(state, visit.by, query, kind, number, among)
    return visit.render(
        "records.html",
        found=found,
        query=query,
        show=show or "all",
        settings=visit.project.settings,
        exports=EXPORTS,
    )


def record(visit: Visit) -> Response:
    """One record, with its history."""
    with visit.project.reading() as state:
        number = state.record(id_ := visit.fields.get("id", ""))
        found = for_reading(state, number) | standing(state, number, visit.by)
        found["blind"] = is_blind(state, state.question(required=False), number, visit.by)
        found["history"] = [] if found["status"] == "hidden" else visit.project.history(id_)
    return visit.render("record.html", by=visit.by, record=found, settings=visit.project.settings)


def export(visit: Visit) -> Response:
    """All records with their decisions, as a download."""
    if (kind := visit.fields.get("format")) not in EXPORTS:
        raise InputError(f"Export as one of {', '.join(EXPORTS)}.")
    with tempfile.TemporaryDirectory() as folder:
        visit.project.export(file := Path(folder) / f"export.{kind}")
        name = quote(f"{visit.project.folder.name}.{kind}", safe="")
        headers = {"Content-Disposition": f"attachment; filename*=utf-8''{name}"}
        return Response(file.read_bytes(), 200, headers, "application/octet-stream")


def report(visit: Visit) -> Response:
    """The last run's report."""
    if not visit.training.report.exists():
        raise InputError("There is no report yet. Train a model, under Progress.")
    return FileResponse(visit.training.report, headers={"Content-Security-Policy": _REPORT_POLICY})
