"""The queue of conflicts. Its forms go to `/record`."""

from typing import Any

from starlette.responses import Response

from fewlabel.project import actions, team
from fewlabel.project.blinding import Sight
from fewlabel.project.questions import Question
from fewlabel.project.reading import for_reading
from fewlabel.project.review.stages import Stage, is_full_text
from fewlabel.project.workload import own_labels
from fewlabel.web.highlighting import Highlighter
from fewlabel.web.routing import Access, Area
from fewlabel.web.visit import Visit

area = Area()


def _conflicts(sight: Sight, question: Question) -> list[int]:
    found = [n for n, outcome in sight.state.outcomes(question).items() if outcome.conflict]
    if is_full_text(question):
        found += Stage.of(sight.state, question).disputed_reasons
    return [record for record in found if not sight.hides(question, record)]


@area.tab("/conflicts", Access.MEMBER, order=30)
def tab(visit: Visit) -> str | None:
    """With their number, for those who may see them."""
    with visit.seeing() as sight:
        if count := sum(len(_conflicts(sight, question)) for question in sight.state.questions):
            return f"Conflicts ({count:,})"
        in_team = len(team.people(sight.state)) > 1
        return "Conflicts" if in_team and sight.blinding != "full" else None


@area.get("/conflicts", Access.MEMBER)
def queue(visit: Visit) -> Response:
    """The conflict on the record `id`, or the first, with the answers side by side."""
    question = visit.question
    with visit.seeing() as sight:
        state, records = sight.state, sight.state.records
        found = {q.number: _conflicts(sight, q) for q in state.questions}
        if not visit.text("question"):
            question = next((q for q in state.questions if found[q.number]), question)
        conflicts = found.get(question.number, [])
        shown: dict[str, Any] = {
            "question": question,
            "questions": [q for q in state.questions if found[q.number] or q == question],
            "last": actions.undoable(state, visit.by),
        }
        shown["blind"] = sight.blinding == "full"
        if conflicts:
            named = records.number_of.get(visit.text("id"))
            record = None if named is None else records.first_copy[named]
            place = conflicts.index(record) if record in conflicts else 0
            # The panels of other areas read the record and the question from the address.
            if record not in conflicts or visit.text("question") != question.name:
                id_ = records.ids[conflicts[place]]
                return visit.go("/conflicts", question=question.name, id=id_)
            shown |= _one_conflict(sight, question, conflicts, place)
    return visit.render("conflicts/queue.html" if conflicts else "conflicts/none.html", **shown)


def _one_conflict(
    sight: Sight, question: Question, conflicts: list[int], place: int
) -> dict[str, Any]:
    state, outcome = sight.state, sight.state.outcome(question, conflicts[place])
    return {
        "record": for_reading(state, conflicts[place]),
        "mark": Highlighter(state, question),
        "outcome": outcome,
        "own": own_labels(outcome, sight.by),
        "place": place,
        "total": len(conflicts),
        "previous": state.records.ids[conflicts[place - 1]],
        "following": state.records.ids[conflicts[(place + 1) % len(conflicts)]],
        "seen": len(state.log),
    }
