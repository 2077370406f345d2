"""The labelling screen, and what its script asks for.

Questions and classes travel by number, so that a tab which is open during a rename goes on working.
"""

import hashlib
import json
from itertools import compress
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel
from starlette.responses import Response

from fewlabel.core.errors import InputError
from fewlabel.project import actions, deciding, screens, team
from fewlabel.project.blinding import Sight
from fewlabel.project.choosing import Offer, how_offered, is_blind, queue_of
from fewlabel.project.criteria import excluding_class
from fewlabel.project.deciding import Entry
from fewlabel.project.questions import Question
from fewlabel.project.reading import for_reading
from fewlabel.project.review.stages import is_full_text
from fewlabel.project.second_opinions import shares_records
from fewlabel.project.state import State
from fewlabel.project.statements import stopping_advice
from fewlabel.project.store.database import StoreError
from fewlabel.project.store.entries import AT_RANDOM
from fewlabel.project.workload import own_labels, workload
from fewlabel.web.highlighting import Highlighter
from fewlabel.web.routing import Access, Area
from fewlabel.web.visit import Visit

area = Area()
# Enough for a person to go on while a refit is under way.
_AHEAD = 8
# With more classes than digits, a class is found by typing.
_MOST_KEYS = 9
_RECENT = 4
_WHY = {"pilot": "Pilot round", "audit": "Random sample", "random": "Drawn at random"}


class _Asking(BaseModel):
    question: int
    # The ids of the records that the page shows, or has decided but not yet sent.
    held: list[str] = []
    # A record on which the person has left something typed.
    resume: str = ""
    # The version of the questions that the page has.
    version: str = ""


class _Answer(BaseModel):
    question: int
    classes: list[int]


class _Decision(BaseModel):
    project: str
    request: str
    by: str
    action: Literal["vote", "skip", "undo"]
    id: str
    # The screen's first question, and the moment at which the page got the record.
    question: int
    seen: int = 0
    answers: list[_Answer] = []
    note: str = ""
    reason: str = ""
    undoes: str = ""


@area.tab("/", Access.MEMBER, order=10)
def tab(visit: Visit) -> str | None:
    """Named for the task."""
    with visit.project.reading() as state:
        return "Screen" if state.question(required=False).screens else "Label"


@area.get("/", Access.MEMBER)
def screen(visit: Visit) -> Response:
    """The frame into which the script puts one record after another."""
    if not (lead := visit.question).classes:
        return visit.go("/start") if visit.is_owner else visit.render("labelling/no_task.html")
    with visit.project.reading() as state:
        start = {
            "project": state.settings["identity"],
            "folder": visit.project.folder.name,
            "by": visit.by,
            "owner": visit.is_owner,
            "task": _task(visit, state, lead),
            "tally": _tally(visit, state, lead),
        }
        shown = {"start": start, "lead": lead, "questions": state.questions}
    return visit.render("labelling/screen.html", has_model=not is_full_text(lead), **shown)


def _numbered(state: State, number: int) -> Question:
    for question in state.questions:
        if question.number == number:
            return question
    raise InputError("This question has been removed. Reload the page.")


def _task(visit: Visit, state: State, lead: Question) -> dict[str, Any]:
    """The screen's questions, and the guide to them."""
    together = screens.asked_together(state, lead)
    questions = [
        {
            "number": question.number,
            "name": question.name,
            "screens": question.screens,
            "several": question.multi_label,
            "many": len(question.classes) > _MOST_KEYS,
            "reasons": question.reasons,
            "classes": [_class(question, name) for name in question.classes],
            "onlyIf": {
                other.number: [other.classes[name].number for name in sorted(names)]
                for other in together
                if (names := question.only_if.get(other.number)) is not None
            },
        }
        for question in together
    ]
    task = {
        "questions": questions,
        "guide": visit.fragment("labelling/guide.html", questions=together),
    }
    return task | {"version": hashlib.sha256(json.dumps(task).encode()).hexdigest()}


def _class(question: Question, name: str) -> dict[str, Any]:
    entry, tones = question.classes[name], {question.positive: "include"}
    return {
        "number": entry.number,
        "name": name,
        "own": entry.own_name,
        "parent": entry.parent,
        "description": "" if question.screens else entry.description,
        "tone": (tones | {excluding_class(question): "exclude"}).get(name, ""),
    }


