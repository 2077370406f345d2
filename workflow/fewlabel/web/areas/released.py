"""The routes that only the first version's pages used, for scripts, open tabs and their outboxes.

They answer to the owner's token, and take the labeller's name from the request.
"""

from typing import Any, Literal
from urllib.parse import quote

from pydantic import BaseModel
from starlette.responses import Response

from fewlabel.project import actions, deciding
from fewlabel.project.reading import for_reading
from fewlabel.project.store.database import StoreError
from fewlabel.project.store.entries import AT_RANDOM
from fewlabel.web.areas import training
from fewlabel.web.guards import port_cookie
from fewlabel.web.routing import Access, Area
from fewlabel.web.visit import Visit
from fewlabel.web.wording import words_of

area = Area()
_AHEAD = 6


class _Holding(BaseModel):
    by: str
    held: list[str]


class _Decision(BaseModel):
    project: str
    request: str
    by: str
    action: Literal["label", "skip", "undo"]
    id: str
    labels: list[str] = []
    note: str = ""
    reason: str = ""
    undoes: str = ""


@area.post("/api/queue", Access.OWNER)
def queue(visit: Visit) -> dict[str, Any]:
    """The next records."""
    asked = _Holding.model_validate_json(visit.body)
    with visit.project.reading() as state:
        known = (state.record(id_) for id_ in asked.held if id_ in state.records.number_of)
        held = {state.records.first_copy[record] for record in known}
    offers = visit.project.offers(_AHEAD, asked.by, held=held)
    with visit.project.reading() as state:
        return {
            "records": [for_reading(state, n) | {"blind": way in AT_RANDOM} for n, way in offers]
        }


@area.post("/api/decide", Access.OWNER)
def decide(visit: Visit) -> dict[str, Any]:
    """Store a decision, and give the counts."""
    sent, project = _Decision.model_validate_json(visit.body), visit.project
    if sent.project != project.settings["identity"]:
        raise StoreError("Another project is open at this address. Start this one again.")
    if sent.action == "label":
        project.label(sent.id, sent.labels, sent.by, sent.note, sent.reason, request=sent.request)
    elif sent.action == "skip":
        project.skip(sent.id, sent.by, sent.note, sent.request)
    else:
        with project.changing() as state:
            actions.take_back(state, state.person(sent.by), sent.undoes, sent.request)
    counts = project.counts()
    found = counts.prisma.included if counts.prisma else 0
    return {"labelled": counts.labelled, "total": counts.asked, "found": found}


@area.get("/api/last", Access.OWNER)
def last(visit: Visit) -> dict[str, Any] | None:
    """A person's last decision."""
    with visit.project.reading() as state:
        for decision, *_ in deciding.actions(state, state.person(visit.text("by") or visit.by)):
            record = for_reading(state, decision.record) | {"blind": decision.chosen in AT_RANDOM}
            return {"request": decision.request, "record": record}
    return None


@area.get("/api/activity", Access.OWNER)
def activity(visit: Visit) -> dict[str, Any]:
    """How far the encoder and the run are."""
    job, report = visit.jobs[training.JOB], visit.project.folder / "results" / "report.html"
    state = "failed" if job.state == "cancelled" else job.state
    with visit.project.reading():
        encoder = visit.project.vectors.progress()
    return {
        "encoder": encoder,
        "training": {"state": state, "step": job.step, "report": report.exists()},
    }


@area.post("/start", Access.OWNER)
def set_task(visit: Visit) -> Response:
    """Set the criteria or the classes, and the options beside them."""
    form, project = visit.fields, visit.project
    with visit.changing("changed the task"):
        if form.get("task") == "screening":
            project.set_task(criteria=visit.text("criteria"))
        else:
            lines = filter(None, map(str.strip, visit.text("classes").splitlines()))
            classes = dict(_named(line, project.settings["classes"]) for line in lines)
            project.set_task(classes=classes, multi_label="multi_label" in form)
        target = visit.number("target") / 100 if "target" in form else None
        overlap = None if "overlap" in form else False
        project.configure(target, overlap, words_of(visit.text("keywords")))
    return visit.go("/records" if "search" in form else "/")


def _named(line: str, known: dict[str, str]) -> tuple[str, str]:
    """A class and its description. A name that came from a file may hold a colon."""
    names = [name for name in known if f"{line}:".startswith(f"{name}:")]
    name = max(names, key=len, default=line.partition(":")[0])
    return " ".join(name.split()), line[len(name) + 1 :].strip()


@area.post("/classes", Access.OWNER)
def rename_class(visit: Visit) -> Response:
    """Rename a class, or merge it into another."""
    change = visit.project.merge_classes if "merge" in visit.fields else visit.project.rename_class
    change(visit.fields.get("name", ""), visit.text("new"))
    return visit.go("/start")


@area.post("/labeller", Access.OWNER)
def change_labeller(visit: Visit) -> Response:
    """Have the owner's link go by another name in this browser, or by its own again."""
    name, response = " ".join(visit.text("labeller").split())[:100], visit.go("/")
    response.set_cookie(port_cookie(visit.request, "labeller"), quote(name), httponly=True)
    return response
