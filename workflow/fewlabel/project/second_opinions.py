"""When two people decide each record, and whose opinion a record still awaits."""

from collections.abc import Mapping

from fewlabel.project.outcomes import Outcome
from fewlabel.project.questions import Question
from fewlabel.project.state import State


def shares_records(state: State) -> bool:
    """Whether people are offered the records that one other person has decided."""
    return state.settings.get("overlap") is not False


def needs_two(state: State, outcomes: Mapping[int, Outcome]) -> bool:
    """Whether a record is finished only once two people have decided it.

    That is so if it was asked for or, unless it was turned off, as soon as a second person has been
    invited or takes part. One who has only added papers that they knew does not take part.
    """
    if (asked_for := state.settings.get("overlap")) is not None:
        return bool(asked_for)
    if any(entry.role == "reviewer" and not entry.revoked for entry in state.labellers.values()):
        return True
    taking_part = {
        who
        for outcome in outcomes.values()
        for who, vote in outcome.votes.items()
        if vote.decision.chosen != "search" or len(outcome.votes) > 1
    }
    return len(taking_part) > 1


def pilot_records(state: State, question: Question) -> list[int]:
    """The records of the pilot rounds, which every person decides."""
    rounds = (s for s in state.samples if (s.question, s.kind) == (question.number, "pilot"))
    members = (state.records.first_copy[n] for sample in rounds for n in sample.members)
    return list(dict.fromkeys(members))


def awaiting(
    state: State, question: Question, outcomes: Mapping[int, Outcome], by: str
) -> list[int]:
    """The records that others have decided, and this person is to decide without knowing how."""
    pilot = {
        record
        for record in pilot_records(state, question)
        if record in outcomes and outcomes[record].final is None
    }
    shared = shares_records(state)
    return [
        record
        for record, outcome in outcomes.items()
        if (shared and outcome.awaits(by))
        or (record in pilot and outcome.votes and by not in outcome.votes)
    ]
