"""The table of records, one record with its history, and deciding on either."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from starlette.responses import Response

from fewlabel.core.errors import InputError
from fewlabel.project import actions, deciding, screens
from fewlabel.project.blinding import Sight
from fewlabel.project.browsing import INDEXED, SORTS, Index, Listing
from fewlabel.project.criteria import excluding_class
from fewlabel.project.deciding import Entry
from fewlabel.project.outcomes import Outcome
from fewlabel.project.questions import Question
from fewlabel.project.reading import for_reading
from fewlabel.project.wording import counted
from fewlabel.project.workload import own_labels
from fewlabel.web.highlighting import Highlighter
from fewlabel.web.routing import Access, Area
from fewlabel.web.visit import ForbiddenError, Visit

area = Area()
PAGE = 50
_VIEW = ("question", "q", "show", "sort", "down", "page")
_FILTERS = ("skipped", "conflict", "noted", "labelled", "class:include", "doubted", "awaiting")


@area.tab("/records", Access.MEMBER, order=20)
def tab(_: Visit) -> str:
    """Always there."""
    return "Records"


def _doubted(visit: Visit) -> list[int] | None:
    """The labels that the model doubts, if those are asked for. It must run outside any lock."""
    if visit.text("show") != "doubted":
        return None
    doubts = visit.project.doubts(visit.question.name or None) if visit.sighted else []
    return [doubt.record for doubt in doubts if doubt.doubt > 0.5]


def _index(visit: Visit) -> Index:
    """Filled in parts, if it is needed, so that colleagues' decisions do not wait for it."""
    index, more = visit.kept(Index), bool(visit.text("q") or visit.text("sort") in INDEXED)
    while more:
        with visit.project.reading() as state:
            more = index.read_more(state)
    return index


def _matching(
    visit: Visit, listing: Listing, doubted: Sequence[int] | None
) -> tuple[list[int], Counter[str]]:
    searched = listing.search(visit.text("q"))
    found, counts = listing.filtered(searched, visit.text("show") or "all")
    if doubted is not None:
        among = set(searched)
        found = [record for record in doubted if record in among]
    if visit.text("sort") in SORTS:
        found = listing.sorted(found, visit.text("sort"), bool(visit.text("down")))
    return found, counts


