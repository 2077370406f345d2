"""What a person has done, in words, and taking it back by name."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from fewlabel.core.errors import InputError
from fewlabel.project import deciding
from fewlabel.project.criteria import excluding_class
from fewlabel.project.questions import Question
from fewlabel.project.state import State
from fewlabel.project.store.entries import Change, Decision
from fewlabel.project.wording import counted, listed

_TITLE = 70


class Action(NamedTuple):
    """The decisions that were made together."""

    # What an undo calls it.
    name: str
    # As in "excluded “Statins in children”".
    description: str
    decisions: Sequence[Decision]


def short_title(state: State, record: int) -> str:
    """The start of a record's first line, or else its id."""
    line = state.records.texts[record][:200].strip().partition("\n")[0]
    if len(line) > _TITLE:
        line = line[:_TITLE].rsplit(" ", 1)[0] + "…"
    return line or f"record {state.records.ids[record]}"


def question_of(state: State, decision: Decision) -> Question:
    """The question that a decision answers. It is an empty one if that has been removed."""
    return next((q for q in state.questions if q.number == decision.question), Question())


def _action(state: State, decisions: Sequence[Decision]) -> Action:
    first, records = decisions[0], {decision.record for decision in decisions}
    question = question_of(state, first)
    what = f"“{short_title(state, first.record)}”"
    if len(records) > 1:
        what = counted(len(records), "record")
    answers = [
        set(question_of(state, decision).labels_of(decision.classes)) for decision in decisions
    ]
    labels = sorted(set.intersection(*answers) if len(records) > 1 else set.union(*answers))
    verbs = {question.positive: "included", excluding_class(question): "excluded"}
    if first.action in ("skip", "note"):
        description = f"marked {what} as maybe" if first.action == "skip" else f"a note on {what}"
    elif first.action != "settle" and labels and labels[0] in verbs:
        description = f"{verbs[labels[0]]} {what}"
    else:
        verb = "resolved" if first.action == "settle" else "labelled"
        description = f"{verb} {what} as {listed(labels) or 'no class'}"
    return Action(first.request or f"#{first.number}", description, decisions)


def recent(state: State, by: str, count: int) -> list[Action]:
    """A person's last actions that still stand, the latest first."""
    return [_action(state, found) for found in islice(deciding.actions(state, by), count)]


def undoable(state: State, by: str) -> Action | str:
    """What an undo would take back, or a sentence on why there is nothing."""
    last = deciding.last_action(state, by)
    if isinstance(last, Change):
        return (
            f"Your last action cannot be undone: you {last.description}. To change an earlier "
            "decision, open its record."
        )
    return _action(state, last) if last else "You have nothing to undo."


def take_back(state: State, by: str, name: str, request: str | None = None) -> Action:
    """Undo one of a person's own actions, within `State.changing`. Doing so twice is harmless."""
    decisions = state.by_request.get(name, [])
    if not decisions:
        decisions = [entry for entry in state.log if f"#{entry.number}" == name]
    decisions = [entry for entry in decisions if entry.labeller == by and entry.action != "undo"]
    if not decisions:
        raise InputError("You have made no such decision, so there is nothing to take back.")
    deciding.undo(state, decisions, request)
    return _action(state, decisions)
