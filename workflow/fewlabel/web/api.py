"""What the page's scripts ask for."""

from itertools import compress
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from fewlabel.api.project import Project
from fewlabel.core.errors import InputError
from fewlabel.project import deciding
from fewlabel.project.browsing import for_reading
from fewlabel.project.choosing import is_blind, queue_of
from fewlabel.project.store.database import StoreError
from fewlabel.project.store.entries import AT_RANDOM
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
    with visit.project.reading() as state:
        held = {
            state.records.number_of[id_] for id_ in asked.held if id_ in state.records.number_of
        }
    offers = visit.project.offers(_AHEAD, asked.by, held=held)
    with visit.project.reading() as state:
        return {
            "records": [for_reading(state, n) | {"blind": way in AT_RANDOM} for n, way in offers]
        }


def decide(visit: Visit) -> dict[str, Any]:
    """Store a decision. The answer says that it is on disk."""
    sent, project = _Decision.model_validate_json(visit.body), visit.project
    if sent.project != project.settings["identity"]:
        raise StoreError("Another project is open at this address. Start this one again.")
    if sent.action == "label":
        project.label(sent.id, sent.labels, sent.by, sent.note, sent.reason, request=sent.request)
    elif sent.action == "skip":
        project.skip(sent.id, sent.by, sent.note, sent.request)
    else:
        with project.changing() as state:
            if sent.request not in state.by_request:
                if sent.undoes not in state.by_request:
                    raise InputError("There is no such decision to take back.")
                deciding.undo(state, state.by_request[sent.undoes], sent.request)
    return tally(project)


def tally(project: Project) -> dict[str, Any]:
    """The counts that stand beside a record."""
    with project.reading() as state:
        question = state.question()
        decided = [o.labels for o in state.outcomes(question).values() if o.labels is not None]
        found = sum(question.positive in labels for labels in decided)
        return {"labelled": len(decided), "total": len(state.asked(question)), "found": found}


def last(visit: Visit) -> dict[str, Any] | None:
    """The decision that an undo takes back when the tab has made none."""
    with visit.project.reading() as state:
        for decision, *_ in deciding.actions(state, state.person(visit.fields.get("by"))):
            record = for_reading(state, decision.record) | {"blind": decision.chosen in AT_RANDOM}
            return {"request": decision.request, "record": record}
    return None


def opinion(visit: Visit) -> dict[str, Any] | None:
    """The model's view of a record."""
    with visit.project.reading() as state:
        record = state.records.first_copy[state.record(visit.fields.get("id", ""))]
        if is_blind(state, state.question(), record, by := state.person(visit.fields.get("by"))):
            return None
        others = queue_of(state, state.question(), by).open
    with visit.project.model(None) as (question, learner, examples):
        records = np.append(record, others[others != record] if question.screens else others[:0])
        if (scores := learner.scores(examples, records)) is None:
            return None
        found: dict[str, Any] = {"evidence": learner.evidence(examples, record)}
        if question.screens:
            wanted = scores[:, list(question.classes).index(question.positive or "")]
            return found | {"rank": int((wanted > wanted[0]).sum()) + 1, "of": len(records)}
        return found | {
            "labels": list(compress(question.classes, learner.decide(examples, scores)[0]))
        }


def activity(visit: Visit) -> dict[str, Any]:
    """How far the encoder and the run are."""
    return {"encoder": visit.project.vectors.progress(), "training": visit.training.progress()}
