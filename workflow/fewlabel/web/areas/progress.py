"""How far a question is: whether screening can stop, or how good the model is."""

from typing import Any

from starlette.responses import Response

from fewlabel.core.errors import InputError
from fewlabel.models.live.learner import MIN_SCORED
from fewlabel.project.counts import Counts
from fewlabel.project.questions import Question
from fewlabel.project.statements import audit_statement, stopping_advice
from fewlabel.project.stopping import Work
from fewlabel.project.workload import labels_until_drawn, workload
from fewlabel.web.routing import Access, Area
from fewlabel.web.visit import Visit

area = Area()
# Where each kind of open work is done. Any other is offered on the labelling screen.
_PLACES: dict[str, tuple[str, dict[str, str]]] = {
    "maybes": ("/records", {"show": "skipped"}),
    "conflicts": ("/conflicts", {}),
    "second opinions": ("/team", {}),
    "streamed": ("/files", {}),
}
_MOST_POINTS = 400


@area.tab("/progress", Access.MEMBER, order=40)
def tab(_: Visit) -> str:
    """Always there."""
    return "Progress"


@area.get("/progress", Access.MEMBER)
def progress(visit: Visit) -> Response:
    """The project's counts or, for a blind reviewer, their own."""
    question, project = visit.question, visit.project
    with project.reading() as state:
        shown: dict[str, Any] = {"question": question, "questions": state.questions}
    if not question.classes or not visit.sighted:
        with project.reading() as state:
            own = workload(state, question, visit.by)
        return visit.render("progress/own.html", own=own, **shown)
    with project.reading() as state:
        counts, shown["encoder"] = project.counts(question.name), project.vectors.progress()
        decided = [o for o in state.outcomes(question).values() if o.labels is not None]
    if question.screens:
        shown |= _stopping(visit, question, counts)
        finds = [n for n, o in enumerate(decided, 1) if question.positive in (o.labels or ())]
        shown["steps"] = _thinned([(read, found) for found, read in enumerate(finds, 1)])
    else:
        shown |= _score(visit, question)
        met: dict[str, int] = {}
        for read, outcome in enumerate(decided, 1):
            met = dict.fromkeys(outcome.labels or (), read) | met
        shown["steps"] = [(read, n) for n, read in enumerate(sorted(met.values()), 1)]
    statement = project.statement(counts)
    return visit.render("progress/whole.html", counts=counts, statement=statement, **shown)


def _thinned(steps: list[tuple[int, int]]) -> list[tuple[int, int]]:
    return steps[::-1][:: len(steps) // _MOST_POINTS + 1][::-1]


def _stopping(visit: Visit, question: Question, counts: Counts) -> dict[str, Any]:
    assert counts.stopping is not None
    advice = stopping_advice(counts)
    # The page lists the open work as links, in place of the advice's last sentences.
    for work in counts.stopping.to_do:
        advice = advice.replace(f" {work.text}.", "")

    def place(work: Work) -> str:
        path, query = _PLACES.get(work.kind, ("/", {}))
        return visit.url(path, question=question.name, **query)

    return {
        "advice": advice,
        "to_do": [(work.text, place(work)) for work in counts.stopping.to_do],
        "audit": counts.audit and audit_statement(counts.audit),
    }


def _score(visit: Visit, question: Question) -> dict[str, Any]:
    project, drawn = visit.project, len(visit.project.unbiased(question))
    if drawn >= MIN_SCORED and (estimate := project.estimate(question.name)):
        return {"estimate": estimate}
    with project.reading() as state:
        more = labels_until_drawn(state, question, max(MIN_SCORED - drawn, 1))
    return {"estimate": None, "more": more, "drawn": drawn, "needed": MIN_SCORED}


@area.post("/audit", Access.OWNER)
def start_audit(visit: Visit) -> Response:
    """Draw a random sample of the undecided records."""
    name, size = visit.question.name or None, int(visit.number("size"))
    counts = visit.project.counts(name)
    if counts.task and not counts.unread and visit.caller.place:
        raise InputError("Every record is decided, so there is none to draw.")
    if counts.audit and not counts.audit.finished and visit.caller.place:
        visit.confirm("The last sample is not finished. Draw a new one in its place?")
    with visit.changing("drew a random sample"):
        visit.project.start_audit(size, name)
    visit.say("The records of the sample come first.")
    return visit.go("/", question=visit.text("question"))
