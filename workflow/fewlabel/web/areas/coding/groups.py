"""Find classes: groups of like records, which the owner edits and takes as the codebook."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from starlette.responses import Response

from fewlabel.core.errors import InputError
from fewlabel.project.coding.discovery import Discoverer, Report, described
from fewlabel.project.coding.draft import Draft
from fewlabel.project.coding.table import shortened
from fewlabel.project.state import State
from fewlabel.project.wording import counted
from fewlabel.web.jobs import Job
from fewlabel.web.routing import Access, Area
from fewlabel.web.visit import ForbiddenError, Visit

area = Area()
JOB, LEFTOVERS = "groups", "leftovers"


class _CancelledError(Exception):
    """Ends the search between two of its steps."""


def _has_draft(visit: Visit, state: State) -> bool:
    return Draft.path(visit.project.work, state).exists()


@area.tab("/groups", Access.OWNER, order=15)
def tab(visit: Visit) -> str | None:
    """It is there while there are no classes, or groups await a decision."""
    with visit.project.reading() as state:
        wanted = not state.questions or _has_draft(visit, state)
    return "Find classes" if wanted or visit.request.url.path.endswith("/groups") else None


@area.panel("setup", Access.OWNER, order=20)
def setup_card(visit: Visit) -> str | None:
    """The way here from Setup."""
    return None if visit.question.screens else visit.fragment("coding/setup_card.html")


@area.get("/groups", Access.OWNER)
def page(visit: Visit) -> Response:
    """The groups with their map, and the form that looks for others."""
    with visit.project.reading() as state:
        draft = Draft.read(visit.project.work, state)
        questions = [question for question in state.questions if not question.screens]
        shown: dict[str, Any] = {"questions": questions, "has_task": bool(state.questions)}
        if draft is not None:
            found_in = next((q for q in questions if q.number == draft.question), None)
            shown |= {
                "groups": [described(state, group) for group in draft.found.groups],
                "map": _map(state, draft),
                "found_in": found_in,
                "within": found_in and found_in.names.get(draft.within or 0),
            }
    return visit.render("coding/groups.html", draft=draft, **shown)


def _map(state: State, draft: Draft) -> list[dict[str, Any]]:
    """For each group, its points with their texts, and their middle."""
    layers = []
    for group in draft.found.groups:
        members = set(group.records)
        points = [
            (x, y, shortened(state.records.model_texts[record]))
            for record, x, y in draft.found.points
            if record in members
        ]
        middle = np.median([point[:2] for point in points], 0).tolist() if points else None
        layers.append({"points": points, "middle": middle})
    return layers


def _start(visit: Visit, work: Callable[[Report], None]) -> Response:
    def run(job: Job) -> None:
        def report(step: str, done: int, total: int) -> None:
            if job.cancelled.is_set():
                raise _CancelledError
            job.report(step, done, total)

        with suppress(_CancelledError):
            work(report)

    visit.jobs.start(JOB, run)
    return visit.go("/groups")


def _refuse_while_busy(visit: Visit) -> None:
    if visit.jobs[JOB].state == "running":
        raise InputError("fewlabel is still looking for groups. Wait for that, or cancel it.")


@area.post("/groups/find", Access.OWNER)
def find(visit: Visit) -> Response:
    """Look for groups: among all records, a question's leftovers, or a class's records."""
    _refuse_while_busy(visit)
    project, among = visit.project, visit.text("among")
    count = int(visit.number("count")) if visit.text("count") else None
    if among and not visit.sighted:
        raise ForbiddenError("That rests on everyone's decisions, which are still hidden from you.")
    with project.reading() as state:
        number, _, which = among.partition(":")
        question = next((q for q in state.questions if str(q.number) == number), None)
        within = int(which) if which.isascii() and which.isdecimal() else None
        if among and not (question and (which == LEFTOVERS or within in question.names)):
            raise InputError("That class or question is gone. Load the page again.")
        if _has_draft(visit, state):
            visit.confirm("Look again? The groups on this page, and your edits, are replaced.")

    def work(report: Report) -> None:
        with project.reading() as state:
            records = state.records.distinct.tolist()
        if question is not None:
            report("Coding the records", 0, 0)
            project.prepare()
            name = None if within is None else question.names[within]
            records = project.records_to_group(question.name, name, which == LEFTOVERS)
        with project.reading() as state:
            discoverer = Discoverer.of(state)
        found = discoverer.find(records, count, report, with_map=True)
        draft = Draft(found=found, question=question.number if question else None, within=within)
        report("Saving the groups", 0, 0)
        with project.reading() as state:
            draft.write(project.work, state)

    return _start(visit, work)


@contextmanager
def _edited(visit: Visit) -> Iterator[tuple[Draft, list[int]]]:
    """The draft with the form's names and descriptions, and the ticked groups. It is then kept."""
    _refuse_while_busy(visit)
    with visit.project.reading() as state:
        draft = Draft.read(visit.project.work, state)
        if draft is None or draft.version != visit.text("version"):
            raise InputError("The groups have changed since this page was loaded. Load it again.")
        places = range(len(draft.found.groups))
        for place, group in enumerate(draft.found.groups):
            if f"name{place}" in visit.fields:
                group.name = " ".join(visit.text(f"name{place}").split())
                group.description = visit.text(f"description{place}")
        yield draft, [place for place in places if str(place) in visit.fields.getlist("ticked")]
        draft.write(visit.project.work, state)


