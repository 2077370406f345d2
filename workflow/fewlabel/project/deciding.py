"""People's decisions, and taking them back. Use within `State.changing`."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from fewlabel.core.errors import InputError
from fewlabel.project.choosing import how_offered
from fewlabel.project.questions import Question
from fewlabel.project.state import State
from fewlabel.project.store.entries import ANSWERS, DIRECT, Change, Decision

MAX_NOTE = 100_000


class StaleError(InputError):
    """A decision would replace a newer one, which whoever sent it had not seen."""


@dataclass
class Entry:
    """What a person says on one question of one record."""

    id: str
    action: Literal["label", "vote", "settle", "skip", "note"]
    labels: Sequence[str] = ()
    note: str | None = ""
    reason: str | None = ""
    question: str | None = None
    # The moment at which the person saw the record. With it, no later decision is overwritten.
    seen: int | None = None


def decide(state: State, entries: Sequence[Entry], by: str | None, request: str | None) -> None:
    """Store the entries of one action, which are undone as one. A repeated request adds nothing.

    Raises:
        StaleError: A later decision than an entry's `seen` would be replaced. Requests named
            `TAB.N` do not count as that for one another, since one page has made them all.
    """
    who = state.person(by, enrol=True)
    is_repeat = request is not None and str(request) in state.by_request
    request = uuid.uuid4().hex if request is None else str(request)
    for entry in entries:
        question, record = state.question(entry.question), state.record(entry.id)
        classes = question.numbers_of(entry.labels) if entry.action in ANSWERS else ()
        if is_repeat:
            continue
        if entry.seen is not None and entry.action != "note":
            _refuse_stale(state, question, record, entry, who, request)
        chosen, draw, position = how_offered(state, question, record, who)
        decision = Decision(
            question.number,
            record,
            entry.action,
            classes,
            who,
            note=_text(entry.note, "note"),
            reason=_text(entry.reason, "reason"),
            chosen=chosen,
            request=request,
        )
        if entry.action != "note":
            decision.draw, decision.position = draw, position
        state.follow_on(decision)


def _text(given: object, name: str) -> str:
    if not isinstance(given, str | None):
        raise InputError(f"A {name} must be a text, not {given!r}.")
    if len(given or "") > MAX_NOTE:
        raise InputError(f"A {name} has at most {MAX_NOTE:,} characters. Shorten it.")
    return given or ""


def _refuse_stale(
    state: State, question: Question, record: int, entry: Entry, who: str, request: str
) -> None:
    tab, outcome = request.rpartition(".")[0], state.outcome(question, record)
    votes = {vote.decision.number for vote in outcome.votes.values()}
    # A vote stands beside other people's votes, and replaces none of them.
    is_vote = entry.action in ("vote", "skip") or (entry.action == "label" and not outcome.conflict)
    for later in reversed([side.decision for side in [*outcome.votes.values(), *outcome.sides]]):
        if later.number <= (entry.seen or 0) or (
            tab and (later.request or "").startswith(f"{tab}.")
        ):
            continue
        if later.labeller == who or not (is_vote and later.number in votes):
            author = "You have" if later.labeller == who else f"{later.author} has"
            raise StaleError(
                f"{author} decided record {entry.id} since this page showed it, so nothing was "
                "changed. Open the record to see that decision, and change it there."
            )


def actions(state: State, by: str | None) -> Iterator[list[Decision]]:
    """What this person, or anyone, can still take back, the latest first."""
    seen = set()
    for decision in reversed(state.log):
        stands = decision.action != "undo" and decision.number not in state.undone
        if stands and decision.origin == DIRECT and by in (None, decision.labeller):
            key = decision.request or decision.number
            if key not in seen:
                seen.add(key)
                yield state.by_request[decision.request] if decision.request else [decision]


def last_action(state: State, by: str) -> list[Decision] | Change | None:
    """The last thing that a person did: decisions, or a change that cannot be undone."""
    decisions = next(actions(state, by), None)
    change = next((change for change in reversed(state.changes) if change.labeller == by), None)
    if change is not None and (decisions is None or change.moment >= decisions[-1].number):
        return change
    return decisions


def undo(state: State, decisions: Sequence[Decision], request: str | None) -> None:
    """Take decisions back. They stay in their records' histories."""
    for decision in reversed(decisions):
        if decision.number not in state.undone:
            state.append(
                Decision(
                    decision.question,
                    decision.record,
                    "undo",
                    labeller=decision.labeller,
                    origin=decision.origin,
                    sheet=decision.sheet,
                    chosen=decision.chosen,
                    undoes=decision.number,
                    request=request,
                )
            )