def _tally(visit: Visit, state: State, lead: Question) -> str:
    """The progress bar and the last decisions. In a team, a person sees their own."""
    recent = [
        (action, actions.question_of(state, action.decisions[0]))
        for action in actions.recent(state, visit.by, _RECENT)
    ]
    own = workload(state, lead, visit.by)
    in_team = len(team.people(state)) > 1
    if in_team:
        done, total, found = own.decided, own.decided + own.left, own.included
    else:
        decided = [o.labels for o in state.outcomes(lead).values() if o.labels is not None]
        done, total = len(decided), len(state.asked(lead))
        found = sum(lead.positive in labels for labels in decided)
    return visit.fragment(
        "labelling/tally.html",
        question=lead,
        own=own,
        in_team=in_team,
        done=done,
        total=total,
        found=found,
        recent=recent,
        ids=state.records.ids,
        title=lambda record: actions.short_title(state, record),
    )


def _shown(visit: Visit, sight: Sight, lead: Question, offer: Offer) -> dict[str, Any]:
    """A record as the script needs it."""
    state, record = sight.state, offer.record
    reading, together = for_reading(state, record), screens.asked_together(state, lead)
    maybe = state.outcome(lead, record).skips.get(sight.by)
    known, on_screen = {}, {question.number for question in together}
    for question in together:
        outcome = sight.outcome(question, record)
        labels = own_labels(outcome, sight.by)
        if labels is None and question != lead:
            labels = outcome.labels
        if labels is not None:
            known[question.number] = [question.classes[name].number for name in labels]
    html = visit.fragment(
        "labelling/record.html",
        record=reading,
        mark=Highlighter(state, lead),
        maybe=maybe,
        why=_WHY.get(offer.chosen),
        again=lead.number in known and own_labels(state.outcome(lead, record), sight.by),
    )
    return {
        "id": reading["id"],
        "title": actions.short_title(state, state.record(reading["id"])),
        "html": html,
        "blind": offer.chosen in AT_RANDOM,
        "seen": len(state.log),
        "known": known,
        # The script checks the conditions on the questions of its screen, and these are the rest.
        "asked": [
            question.number
            for question in together
            if all(
                _meets(sight, _numbered(state, other), record, names)
                for other, names in question.only_if.items()
                if other not in on_screen
            )
        ],
        "likely": {},
    }


def _meets(sight: Sight, question: Question, record: int, names: frozenset[str]) -> bool:
    outcome = sight.state.outcome(question, record)
    is_secret = outcome.awaits(sight.by) and shares_records(sight.state)
    return bool(names.intersection(outcome.labels or ())) and not is_secret


@area.post("/api/offers", Access.MEMBER)
def offers(visit: Visit) -> dict[str, Any]:
    """The next records, after a refit."""
    asking, project = _Asking.model_validate_json(visit.body), visit.project
    with project.reading() as state:
        lead, records = _numbered(state, asking.question), state.records
        known = (records.number_of[id_] for id_ in asking.held if id_ in records.number_of)
        held, resumed = {records.first_copy[record] for record in known}, []
        if asking.resume in records.number_of:
            record = records.first_copy[records.number_of[asking.resume]]
            outcome = state.outcome(lead, record)
            if (not outcome.answered or outcome.awaits(visit.by)) and record not in held:
                resumed = [Offer(record, how_offered(state, lead, record, visit.by)[0])]
                held.add(record)
        typed = [q for q in screens.asked_together(state, lead) if len(q.classes) > _MOST_KEYS]
    hands = visit.kept(screens.Hands)
    offered = resumed + screens.offers_for(project, hands, lead, visit.by, held, _AHEAD)
    likely = [(question, screens.likeliest(project, question, offered)) for question in typed]
    with visit.seeing() as sight:
        lead = _numbered(sight.state, lead.number)
        shown = [_shown(visit, sight, lead, offer) for offer in offered]
        task = _task(visit, sight.state, lead)
        finished = None if shown else _finished(visit, sight.state, lead)
    for question, names in likely:
        for record_shown, offer in zip(shown, offered, strict=True):
            best = [name for name in names.get(offer.record, ()) if name in question.classes]
            record_shown["likely"][question.number] = [question.classes[n].number for n in best]
    changed = task["version"] != asking.version
    return {"records": shown, "task": task if changed else None, "finished": finished}