@area.post("/groups/edit", Access.OWNER)
def edit(visit: Visit) -> Response:
    """Keep the names; and merge or drop the ticked groups, or take the last such change back."""
    action = visit.text("action")
    with _edited(visit) as (draft, ticked):
        if action == "undo":
            draft.undo()
        elif action == "merge":
            if len(ticked) < 2:
                raise InputError("Tick two or more groups to merge.")
            draft.merge(ticked)
        elif action == "drop":
            if not ticked:
                raise InputError("Tick the groups to drop.")
            draft.replace(ticked, [])
    done = {"undo": "Undone.", "merge": "Merged.", "drop": "Dropped."}
    visit.say(done.get(action, "Saved the names and descriptions."))
    return visit.go("/groups")


@area.post("/groups/split", Access.OWNER)
def split(visit: Visit) -> Response:
    """Make two groups of the ticked one."""
    project = visit.project
    with _edited(visit) as (draft, ticked), project.reading() as state:
        if len(ticked) != 1:
            raise InputError("Tick one group to split.")
        discoverer = Discoverer.of(state)

    def work(report: Report) -> None:
        halves = discoverer.find(draft.found.groups[ticked[0]].records, 2, report)
        draft.replace(ticked, halves.groups)
        with project.reading() as state:
            draft.write(project.work, state)

    return _start(visit, work)


@area.post("/groups/take", Access.OWNER)
def take(visit: Visit) -> Response:
    """Make classes of the groups. No record gets a label by that."""
    with _edited(visit) as (draft, _):
        name = visit.text("into") or visit.text("question_name") or None
    with visit.changing("made classes of groups") as state:
        taken = (question.name.casefold() for question in state.questions)
        if visit.text("into"):
            name = state.question(name).name
        elif state.questions and (name is None or name.casefold() in taken):
            raise InputError("Give the new question a short name of its own, such as topic.")
        question = draft.take(state, name, not visit.text("into") and "several" in visit.fields)
    with visit.project.reading() as state:
        Draft.path(visit.project.work, state).unlink(missing_ok=True)
    added = counted(len(draft.found.groups), "group is now a class", "groups are now classes")
    visit.say(f"{added}. That has labelled no record: go to Label to start.")
    return visit.go("/start", question=question.name)


@area.post("/groups/discard", Access.OWNER)
def discard(visit: Visit) -> Response:
    """Forget the groups."""
    _refuse_while_busy(visit)
    visit.confirm("Discard these groups, and your edits of them?")
    with visit.project.reading() as state:
        Draft.path(visit.project.work, state).unlink(missing_ok=True)
    return visit.go("/start")