@area.get(
    "/records",
    Access.MEMBER,
    examples=[
        *({"show": show} for show in _FILTERS),
        *({"sort": sort} for sort in SORTS),
        {"q": "zebra"},
    ],
)
def table(visit: Visit) -> Response:
    """A page of the records that a search and a filter leave."""
    question, doubted, index = visit.question, _doubted(visit), _index(visit)
    with visit.seeing() as sight:
        state, listing = sight.state, Listing(sight, question, index)
        found, counts = _matching(visit, listing, doubted)
        pages, wanted = max(-(-len(found) // PAGE), 1), visit.text("page")[:9]
        page = min(max(int(wanted) if wanted.isdecimal() else 1, 1), pages)
        rows = [
            for_reading(state, record)
            | {
                "standing": listing.standing(record),
                "outcome": listing.outcomes.get(record) or Outcome(),
                "deciders": listing.deciders(record),
                "notes": listing.notes(record),
            }
            for record in found[(page - 1) * PAGE : page * PAGE]
        ]
        shown = {"questions": state.questions, "seen": len(state.log)}
        last = actions.undoable(state, visit.by)
    return visit.render(
        "records/table.html",
        question=question,
        rows=rows,
        total=len(found),
        counts=counts,
        page=page,
        pages=pages,
        view={name: visit.text(name) for name in _VIEW},
        last=last,
        **shown,
    )


@area.post("/records", Access.MEMBER)
def decide_many(visit: Visit) -> Response:
    """Give the ticked records, or all that match, one class. With several a record, add it."""
    question, doubted, index = visit.question, _doubted(visit), _index(visit)
    name, seen = question.find(visit.text("label")).name, int(visit.number("seen"))
    with visit.changing() as state:
        sight = Sight(state, visit.by, visit.is_owner)
        records = [state.record(id_) for id_ in dict.fromkeys(visit.fields.getlist("id"))]
        if "all" in visit.fields:
            records = _matching(visit, Listing(sight, question, index), doubted)[0]
            if len(records) != visit.number("all"):
                raise InputError("Other records match by now. Reload the page, and look again.")
        if not records:
            raise InputError("Tick the records to decide first.")
        outcomes = [sight.outcome(question, record) for record in records]
        changed = sum(o.answered and name not in (o.labels or ()) for o in outcomes)
        if "all" in visit.fields or (changed and not question.multi_label):
            other = f" {counted(changed, 'has', 'have')} another decision now." * bool(changed)
            visit.confirm(f"Decide {counted(len(records), 'record')} as {name}?{other}")
        reason = visit.text("reason") if name == excluding_class(question) else ""
        entries = [
            Entry(
                state.records.ids[record],
                "vote",
                [*_kept_labels(question, outcome, visit.by), name],
                reason=reason,
                question=question.name,
                seen=seen,
            )
            for record, outcome in zip(records, outcomes, strict=True)
        ]
        screens.note_picked(state, question, records, visit.by)
        deciding.decide(state, entries, visit.by, None)
    visit.say(f"Decided {counted(len(records), 'record')} as {name}.")
    return visit.go("/records", **{name: visit.text(name) for name in _VIEW})


def _kept_labels(question: Question, outcome: Outcome, by: str) -> Sequence[str]:
    own = own_labels(outcome, by)
    return (outcome.labels or () if own is None else own) if question.multi_label else ()


@area.post("/undo", Access.MEMBER)
def undo(visit: Visit) -> Response:
    """Take back the action that the page named."""
    with visit.changing() as state:
        action = actions.take_back(state, visit.by, visit.text("action"))
    visit.say(f"Undone: {action.description}.")
    path = visit.text("back") if visit.text("back") in ("/record", "/conflicts") else "/records"
    return visit.go(path, **{name: visit.text(name) for name in (*_VIEW, "id")})


@area.get("/record", Access.MEMBER)
def one_record(visit: Visit) -> Response:
    """One record, with a form and the history for each question."""
    question = visit.question
    with visit.seeing() as sight:
        state = sight.state
        record = state.record(visit.text("id"))
        shown = {
            "record": for_reading(state, record),
            "mark": Highlighter(state, question),
            "standing": _standing(sight, question, record),
            "questions": [q for q in state.questions if q == question or sight.is_asked(q, record)],
            "seen": len(state.log),
            "last": actions.undoable(state, visit.by),
        }
    return visit.render("records/record.html", question=question, **shown)


def _standing(sight: Sight, question: Question, record: int) -> dict[str, Any]:
    outcome, real = sight.outcome(question, record), sight.state.outcome(question, record)
    history, is_asked = sight.history(question, record), sight.is_asked(question, record)
    return {
        "outcome": outcome,
        "own": own_labels(outcome, sight.by),
        "is_hidden": real.answered and not outcome.answered and is_asked,
        "awaits": real.awaits(sight.by),
        "is_asked": is_asked,
        # Whether a vote could leave a disagreement, which only a final decision would end.
        "has_others": any(side.decision.labeller not in ("", sight.by) for side in outcome.sides)
        or outcome.conflict,
        "history": [
            (entry, entry.number in sight.state.undone)
            for entry in reversed(history)
            if entry.action != "undo"
        ],
    }


@area.post("/record", Access.MEMBER)
def decide_one(visit: Visit) -> Response:
    """Vote, mark as maybe, add a note, or make a decision final."""
    question, id_, form = visit.question, visit.fields.get("id", ""), visit.fields
    action: Any = next((name for name in ("settle", "skip", "note_only") if name in form), "vote")
    labels, reason = form.getlist("labels"), visit.text("reason")
    # An earlier version's form names no moment, and its answer may resolve a conflict.
    seen = int(visit.number("seen")) if "seen" in form else None
    if seen is None and action == "vote" and visit.is_owner:
        action = "label"
    if action == "note_only" and not visit.text("note"):
        raise InputError("The note is empty. Type it first.")
    if action in ("vote", "settle") and not labels and seen is not None and "none" not in form:
        raise InputError("Choose an answer first.")
    with visit.changing() as state:
        hidden = Sight(state, visit.by, visit.is_owner).hides(question, state.record(id_))
        if action == "settle" and hidden and (seen is not None or not visit.is_owner):
            raise ForbiddenError("Only someone who sees the others' decisions can overrule them.")
        if seen is not None and excluding_class(question) not in labels:
            reason = ""
        action = action.removesuffix("_only")
        entry = Entry(id_, action, labels, visit.text("note"), reason, question.name or None, seen)
        deciding.decide(state, [entry], visit.by, None)
        (done,) = actions.recent(state, visit.by, 1)
    visit.say(f"Saved: {done.description}.")
    if "next" in form:
        return visit.go("/conflicts", question=visit.text("question"), id=form["next"])
    return visit.go("/record", id=id_, question=visit.text("question"))
