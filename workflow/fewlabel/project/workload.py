"""What one person has done on a question, and has left. It tells nothing of what others said."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from fewlabel.project import choosing
from fewlabel.project.outcomes import Outcome
from fewlabel.project.questions import Labels, Question
from fewlabel.project.second_opinions import awaiting, pilot_records
from fewlabel.project.state import State
from fewlabel.project.store.entries import AT_RANDOM


@dataclass(frozen=True)
class Workload:
    """Counts of records."""

    name: str
    decided: int
    # Those of them that this person included, when screening.
    included: int
    maybes: int
    # Others have decided these, and this person's independent opinion is wanted.
    awaiting: int
    # Nobody has decided these.
    undecided: int
    pilot_left: int

    @property
    def left(self) -> int:
        """The records that this person can still be offered."""
        return self.awaiting + self.undecided


def own_labels(outcome: Outcome, by: str) -> Labels | None:
    """A person's present answer: their final one, or else their vote."""
    if outcome.final and outcome.final.decision.labeller == by:
        return outcome.final.labels
    return outcome.votes[by].labels if by in outcome.votes else None


def withheld(state: State, question: Question, by: str) -> set[int]:
    """The records that this person must first decide on a question which this one depends on.

    That this question is asked of them would give away what a colleague has answered there.
    """
    return {
        record
        for other in state.questions
        if other.number in question.only_if
        for record in (
            *awaiting(state, other, state.outcomes(other), by),
            *withheld(state, other, by),
        )
    }


def workload(state: State, question: Question, by: str) -> Workload:
    """One person's counts."""
    outcomes = state.outcomes(question)
    own = [own_labels(outcome, by) for outcome in outcomes.values()]
    held_back = withheld(state, question, by)
    waiting = set(awaiting(state, question, outcomes, by)) - held_back
    answered = {record for record, outcome in outcomes.items() if outcome.answered}
    asked = state.asked(question)

    def is_left(record: int) -> bool:
        return record in waiting or not (record in answered or record in held_back)

    return Workload(
        by,
        decided=sum(labels is not None for labels in own),
        included=sum(question.positive in (labels or ()) for labels in own),
        maybes=sum(by in outcome.skips and is_left(n) for n, outcome in outcomes.items()),
        awaiting=len(waiting),
        undecided=int((~np.isin(asked, [*answered, *held_back])).sum()),
        pilot_left=sum(map(is_left, pilot_records(state, question))),
    )


def labels_until_drawn(state: State, question: Question, wanted: int) -> int | None:
    """How many more labels, in the order offered, bring this many more random draws.

    None if the records run out first.
    """
    queue = choosing.queue_of(state, question, None)
    sampled = [place for place, offer in enumerate(queue.first, 1) if offer.chosen in AT_RANDOM]
    if len(sampled) >= wanted:
        return sampled[wanted - 1]
    drawn, goal = queue.drawn, queue.drawn + wanted - len(sampled)
    for more in count(1):
        drawn += drawn < choosing.random_draws_due(queue.offered + more)
        if drawn == goal or more > len(queue.open):
            break
    return len(queue.first) + more if more <= len(queue.open) else None
