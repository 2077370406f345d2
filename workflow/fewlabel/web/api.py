"""What the page's scripts ask for."""

from typing import Any, Literal

from pydantic import BaseModel

from fewlabel.core.errors import InputError
from fewlabel.project.store import StoreError
from fewlabel.web.visit import Visit

# Enough for a labeller to go on while a refit is under way.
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
    # The request to take back. Another tab may have made a later one.
    undoes: str = ""


def queue(visit: Visit) -> dict[str, Any]:
    """The next records, after a refit."""
    asked = _Holding.model_validate_json(visit.body)
    return {"records": visit.desk.queue(asked.by, _AHEAD, asked.held)}


def decide(visit: Visit) -> dict[str, Any]:
    """Store a decision. The answer says that it is on disk."""
    sent, desk = _Decision.model_validate_json(visit.body), visit.desk
    if sent.project != desk.settings["identity"]:
        raise StoreError("Another project is open at this address. Start this one again.")
    if sent.action == "label":
        desk.label(sent.id, sent.labels, sent.by, sent.note, sent.reason, request=sent.request)
    elif sent.action == "skip":
        desk.skip(sent.id, sent.by, sent.note, sent.request)
    elif desk.take_back(sent.by, sent.request, sent.undoes) is None:
        raise InputError("There is no such decision to take back.")
    return desk.tally()


def last(visit: Visit) -> dict[str, Any] | None:
    """The decision that an undo takes back when the tab has made none."""
    return visit.desk.last_decision(visit.fields.get("by", ""))


def opinion(visit: Visit) -> dict[str, Any] | None:
    """The model's view of a record."""
    return visit.desk.opinion(visit.fields.get("id", ""), visit.fields.get("by", ""))


def activity(visit: Visit) -> dict[str, Any]:
    """How far the encoder and the run are."""
    return {"encoder": visit.desk.encoder_progress(), "training": visit.training.progress()}
