"""What the labelling screen offers one person: records for several questions, among colleagues."""

import time
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from fewlabel.project import choosing
from fewlabel.project.choosing import Offer
from fewlabel.project.opened import OpenProject
from fewlabel.project.questions import Question
from fewlabel.project.second_opinions import pilot_records, shares_records
from fewlabel.project.state import State
from fewlabel.project.store.entries import AT_RANDOM, Draw
from fewlabel.project.workload import withheld

# A person who has asked for no record for this long has left, and theirs go to others.
HOLD_SECONDS = 300
# How many of the records that are offered to a person count as being in their hands.
_IN_HAND = 2
LIKELY = 5


def asked_together(state: State, lead: Question) -> list[Question]:
    """The questions on one screen, whose first chooses the records. Screening stands alone."""
    later = [q for q in state.questions if q.number > lead.number and not q.screens]
    return [lead] if lead.screens else [lead, *later]


class Hands:
    """The records that each person is looking at, so that no more decide one than are needed."""

    def __init__(self) -> None:
        self._held: dict[tuple[int, str], tuple[float, set[int]]] = {}

    def take(self, question: Question, by: str, records: Collection[int]) -> None:
        """Note what a person has now."""
        self._held[question.number, by] = time.monotonic(), set(records)

    def spoken_for(self, state: State, question: Question, by: str) -> set[int]:
        """The records that others are about to give all the votes that they need."""
        coming = Counter(
            record
            for (number, who), (since, records) in list(self._held.items())
            if number == question.number and who != by and time.monotonic() - since < HOLD_SECONDS
            for record in records
            if who not in state.outcome(question, record).votes
        )
        needed = 2 if shares_records(state) else 1
        enough = {
            record
            for record, votes in coming.items()
            if votes + len(state.outcome(question, record).votes) >= needed
        }
        return enough - set(pilot_records(state, question))


def offers_for(
    project: OpenProject, hands: Hands, lead: Question, by: str, held: set[int], count: int
) -> list[Offer]:
    """The next records for a person who has `held` ones already."""
    with project.reading() as state:
        others = hands.spoken_for(state, lead, by)
        left_out = held | {n for n in withheld(state, lead, by) if state.is_asked(lead, n)}
    offers = project.offers(count, by, lead.name, left_out | others)
    if others and not offers:
        offers = project.offers(count, by, lead.name, left_out)
    hands.take(lead, by, held | {offer.record for offer in offers[:_IN_HAND]})
    with project.reading() as state:
        alongside = [q for q in asked_together(state, lead)[1:] if _keeps_up(state, q, lead)]
    if alongside and offers:
        with project.changing() as state:
            for question in alongside:
                draw = Draw(question.number, len(state.log), len(state.records), by)
                choosing.note_offers(state, draw, offers)
    return offers


def _keeps_up(state: State, question: Question, lead: Question) -> bool:
    """Whether a question has no backlog, so that the lead's random draws are random for it too."""
    return all(
        state.outcome(question, record).answered
        for record, outcome in state.outcomes(lead).items()
        if outcome.answered and state.is_asked(question, record)
    )


def note_picked(state: State, question: Question, records: Sequence[int], by: str) -> None:
    """Note that a person has picked records from a list, whatever queue those also waited in.

    Their decisions then count as no draws. A sample's records stay in their sample.
    """
    for record in records:
        if choosing.how_offered(state, question, record, by)[0] not in ("search", "audit", "pilot"):
            whose = {"question": question.number, "labeller": by}
            first = state.records.first_copy[record]
            state.store.insert("offers", True, record=first, chosen="search", **whose)


def likeliest(
    project: OpenProject, question: Question, offers: Sequence[Offer]
) -> dict[int, list[str]]:
    """The likeliest classes of each record, where showing them does no harm.

    A record that was drawn at random measures the model. For one that has been decided, the model
    would give that decision away.
    """
    with project.reading() as state:
        records = [
            record
            for record, chosen in offers
            if chosen not in AT_RANDOM and not state.outcome(question, record).answered
        ]
    if not records:
        return {}
    with project.model(question.name) as (asked, learner, examples):
        if (scores := learner.scores(examples, np.array(records))) is None:
            return {}
    names, best = list(asked.classes), np.argsort(-scores, kind="stable")[:, :LIKELY]
    return {record: [names[n] for n in row] for record, row in zip(records, best, strict=True)}