def _finished(visit: Visit, state: State, lead: Question) -> str:
    left = [(q, workload(state, q, visit.by).left) for q in state.questions if q != lead]
    return visit.fragment(
        "labelling/finished.html",
        question=lead,
        is_unbegun=bool(lead.only_if) and not workload(state, lead, visit.by).decided,
        others=[(question, count) for question, count in left if count],
    )


@area.post("/api/decisions", Access.MEMBER)
def decide(visit: Visit) -> dict[str, Any]:
    """Store a decision, or an undo. The answer says that it is on disk."""
    sent = _Decision.model_validate_json(visit.body)
    with visit.changing() as state:
        if sent.project != state.settings["identity"]:
            raise StoreError("Another project is open at this address. Start this one again.")
        by = state.person(sent.by)
        invited = (reviewer.name for reviewer in team.reviewers(state))
        # The owner's name may have changed while a decision waited in the browser.
        if by != visit.by and (not visit.is_owner or by in invited):
            raise InputError(f"This link is {visit.by}'s, and cannot decide for {by}.")
        lead = _numbered(state, sent.question)
        if sent.action == "undo":
            done = actions.take_back(state, by, sent.undoes, sent.request).description
        else:
            if sent.request not in state.by_request:
                deciding.decide(state, _entries(state, sent, lead), by, sent.request)
            done = ""
    with visit.project.reading() as state:
        return {"tally": _tally(visit, state, lead), "undone": done}


def _entries(state: State, sent: _Decision, lead: Question) -> list[Entry]:
    if sent.action == "skip":
        return [Entry(sent.id, "skip", (), sent.note, "", lead.name, sent.seen)]
    if not sent.answers:
        raise InputError("The decision has no answer.")
    entries = []
    for place, answer in enumerate(sent.answers):
        question = _numbered(state, answer.question)
        if not set(answer.classes) <= question.names.keys():
            raise InputError("Its class has been deleted meanwhile.")
        labels, note = question.labels_of(answer.classes), "" if place else sent.note
        reason = sent.reason if excluding_class(question) in labels else ""
        entries.append(Entry(sent.id, "vote", labels, note, reason, question.name, sent.seen))
    return entries


@area.get("/api/undoable", Access.MEMBER)
def undoable(visit: Visit) -> dict[str, Any]:
    """This person's last action, with all that they had entered; or `why` there is none."""
    lead = visit.question
    with visit.seeing() as sight:
        state = sight.state
        if isinstance(last := actions.undoable(state, visit.by), str):
            return {"why": last}
        first, found = last.decisions[0], {"name": last.name, "record": None, "entered": None}
        one_record = all(decision.record == first.record for decision in last.decisions)
        if not one_record or first.question != lead.number or first.action == "settle":
            return found
        record = _shown(visit, sight, lead, Offer(first.record, first.chosen))
        ticks = {}
        for decision in last.decisions if first.action not in ("skip", "note") else ():
            question = actions.question_of(state, decision)
            labels = question.labels_of(decision.classes)
            ticks[question.number] = [question.classes[name].number for name in labels]
            record["known"].pop(question.number, None)
    entered = {"note": first.note, "reason": first.reason, "ticks": ticks}
    return found | {"record": record, "entered": entered}


@area.get("/api/opinion", Access.MEMBER)
def opinion(visit: Visit) -> dict[str, Any] | None:
    """The model's view of a record. None if it has none, or if it would give anything away."""
    question = visit.question
    if not visit.sighted or is_full_text(question):
        return None
    with visit.project.reading() as state:
        record = state.records.first_copy[state.record(visit.text("id"))]
        by = state.person(visit.text("by")) if visit.is_owner and visit.text("by") else visit.by
        if is_blind(state, question, record, by):
            return None
        if Sight(state, by, visit.is_owner).hides(question, record):
            return None
        others = queue_of(state, question, by).open
    with visit.project.model(question.name or None) as (question, learner, examples):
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


@area.get("/api/advice", Access.MEMBER)
def advice(visit: Visit) -> str | None:
    """That screening can stop, once that is so."""
    if not visit.sighted or not (question := visit.question).screens:
        return None
    counts = visit.project.counts(question.name)
    return stopping_advice(counts) if counts.stopping and counts.stopping.stop else None
